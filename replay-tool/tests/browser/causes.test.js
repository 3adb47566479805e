// What the page shows of why: contacts, joint loads, inputs and the game's state, in one replay and where two differ.

import assert from "node:assert/strict";
import { test } from "node:test";
import { count, isPink, isRed } from "./colours.js";
import { choose, inView, lockjoint, pixels, prepared, record, rows, seek, thaw, view, write } from "./rig.js";
import { BALL, CRATE, FLOOR } from "./scenes.js";

const G = 9.81;
const near = (text, wanted, within) => assert(Math.abs(text - wanted) <= within, `${text} is not within ${within} of ${wanted}`);

test("a crate's corners bear its weight, awake and asleep, until it is lifted", async () => {
  const events = [{ tick: 100, object: "crate", set: { velocity: [0, 9, 0] } }];
  const page = await view(record("a.ljr", { objects: [FLOOR, CRATE], events }, 110));
  for (const [tick, name, kind, normal] of [
    [20, "crate", "dynamic", "0, 1, 0"],
    [90, "crate", "dynamic, asleep", "0, 1, 0"],
    [90, "floor", "static", "0, -1, 0"],
  ]) {
    await seek(tick);
    await choose(name);
    const shown = await rows("#touching");
    near(shown["impulse (N·s)"][0], (10 * G) / 60, 0.005);
    const points = [1, 2, 3, 4].map((number) => shown[`point ${number}`][0].split(" at "));
    assert.deepEqual(points.map(([, at]) => at).sort(), ["-0.5, 0, -0.5", "-0.5, 0, 0.5", "0.5, 0, -0.5", "0.5, 0, 0.5"]);
    near(points.reduce((sum, [impulse]) => sum + Number(impulse), 0), (10 * G) / 60, 0.01);
    assert.deepEqual([shown.normal, (await rows("#properties")).kind], [[normal], [kind]]);
  }
  await page.click("#touching button");
  assert.deepEqual((await rows("#properties")).name, ["crate"]);
  await seek(105);
  assert.match(await page.textContent("#touching"), /None\.$/);
});

test("contacts are drawn, longer for a greater impulse, and C hides them", async () => {
  const red = [];
  for (const mass of [1, 1000]) {
    const page = await view(record("a.ljr", { objects: [FLOOR, { ...CRATE, mass }] }, 20));
    assert.equal(await count("scene", isRed), 0);
    await seek(20);
    red.push(await count("scene", isRed));
    await page.keyboard.press("c");
    assert.equal(await count("scene", isRed), 0);
  }
  assert(red[0] > 10 && red[1] > red[0] + 40, `${red}`);
});

test("in a crowd the hardest contacts are drawn, and the chosen object's however light", async () => {
  const crowd = Array.from({ length: 64 }, (_, at) => ({ ...CRATE, position: [(at % 8) * 1.1 - 9, 0.5, Math.floor(at / 8) * 1.1 - 9] }));
  const page = await view(record("a.ljr", { objects: [FLOOR, ...crowd, { ...CRATE, name: "light", mass: 5, position: [9, 0.5, 9] }] }, 20));
  await seek(20);
  assert((await count("scene", isRed)) > 10);
  await choose("light");
  assert((await count("scene", isRed)) > 10);
  for (const key of ["+", "+", "+", "Escape"]) await page.keyboard.press(key);
  assert.equal((await pixels("scene")).filter(isRed).filter(({ y }) => y > 100).length, 0);
});

test("each link of a chain bears what hangs from it, in each replay", async () => {
  const chain = (mass) => [
    { ...BALL, name: "upper", position: [0, 3, 0], joint: { type: "ball", anchor: [0, 1, 0] } },
    { ...BALL, name: "lower", position: [0, 1, 0], mass, joints: { hook: { type: "ball", to: "upper", anchor: [0, 1, 0] } } },
  ];
  await view([3, 5].map((mass) => record(`${mass}.ljr`, { objects: chain(mass) }, 20)).join(" "));
  await seek(20);
  await choose("upper");
  const shown = await rows("#loads");
  for (const [key, kilograms] of [["joint.force.y", [5, 7]], ["joints.hook.force.y", [3, 5]]]) {
    kilograms.forEach((mass, side) => near(shown[key][side], mass * G, 0.05));
  }
  near(shown["joint.torque.z"][0], 0, 0.001);
});

