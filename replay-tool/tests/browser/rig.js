// A scratch folder to run the command in, and a headless browser to open its pages.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { after, afterEach } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const ROOT = resolve(import.meta.dirname, "../../..");
const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
const COMMAND = process.env.LOCKJOINT ?? join(TARGET, "debug/lockjoint");
const DESKTOP = { width: 900, height: 520 };
const executablePath =
  process.env.CHROMIUM ?? process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
assert(executablePath, "install chromium, or set CHROMIUM to a browser's path");

const folder = mkdtempSync(join(tmpdir(), "lockjoint-viewer-"));
const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader", "--disable-quic"] });
const page = await browser.newPage({ viewport: DESKTOP, offline: true });
page.setDefaultTimeout(120_000);
// A page opened at this fragment finds no WebGL, as in a browser that has it turned off.
await page.addInitScript(() => {
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
    return kind === "webgl2" && location.hash === "#no-webgl" ? null : getContext.call(this, kind, ...rest);
  };
});

/** No test may cause any of these. */
const mishaps = [];
page.on("pageerror", (error) => mishaps.push(error.message));
page.on("console", (message) => /GL_INVALID|WebGL: |Content Security/.test(message.text()) && mishaps.push(message.text()));
page.on("request", (request) => request.isNavigationRequest() || mishaps.push(request.url()));
page.on("dialog", (dialog) => (mishaps.push(dialog.message()), dialog.dismiss()));
afterEach(() => assert.deepEqual(mishaps.splice(0), []));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

export function lockjoint(words, code = 0) {
  const { status, stdout, stderr, error } = spawnSync(COMMAND, words.split(" "), { cwd: folder, encoding: "utf8" });
  assert.equal(status, code, error ?? stderr);
  return stdout;
}

/** The text "exactly 1.5" is written as a number, for digits that a double cannot hold. */
export const write = (name, scene) => writeFileSync(join(folder, name), JSON.stringify(scene).replace(/"exactly (.*?)"/g, "$1"));

/** Copies a frozen file of `fixtures` to `name`, and gives that. */
export function thaw(fixture, name) {
  copyFileSync(join(ROOT, "fixtures", `${fixture}.frozen`), join(folder, name));
  return name;
}

/** Copies replays that `tests/command/view/replays.rs` has made, and gives their names as words. */
export function prepared(...names) {
  names.forEach((name) => copyFileSync(join(TARGET, "tmp/viewer", name), join(folder, name)));
  return names.join(" ");
}

/** Records a scene as `name`, and gives that. */
export function record(name, scene, ticks) {
  write("scene.json", scene);
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  lockjoint(`run scene.json --ticks ${ticks} --record ${name}`);
  return name;
}

export async function view(words, { screen = DESKTOP, hasWebGl = true } = {}) {
  lockjoint(`view ${words} --out page.html`);
  await page.goto("about:blank");
  await page.setViewportSize(screen);
  await page.goto(`${pathToFileURL(join(folder, "page.html")).href}${hasWebGl ? "" : "#no-webgl"}`);
  return page;
}

export async function seek(tick) {
  await page.fill("#tick", String(tick));
  await page.locator("#tick").blur();
}

/** Chooses an object by its name or id. */
export async function choose(words) {
  await page.fill("#find", words);
  await page.keyboard.press("Enter");
}

/** A table's rows by their keys: one value, or one for each replay where the two differ. */
export const rows = (selector) =>
  page.$$eval(`${selector} tbody tr`, (rows) =>
    Object.fromEntries(rows.map(({ cells: [key, ...values] }) => [key.firstChild.data, values.map((cell) => cell.textContent)])),
  );

/** Whether the whole of each such element is on the screen, with nothing over it. There must be some. */
export const inView = (selector) =>
  page.$$eval(selector, (all) => all.length > 0 && all.every((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return [[left + 4, top + 4], [right - 4, bottom - 4]].every(([x, y]) => element.contains(document.elementFromPoint(x, y)));
  }));

/** What a canvas shows, as a colour for each pixel. A WebGL canvas can be read only in the frame that drew it. */
export async function pixels(id) {
  const [width, text] = await page.evaluate(async (id) => {
    document.getElementById("layers").dispatchEvent(new Event("change"));
    await new Promise(requestAnimationFrame);
    const source = document.getElementById(id);
    const pen = new OffscreenCanvas(source.width, source.height).getContext("2d");
    pen.drawImage(source, 0, 0);
    return [source.width, new TextDecoder("latin1").decode(new Uint8Array(pen.getImageData(0, 0, source.width, source.height).data).map((byte) => byte >> 1))];
  }, id);
  const channel = (at) => 2 * text.charCodeAt(at);
  return Array.from({ length: text.length / 4 }, (_, at) => {
    return { x: at % width, y: Math.floor(at / width), r: channel(4 * at), g: channel(4 * at + 1), b: channel(4 * at + 2) };
  });
}
