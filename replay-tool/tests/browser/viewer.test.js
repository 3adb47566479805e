// Opens the pages that `lockjoint view` writes, and uses them as a person would.

import assert from "node:assert/strict";
import { test } from "node:test";
import { changed, count, isAmber, isLit, isPink, isYellow } from "./colours.js";
import { choose, lockjoint, pixels, prepared, record, rows, seek, thaw, view } from "./rig.js";
import { BALL, POST, WEIGHTLESS, drift } from "./scenes.js";

test("buttons, keys and the slider step, scrub and play", async () => {
  const page = await view(record("a.ljr", drift(), 64));
  await choose("1");
  const shows = async (tick) =>
    assert.deepEqual([await page.inputValue("#tick"), (await rows("#properties"))["position.x"]], [`${tick}`, [`${tick / 32}`]]);
  await page.click("#forward");
  await shows(1);
  for (const [key, tick] of [["Shift+ArrowRight", 11], ["ArrowLeft", 10], ["End", 64], ["ArrowRight", 64], ["Home", 0]]) {
    await page.keyboard.press(key);
    await shows(tick);
  }
  await page.fill("#scrub", "40");
  await shows(40);
  await page.keyboard.press("Space");
  await page.waitForFunction(() => document.getElementById("tick").value === "64");
  assert.equal(await page.textContent("#play"), "Play");
});

test("the pointer orbits, pans and zooms, and R undoes it", async () => {
  const page = await view(record("a.ljr", drift(), 1));
  const start = await pixels("scene");
  for (const button of ["left", "right", null]) {
    await page.mouse.move(100, 200);
    if (button) {
      await page.mouse.down({ button });
      await page.mouse.move(220, 230);
      await page.mouse.up({ button });
    } else await page.mouse.wheel(0, 400);
    assert(changed(start, await pixels("scene")) > 300, `${button}`);
    await page.keyboard.press("r");
  }
  assert.equal(changed(start, await pixels("scene")), 0);
});

test("each of the eight shapes is drawn and can be clicked", async () => {
  const box = { type: "box", size: [1, 1, 1] };
  const shapes = [
    box,
    BALL.shape,
    { type: "capsule", radius: 0.3, height: 1 },
    { type: "cylinder", radius: 0.4, height: 1 },
    { type: "hull", points: [[-1, -1, -1], [1, -1, 1], [1, 1, -1], [-1, 1, 1]] },
    { type: "compound", parts: [{ shape: box, position: [5, 0, 0] }, { shape: BALL.shape, position: [5, 0.6, 0] }] },
    { type: "mesh", vertices: [[-1, 0, -1], [0, 0, 1], [1, 0, -1]], triangles: [[0, 1, 2]] },
    { type: "heightfield", size: [2, 2], heights: [[0, 0.1, 0], [0.1, 0.3, 0]] },
  ];
  const events = shapes.map((shape, tick) => ({ tick, object: 1, set: { shape } }));
  const page = await view(record("a.ljr", { objects: [{ shape: box }], events }, shapes.length));
  for (const [at, { type }] of shapes.entries()) {
    await page.click("#scene", { position: { x: 3, y: 100 } });
    assert.deepEqual(await rows("#properties"), {});
    await seek(at + 1);
    await page.keyboard.press("r");
    assert((await count("scene", isLit)) > 5000, type);
    await page.click("#scene");
    assert.deepEqual((await rows("#properties"))["shape.type"], [type]);
  }
});

test("a vehicle's wheels are drawn, turn, and go when they are taken off", async () => {
  const vehicle = { wheels: [-0.7, 0.7].map((x) => ({ position: [x, 0, 0], radius: 0.5, driven: true })) };
  const car = { shape: { type: "box", size: [1, 0.2, 2] }, dynamic: true, vehicle, controls: { torque: 50 } };
  const events = [{ tick: 40, object: 1, set: { vehicle: null } }];
  await view(record("a.ljr", { world: WEIGHTLESS, objects: [car], events }, 41));
  const start = await pixels("scene");
  await seek(30);
  const turned = changed(start, await pixels("scene"));
  await seek(41);
  const bare = changed(start, await pixels("scene"));
  assert(turned > 20 && bare > 10 * turned, `${turned} and ${bare}`);
});

test("a vehicle that is shown from its track of poses keeps its wheels until they are taken off", async () => {
  const page = await view(prepared("cart-pushed.ljr"));
  assert.match(await page.textContent("#notes"), /track of poses/);
  const exact = await pixels("scene");
  await seek(20);
  const posed = changed(exact, await pixels("scene"));
  await seek(40);
  const bare = changed(exact, await pixels("scene"));
  assert(posed < 20 && bare > 1000, `${posed} and ${bare}`);
});

