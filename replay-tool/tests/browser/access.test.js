// The page on a phone, by the keyboard alone, and without graphics.

import assert from "node:assert/strict";
import { test } from "node:test";
import { changed, count, isLit } from "./colours.js";
import { choose, inView, pixels, record, rows, seek, view } from "./rig.js";
import { BALL, POST, WEIGHTLESS, drift } from "./scenes.js";

const SCREENS = { desktop: { width: 1280, height: 720 }, sideways: { width: 667, height: 375 }, upright: { width: 375, height: 667 } };

/** Two files of one name, which part at tick 20 in a number that is as long as any can be. */
function twins() {
  const objects = [{ ...BALL, position: [-999_999_000, 0, 0] }, { ...POST, position: [-999_999_000, -1, 0] }];
  const moved = (folder, bits) => {
    const events = [{ tick: 20, object: "ball", set: { position: [`exactly -999999000.${bits}`, 0, 0] } }];
    return record(`${folder}/run.ljr`, { world: WEIGHTLESS, objects, events }, 40);
  };
  return `${moved("linux", "1234567892")} ${moved("windows", "1234567894")}`;
}

test("on any screen the values that diverged are in view, each on one line, under its file's name", async () => {
  const files = twins();
  for (const [name, screen] of Object.entries(SCREENS)) {
    const page = await view(files, { screen });
    await page.click("#jump");
    assert.deepEqual(await rows("#parting"), { "position.x": ["-999999000.1234567892", "-999999000.1234567894"] });
    for (const part of ["#parting thead", "#parting td", "#jump", "#scrub", "#layers", "#plot"]) assert(await inView(part), `${name}: ${part}`);
    const [panel, scene] = await Promise.all(["#panel", "#scene"].map((id) => page.locator(id).boundingBox()));
    assert(panel.height > 200 && Math.min(scene.width, scene.height) > 180, `${name}: ${JSON.stringify([panel, scene])}`);
    for (const table of ["#parting", "#properties"]) {
      assert.deepEqual(await page.locator(`${table} thead th`).allTextContents(), ["a: linux/run.ljr", "b: windows/run.ljr"]);
      const lines = await page.$$eval(`${table} .differs td`, (cells) => cells.map((cell) => {
        const text = new Range();
        text.selectNodeContents(cell);
        return text.getClientRects().length;
      }));
      assert.deepEqual(lines, [1, 1], `${name}: ${table}`);
      await page.keyboard.press("ArrowRight");
    }
  }
});

test("every control is reached by Tab and worked by its own keys", async () => {
  const page = await view(twins());
  const [press, tick] = [(key) => page.keyboard.press(key), () => page.inputValue("#tick")];
  const tabTo = async (selector) => {
    for (let tabs = 0; !(await page.evaluate((it) => document.activeElement.matches(it), selector)); tabs++) {
      assert(tabs < 40, `Tab never reaches ${selector}`);
      await press("Tab");
    }
  };
  for (const id of ["#contacts", "#joints", "#ghost", "#xray", "#follow"]) {
    await tabTo(id);
    const was = await page.isChecked(id);
    await press("Space");
    assert.equal(await page.isChecked(id), !was, id);
  }
  await tabTo("#panel");
  for (const [key, isDown] of [["End", true], ["Home", false], ["ArrowDown", true]]) {
    await press(key);
    await page.waitForFunction((isDown) => document.getElementById("panel").scrollTop > 0 === isDown, isDown, { timeout: 10_000 });
  }
  await tabTo("#replays summary");
  await press("Space");
  assert(!(await page.isVisible("#replays table")));
  assert.deepEqual([await tick(), await page.textContent("#play")], ["0", "Play"]);
  for (const [id, key, wanted] of [
    ["#forward", "Space", "1"],
    ["#tick", "ArrowUp", "2"],
    ["#jump", "Space", "20"],
    ["#scrub", "ArrowRight", "21"],
    ["#back", "Enter", "20"],
  ]) {
    await tabTo(id);
    await press(key);
    assert.deepEqual([await tick(), await page.textContent("#play")], [wanted, "Play"], id);
  }
  await tabTo("#speed");
  await press("ArrowUp");
  await press("Escape");
  await press("ArrowRight");
  assert.deepEqual([await page.inputValue("#speed"), await tick(), await rows("#properties")], ["0.25", "21", {}]);

  // A link keeps the focus while the panel is made anew.
  await tabTo("#differing button");
  await press("ArrowRight");
  await press("Enter");
  assert.deepEqual([(await rows("#properties")).name, await tick()], [["ball"], "22"]);
  await tabTo("#play");
  await press("Space");
  await page.waitForFunction(() => document.getElementById("tick").value === "40");
});

test("after an object is found by the keyboard, the shortcuts work again", async () => {
  const page = await view(record("a.ljr", drift(), 9));
  await page.keyboard.type("/id");
  for (const key of ["ArrowDown", "Enter", "f", "ArrowRight"]) await page.keyboard.press(key);
  assert.deepEqual([(await rows("#properties")).name, await page.isChecked("#follow"), await page.inputValue("#tick")], [["post"], true, "1"]);
  for (const key of ["/", "x", "Escape"]) await page.keyboard.press(key);
  assert.deepEqual([(await rows("#properties")).name, await page.isChecked("#xray"), await page.isVisible("#matches")], [["post"], false, false]);
  await page.keyboard.press("Escape");
  assert.deepEqual(await rows("#properties"), {});
});

test("keys turn and pan the view, and each has its opposite", async () => {
  const page = await view(record("a.ljr", { objects: [{ ...POST, shape: { type: "box", size: [1, 2, 3] } }] }, 1));
  const start = await pixels("scene");
  for (const [there, back] of [["q", "e"], ["w", "s"], ["Shift+Q", "Shift+E"], ["Shift+W", "Shift+S"]]) {
    await page.keyboard.press(there);
    assert(changed(start, await pixels("scene")) > 300, there);
    await page.keyboard.press(back);
    assert(changed(start, await pixels("scene")) < 20, back);
  }
});

async function assertPanelWorks(page) {
  assert.match(await page.textContent("#status"), /The world cannot be drawn/);
  await page.click("#scene");
  await page.click("#jump");
  assert.deepEqual(Object.keys(await rows("#parting")), ["position.x"]);
  await seek(30);
  await choose("post");
  assert.deepEqual((await rows("#properties"))["position.y"], ["-1"]);
  assert((await count("plot", isLit)) > 100);
}

test("without WebGL everything else works", async () => {
  await assertPanelWorks(await view(twins(), { hasWebGl: false }));
});

test("while the graphics context is lost everything else works, and the world comes back with it", async () => {
  const page = await view(twins());
  const before = await pixels("scene");
  const context = await page.evaluateHandle(() => document.getElementById("scene").getContext("webgl2").getExtension("WEBGL_lose_context"));
  await context.evaluate((it) => it.loseContext());
  await page.waitForSelector("#status", { timeout: 10_000 });
  await assertPanelWorks(page);
  await context.evaluate((it) => it.restoreContext());
  await page.waitForSelector("#status", { state: "hidden" });
  for (const key of ["Escape", "Home", "r"]) await page.keyboard.press(key);
  assert(before.filter(isLit).length > 5000);
  assert.equal(changed(before, await pixels("scene")), 0);
});