test("a difference in the physics shows in the contact that bore it", async () => {
  const page = await view(prepared("crate.ljr", "crate-pressed.ljr"));
  await page.click("#jump");
  assert.match(await page.textContent("#parting h2"), /tick 20, physics/);
  assert.equal((await rows("#touching"))["impulse (N·s)"].length, 1);
  await page.keyboard.press("ArrowRight");
  const [a, b] = (await rows("#touching"))["impulse (N·s)"];
  near(a, (10 * G) / 60, 0.005);
  near(b - a, 1, 0.2);
  const pink = await count("scene", isPink);
  await page.keyboard.press("c");
  assert((await count("scene", isPink)) < pink);
});

test("a difference in the game's state is named by its field, without the game's code", async () => {
  const page = await view(prepared("quiz.ljr", "quiz-bonus.ljr"));
  await page.$eval("#panel", (panel) => panel.scrollTo(0, 1000));
  await page.click("#jump");
  assert(await inView("#parting"));
  assert.match(await page.textContent("#parting h2"), /tick 30, game/);
  assert.deepEqual(await rows("#parting"), { "game.scores[1]": ["31", "32"] });
  assert.deepEqual((await rows("#game"))["game.scores[1]"], ["30"]);
  await seek(40);
  assert.deepEqual(await rows("#game"), {
    "game.said": ['"<img src=x>"'], "game.scores[0]": ["40"], "game.scores[1]": ["40", "41"], "game.seed": ["18446744073709551615"],
  });
  assert.equal(await page.locator("#game .warning, img").count(), 0);
});

test("a game's state from an earlier tick says so", async () => {
  const page = await view(prepared("quiz-edits.ljr"));
  await seek(41);
  const [, stored] = (await page.textContent("#game")).match(/state at tick (\d+)The state at tick 41 is not stored/);
  assert(stored < 41);
  assert.deepEqual((await rows("#game"))["game.scores[0]"], [stored]);
});

test("inputs are shown by their fields, with commands, and with those that were filled in", async () => {
  const page = await view(prepared("quiz.ljr", "quiz-answer.ljr"));
  await page.click("#jump");
  assert.deepEqual(await rows("#parting"), { "player 0.input.answer": ["7", "8"] });
  const shown = await rows("#inputs");
  assert.deepEqual([shown["player 0.input.answer"], shown["player 1.input.answer"], shown["player 1"]], [["7", "8"], ["1"], ["arrived"]]);
  await seek(65);
  assert.deepEqual([(await rows("#inputs"))["player 0"], await page.locator("#inputs td.warning").count()], [["arrived"], 1]);
  assert.deepEqual((await rows("#inputs"))["player 1"], ["filled in"]);
  const shouts = [];
  for (let tick = 10; tick < 25; tick++) {
    await seek(tick);
    shouts.push(...((await rows("#inputs"))["player 0.commands[0].text"] ?? []));
  }
  assert.deepEqual(shouts, ['"<img src=x>"']);
  await page.keyboard.press("End");
  assert.deepEqual(await rows("#inputs"), {});
});

test("the playground's inputs and state are shown by their fields", async () => {
  write("floor.json", { objects: [FLOOR] });
  lockjoint("netsim floor.json --ticks 60 --players 2 --out s");
  await view("s/player-0.ljr");
  await seek(45);
  assert(Object.keys(await rows("#game")).some((key) => key.startsWith("game.")));
  assert(Object.keys(await rows("#inputs")).some((key) => key.startsWith("player 1.input.")));
});

test("a replay of simulation 1 has its inputs, and does not pass off unknown contacts as none", async () => {
  for (const [fixture, tick, shape] of [
    ["format-1/replay-full", 598, "hull"],
    ["simulation-1/edits-upgraded", 598, "hull"],
    ["format-1/replay-edits", 590, "box"],
  ]) {
    const page = await view(thaw(fixture, "old.ljr"));
    await seek(tick);
    await choose("3");
    assert.deepEqual((await rows("#properties"))["shape.type"], [shape], fixture);
    assert.match(await page.textContent("#touching"), /Contacts are not known/, fixture);
    assert.match((await rows("#inputs"))["player 0.input"][0], /^bytes( [0-9a-f]{2})+$/, fixture);
    assert.equal(await page.locator("#notes p").count(), fixture.endsWith("full") ? 0 : 1, fixture);
  }
});