test("a six_dof's limits and a gear's circles are drawn from a recorded scene", async () => {
  const pin = { shape: { type: "box", size: [0.1, 0.1, 0.1] }, joint: { type: "hinge" } };
  const picture = async (own) => {
    await view(record("a.ljr", { world: WEIGHTLESS, objects: [{ ...pin, name: "other" }, { ...pin, position: [1, 0, 0], ...own }] }, 1));
    return pixels("scene");
  };
  const plain = await picture({});
  assert(changed(plain, await picture({ joints: { mesh: { type: "gear", to: "other", ratio: -2 } } })) > 300);
  const limited = await picture({ joint: { type: "six_dof", axes: { x: { min: -0.5, max: 0 } } } });
  assert(limited.filter(isAmber).length > plain.filter(isAmber).length + 30);
});

test("a surface seen from behind is drawn, can be clicked, and does not hide what is in front of its face", async () => {
  const vertices = [[-1, 0, -1], [0, 0, 1], [1, 0, -1]];
  const shapes = [{ type: "mesh", vertices, triangles: [[0, 1, 2]] }, { type: "heightfield", size: [2, 2], heights: [[0, 0], [0, 0]] }];
  const lookFromBelow = async (objects) => {
    const page = await view(record("a.ljr", { world: WEIGHTLESS, objects }, 1));
    const front = await pixels("scene");
    for (let press = 0; press < 8; press++) await page.keyboard.press("s");
    return { page, front, back: await pixels("scene") };
  };
  for (const shape of shapes) {
    const { page, front, back } = await lookFromBelow([{ shape }]);
    const [whole, hatched] = [front, back].map((all) => all.filter(({ b }) => b > 90).length);
    assert(back.filter(isLit).length > 1500 && hatched < 0.6 * whole, `${shape.type}: ${hatched} of ${whole}`);
    await page.click("#scene");
    assert.deepEqual((await rows("#properties"))["shape.type"], [shape.type]);
  }
  const { page } = await lookFromBelow([{ shape: shapes[1] }, { ...BALL, position: [0, 0.6, 0] }]);
  await page.click("#scene");
  assert.deepEqual((await rows("#properties")).name, ["ball"]);
});

test("any of 2,500 objects is found by its name, even one that comes later", async () => {
  const objects = Array.from({ length: 2500 }, (_, at) => ({ ...POST, name: `post ${2499 - at}`, position: [at % 50, 0, Math.floor(at / 50)] }));
  const page = await view(record("a.ljr", { objects, events: [{ tick: 2, spawn: { ...BALL, position: [0, 9, 0] } }] }, 5));
  for (const name of ["post 1", "post 0", "ball"]) {
    await choose(name.toUpperCase());
    assert.deepEqual((await rows("#properties")).name, [name]);
    assert((await count("scene", isYellow)) > 500, `${name} is out of view`);
  }
  assert.equal(await page.inputValue("#tick"), "3");
  await page.fill("#find", "post");
  assert.match(await page.textContent("#matches"), /and 2450 more/);
  await page.click("#matches li >> nth=2");
  assert.deepEqual((await rows("#properties")).name, ["post 2497"]);
});

test("one replay has no plot", async () => {
  const page = await view(record("a.ljr", drift(), 1));
  assert.deepEqual(await Promise.all(["#plot", "#legend", "#jump", "#scrub"].map((id) => page.isVisible(id))), [false, false, false, true]);
});

test("a hinge's limits are drawn on the side that it opens to", async () => {
  const sideOfFan = async (min, max) => {
    const gate = { shape: { type: "box", size: [0.1, 2, 0.1] }, joint: { type: "hinge", anchor: [0, -1, 0], axis: [0, 0, 1], min, max } };
    await view(record("a.ljr", { world: WEIGHTLESS, objects: [gate] }, 1));
    const all = await pixels("scene");
    const fan = all.filter(isAmber);
    return fan.reduce((sum, { x }) => sum + x, 0) / fan.length - all.at(-1).x / 2;
  };
  // Seen from +Z, a positive angle takes an upright bar to the left.
  assert((await sideOfFan(0, 90)) < -10);
  assert((await sideOfFan(-90, 0)) > 10);
});

test("objects spawn, change and vanish, whichever way time goes", async () => {
  const events = [
    { tick: 2, spawn: { ...BALL, id: 9, position: [0, 3, 0] } },
    { tick: 4, object: 9, set: { friction: 0.25 } },
    { tick: 6, object: 9, remove: true },
  ];
  await view(record("a.ljr", drift(events), 9));
  await seek(3);
  await choose("9");
  for (const [tick, y, friction] of [[5, "3", "0.25"], [7], [4, "3"], [2], [6, "3", "0.25"]]) {
    await seek(tick);
    const shown = await rows("#properties");
    assert.deepEqual([shown["position.y"]?.[0], shown.friction?.[0]], [y, friction], `tick ${tick}`);
  }
});

