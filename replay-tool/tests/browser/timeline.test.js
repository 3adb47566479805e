// Ticks that a page or a replay lacks, and the way to the first divergence.

import assert from "node:assert/strict";
import { test } from "node:test";
import { count, isYellow } from "./colours.js";
import { inView, lockjoint, prepared, record, rows, seek, view, write } from "./rig.js";
import { BALL, FLOOR, POST, WEIGHTLESS, drift } from "./scenes.js";

/** Presses each key in a control, and gives the ticks that follow. */
async function ticksAfter(page, control, keys) {
  const ticks = [];
  for (const key of keys) {
    await page.press(control, key);
    ticks.push(Number(await page.inputValue("#tick")));
  }
  return ticks;
}

test("a late join and an outage are aligned by tick, marked, explained and stepped over", async () => {
  write("floor.json", { objects: [FLOOR] });
  lockjoint("netsim floor.json --ticks 1500 --players 2 --out s --rtt 60 --join 1@100 --outage 1@300-1400");
  const { first_tick: joined, reconnects: [[left, back]] } = JSON.parse(lockjoint("inspect s/player-1.ljr --json"));
  const late = `lacks ticks 0 to ${joined - 1}: it joined at tick ${joined}.`;
  const away = `lacks ticks ${left + 1} to ${back - 1}: it lost its connection at tick ${left} and reconnected at ${back}.`;

  const page = await view("s/player-1.ljr s/player-0.ljr");
  assert.equal(await page.textContent("#jump"), "No divergence");
  for (const [tick, why] of [[joined - 1, late], [joined], [left], [left + 1, away], [back - 1, away], [back]]) {
    await seek(tick);
    assert.equal(await page.textContent("#status"), why ? `a ${why} This is b alone.` : "", `tick ${tick}`);
    assert.equal((await page.textContent("#panel")).includes("No objects differ"), !why);
  }
  assert.deepEqual(await page.locator("#absences span").allTextContents(), ["a: not yet joined", "a: disconnected"]);
  const [mark, slider] = await Promise.all(["#absences span >> nth=1", "#scrub"].map((it) => page.locator(it).boundingBox()));
  const ends = [mark.x, mark.x + mark.width].map((x) => (1500 * (x - slider.x - 8)) / (slider.width - 16));
  assert(Math.abs(ends[0] - left) < 5 && Math.abs(ends[1] - back) < 5, `${ends}`);

  await view("s/player-1.ljr");
  assert.deepEqual(await page.locator("#absences span").allTextContents(), ["disconnected"]);
  await seek(left + 50);
  assert.deepEqual([await page.inputValue("#tick"), await page.textContent("#status")], [`${left}`, `The replay ${away}`]);
  for (const control of ["#tick", "#scrub"]) {
    assert.deepEqual(await ticksAfter(page, control, ["ArrowUp", "ArrowDown"]), [back, left], control);
  }
});

test("the tick box and the slider step through a page that is thinned", async () => {
  const page = await view(`${record("a.ljr", drift(), 95)} --every 30`);
  for (const control of ["#tick", "#scrub"]) {
    assert.deepEqual(await ticksAfter(page, control, ["ArrowUp", "ArrowUp", "ArrowDown", "ArrowDown"]), [30, 60, 30, 0], control);
  }
  await seek(70);
  assert.deepEqual([await page.inputValue("#tick"), await page.textContent("#status")], ["60", "Tick 70 is not in the page, which keeps one tick in 30."]);
});

test("the verdict claims no more than was compared", async () => {
  for (const [a, b, verdict, note] of [
    ["crate-early", "crate-late", "No tick in common", /nothing was compared/],
    ["crate-early", "crate-middle", "No tick in common", /nothing was compared/],
    ["crate", "crate-forked", "No divergence up to the fork at tick 20", /follow different hosts/],
    ["crate", "crate-late", "No divergence", /^$/],
  ]) {
    const page = await view(prepared(`${a}.ljr`, `${b}.ljr`));
    assert.equal(await page.textContent("#jump"), verdict);
    assert.match(await page.textContent("#notes"), note);
    assert.equal(await page.isVisible("#plot"), verdict !== "No tick in common" || b === "crate-middle");
  }
});

test("the jump brings the card into view, and finds an object wherever it is", async () => {
  const crowd = [-4, 4].map((x) => ({ ...BALL, name: `bystander ${x}`, position: [x, 0.5, 0] }));
  const wall = { ...POST, shape: { type: "box", size: [20, 20, 0.2] }, position: [0, 5, 0.8] };
  const nudge = { tick: 120, object: "ball", set: { friction: 0.25 } };
  const cases = {
    "fallen far": [{ objects: [FLOOR, ...crowd, { ...BALL, position: [30, 0, 0], velocity: [0, -40, 0] }] }, nudge],
    "just under the floor": [{ world: WEIGHTLESS, objects: [FLOOR, ...crowd, { ...BALL, position: [0, -1.6, 0] }] }, nudge],
    "behind a wall": [{ objects: [FLOOR, wall, { ...BALL, position: [0, 0.5, 0] }] }, nudge],
    "small and far off": [{ world: WEIGHTLESS, objects: [...crowd, { ...BALL, shape: { type: "sphere", radius: 0.02 }, position: [900, 0, 0] }] }, nudge],
    "not yet spawned": [{ world: WEIGHTLESS, objects: crowd }, { tick: 120, spawn: { ...BALL, position: [900, 0, 0] } }],
  };
  for (const [name, [scene, event]] of Object.entries(cases)) {
    const page = await view(`${record("a.ljr", { ...scene, events: [event] }, 125)} ${record("b.ljr", scene, 125)}`);
    await page.keyboard.press("g");
    for (let again = 0; again < 2; again++) {
      await page.$eval("#panel", (panel) => panel.scrollTo(0, 1000));
      await page.click("#jump");
      assert(await inView("#parting h2"), name);
    }
    await page.keyboard.press("ArrowRight");
    assert.deepEqual((await rows("#properties")).name[0], "ball", name);
    assert((await count("scene", isYellow)) > 300, name);
  }
});