test("the panel has the digits that the command prints, a billion metres out", async () => {
  const top = { ...BALL, position: [-999_999_000.1, 5, 1e6], velocity: [0.3, 7, -1], angular_velocity: [100, -200, 31] };
  await view(record("a.ljr", { objects: [top] }, 900));
  await choose("1");
  for (const tick of [900, 3, 555, 554, 801]) {
    await seek(tick);
    const [printed, shown] = [lockjoint(`inspect a.ljr --tick ${tick} --json`), await rows("#properties")];
    for (const key of ["position", "rotation", "velocity", "angular_velocity"]) {
      const digits = [..."xyzw"].flatMap((axis) => shown[`${key}.${axis}`] ?? []);
      assert(printed.includes(`"${key}":[${digits}]`), `${key}: ${digits} is not in ${printed}`);
    }
  }
});

test("a scene a million metres out looks as it does at the origin", async () => {
  const pictures = [];
  for (const far of [0, 1e6]) {
    const vertices = [[-1.01, -0.6, -1.02], [0.03, -0.6, 1.04], [1.05, -0.6, -1.01]];
    const ball = { ...BALL, position: [far, far, far], velocity: [0.1, 0, 0], joint: { type: "spring", anchor: [0, 0.51, 0], length: 0 } };
    const objects = [ball, { shape: { type: "mesh", vertices, triangles: [[0, 1, 2]] }, position: [far, far, far] }];
    await view(record("a.ljr", { world: WEIGHTLESS, objects }, 9));
    await seek(9);
    pictures.push(await pixels("scene"));
  }
  assert(pictures[0].filter(isLit).length > 5000 && changed(...pictures) < 20, `${changed(...pictures)} pixels differ`);
});

test("a fault of one least bit shows in the plot, the panel and the ghost", async () => {
  const fault = [{ tick: 20, object: "ball", set: { velocity: [2 ** -32, 0, 0] } }];
  const [a, b] = [record("a.ljr", drift([], [0, 0, 0]), 40), record("b.ljr", drift(fault, [0, 0, 0]), 40)];
  const page = await view(`${a} ${b}`);
  const plot = await pixels("plot");
  const velocity = plot.filter(isAmber);
  const [middle, floor] = [plot.at(-1).x / 2, plot.at(-1).y - 8];
  assert(velocity.some(({ x, y }) => y < floor && x > middle + 50) && !velocity.some(({ x, y }) => y < floor && x < middle - 6));
  assert.equal(await count("scene", isPink), 0);

  await page.click("#jump");
  assert.equal(await page.inputValue("#tick"), "20");
  assert.deepEqual(await rows("#parting"), { "velocity.x": ["0", "0.0000000002"] });
  await page.keyboard.press("ArrowRight");
  assert.deepEqual((await rows("#properties"))["velocity.x"], ["0", "0.0000000002"]);
  assert.match(await page.textContent("#properties"), /1 least bit apart/);
  const ghosted = await pixels("scene");
  await page.keyboard.press("g");
  assert(changed(ghosted, await pixels("scene")) > 500);
});

test("an upgraded replay shows poses beside the exact states, and no velocity", async () => {
  const page = await view(`${thaw("simulation-1/edits-upgraded", "a.ljr")} ${thaw("format-1/replay-full", "b.ljr")}`);
  for (const tick of [593, 594, 595, 608]) {
    await seek(tick);
    assert.doesNotMatch(await page.textContent("#panel"), /only in [ab]/);
  }
  await seek(598);
  await choose("3");
  const shown = await rows("#properties");
  assert(Math.abs(shown["position.y"][0] - shown["position.y"].at(-1)) < 0.01);
  assert.deepEqual([shown.pose[0], shown["velocity.y"][0], shown["shape.type"], shown.mass.length], ["from the track, to 1 cm", "none", ["hull"], 1]);
});

test("names, data and file names stay text", async () => {
  const hostile = '</script><img src=x onerror=alert(1)>"${1}&amp;';
  const scene = (text) => ({ objects: [{ ...BALL, name: hostile, data: { [hostile]: text }, joints: { [hostile]: { type: "weld" } } }] });
  const page = await view(`${record("<img>&amp;.ljr", scene(hostile), 1)} ${record("b.ljr", scene(""), 1)}`);
  assert((await page.textContent("#files")).includes("<img>&amp;.ljr"));
  await page.click("#jump");
  const shown = await rows("#properties");
  assert.deepEqual([shown.name, shown[`data.${hostile}`], shown[`joints.${hostile}.type`]], [[hostile], [`"${hostile}"`, '""'], ["weld"]]);
  assert.equal(await page.locator("img").count(), 0);
});
