// Ties the controls to the playhead, the camera and the selection, and redraws when one of them changes.

/** @import { State } from "./take.js" */
import { Camera, steer } from "./camera.js";
import { readData } from "./data.js";
import { byId, make, tame } from "./dom.js";
import { add, clamp, enclose, sub } from "./math.js";
import { panelOf } from "./panel.js";
import { compose } from "./picture.js";
import { Player } from "./player.js";
import { Plot } from "./plot.js";
import { Renderer } from "./renderer.js";
import { Take, label } from "./take.js";

/** The most objects in the menu. The rest can be clicked. */
const MENU_OBJECTS = 2000;

const input = (/** @type {string} */ id) => byId(id, HTMLInputElement);
const button = (/** @type {string} */ id) => byId(id, HTMLButtonElement);
const [statusLine, panel] = ["status", "panel"].map((id) => byId(id, HTMLElement));
const [sceneCanvas, plotCanvas] = ["scene", "plot"].map((id) => byId(id, HTMLCanvasElement));
const [menu, speed] = ["objects", "speed"].map((id) => byId(id, HTMLSelectElement));
addEventListener("error", ({ message }) => (statusLine.textContent = `The page cannot go on: ${message}`));

const { about, film } = readData();
const takes = film.takes.map((stored) => new Take(stored, film.catalogue));
const allTicks = [...new Set(takes.flatMap((take) => take.ticks))].sort((a, b) => a - b);
const [firstTick, lastTick] = [allTicks[0], allTicks[allTicks.length - 1]];
const player = new Player(allTicks, about.tickRate);
const plot = new Plot(plotCanvas, film.gaps, about, allTicks);
const camera = new Camera();
let renderer = new Renderer(sceneCanvas, film.catalogue.shapes, camera);

/** @type {string | null} */
let selected = null;
/** Each replay's, at the playhead. @type {(State | null)[]} */
let states = [];
/** What the panel and the menu were last made for. */
const made = { tick: NaN, selected: /** @type {string | null} */ (null), menu: "" };
let frameRequest = 0;
let lastFrameMs = 0;

const shownBodies = () => [...((states[0] ?? states[1])?.values() ?? [])];
const selectedBody = () => states.map((state) => state?.get(selected ?? "")).find((body) => body);

function refresh() {
  frameRequest ||= requestAnimationFrame((nowMs) => {
    if (player.isPlaying && lastFrameMs) player.advance(Math.min((nowMs - lastFrameMs) / 1000, 0.5) * Number(speed.value));
    [frameRequest, lastFrameMs] = [0, player.isPlaying ? nowMs : 0];
    update();
    const followed = input("follow").checked && selectedBody();
    if (followed) camera.target = renderer.bounds(followed).centre;
    renderer.draw(currentPicture());
    plot.draw(player.tick);
    if (player.isPlaying) refresh();
  });
}

/** Brings the states and all text up to the playhead and the selection. */
function update() {
  const { tick } = player;
  button("play").textContent = player.isPlaying ? "Pause" : "Play";
  if (made.tick === tick && made.selected === selected) return;
  Object.assign(made, { tick, selected });
  states = takes.map((take) => take.seek(tick));
  input("tick").value = input("scrub").value = String(tick);
  byId("time", HTMLElement).textContent = `${(tick / about.tickRate).toFixed(2)} s`;
  const missing = states.flatMap((state, side) => (state ? [] : [`${"ab"[side]} has no state at this tick`]));
  statusLine.textContent = [...about.notes, ...missing].map((note) => tame(note)).join("\n");
  panel.replaceChildren(...panelOf({ about, catalogue: film.catalogue, tick, states, selected }));

  const listed = [...shownBodies().slice(0, MENU_OBJECTS), selectedBody()].filter((body) => body !== undefined);
  const entries = [...new Map(listed.map((body) => [body.id, tame(label(body), 100)]))];
  if (made.menu !== JSON.stringify(entries)) {
    made.menu = JSON.stringify(entries);
    menu.replaceChildren(new Option("Click an object, or choose one", ""), ...entries.map(([id, text]) => new Option(text, id)));
  }
  menu.value = selectedBody()?.id ?? "";
}

function currentPicture() {
  const [joints, ghost, xray] = ["joints", "ghost", "xray"].map((id) => input(id).checked);
  return compose(states, { selected, joints, ghost, xray }, (body) => clamp(renderer.bounds(body).radius * 0.6, 0.02, 2));
}

/** Makes a listener that does something and then shows the result. @template {unknown[]} T @param {(...given: T) => unknown} action */
const acting = (action) => (/** @type {T} */ ...given) => {
  action(...given);
  update();
  refresh();
};

/** Frames what can move, with some of its surroundings, since the ground may be vast. */
function resetView() {
  const movers = shownBodies().filter((body) => body.definition.kind !== "static");
  const [all, moving] = [shownBodies(), movers].map((bodies) =>
    enclose(bodies.flatMap((body) => {
      const { centre, radius } = renderer.bounds(body);
      return [add, sub].map((toward) => toward(centre, [radius * 0.6, radius * 0.6, radius * 0.6]));
    })),
  );
  Object.assign(camera, new Camera());
  camera.frame(movers.length ? { ...moving, radius: clamp(all.radius, moving.radius * 1.15, moving.radius * 1.1 + 1) } : all);
}

/** A clear thing is picked unless it would hide a body that moves. @param {number} x @param {number} y */
function selectAt(x, y) {
  const { solid, clear } = currentPicture();
  const hit = renderer.pick(solid, x, y);
  const pickable = clear.filter(({ body }) => body.definition.sensor || body.definition.kind !== "static");
  selected = (hit && hit.definition.kind !== "static" ? hit : renderer.pick([...solid, ...pickable], x, y))?.id ?? null;
}

const partingTick = about.divergence?.tick ?? plot.firstApart;
const canJump = partingTick !== undefined && partingTick >= firstTick && partingTick <= lastTick;

function jump() {
  if (!canJump) return;
  player.seek(partingTick);
  selected = about.divergence?.changes.find((change) => change.id !== null)?.id ?? null;
  update();
  const body = selectedBody();
  if (body) camera.target = renderer.bounds(body).centre;
}

/** @type {Record<string, (event: KeyboardEvent) => unknown>} */
const SHORTCUTS = {
  " ": () => player.toggle(),
  arrowleft: ({ shiftKey }) => player.step(shiftKey ? -10 : -1),
  arrowright: ({ shiftKey }) => player.step(shiftKey ? 10 : 1),
  home: () => player.seek(firstTick),
  end: () => player.seek(lastTick),
  escape: () => (selected = null),
  "+": () => camera.zoom(0.8),
  "=": () => camera.zoom(0.8),
  "-": () => camera.zoom(1.25),
  d: jump,
  r: resetView,
  f: () => input("follow").click(),
  g: () => input("ghost").click(),
  j: () => input("joints").click(),
  x: () => input("xray").click(),
};

addEventListener("keydown", (event) => {
  const [shortcut, { target }] = [SHORTCUTS[event.key.toLowerCase()], event];
  const isTaken = target === input("tick") || target instanceof HTMLSelectElement;
  if (!shortcut || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  acting(shortcut)(event);
});
button("play").onclick = acting(() => player.toggle());
button("back").onclick = acting(() => player.step(-1));
button("forward").onclick = acting(() => player.step(1));
button("jump").onclick = acting(jump);
input("scrub").oninput = acting(() => player.seek(input("scrub").valueAsNumber));
input("tick").onfocus = acting(() => player.step(0));
input("tick").onchange = acting(() => {
  if (input("tick").value) player.seek(input("tick").valueAsNumber);
  made.tick = NaN;
});
menu.onchange = acting(() => (selected = menu.value || null));
// The panel is made anew for each state, so during play a button is gone before its click ends.
panel.onpointerdown = panel.onclick = acting(({ target }) => {
  if (target instanceof HTMLElement) selected = target.dataset.id ?? selected;
});
plotCanvas.onpointerdown = plotCanvas.onpointermove = (event) => {
  if (event.buttons === 1) acting(() => player.seek(plot.tickAt(event.offsetX)))();
};
byId("layers", HTMLElement).onchange = refresh;
steer(sceneCanvas, camera, { moved: refresh, clicked: acting(selectAt) });
new ResizeObserver(refresh).observe(sceneCanvas);
sceneCanvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
sceneCanvas.addEventListener("webglcontextrestored", acting(() => (renderer = new Renderer(sceneCanvas, film.catalogue.shapes, camera))));

document.title = `${about.replays.map(({ name }) => tame(name)).join(" and ")} · Lockjoint`;
document.body.classList.toggle("pair", takes.length > 1);
about.replays.forEach(({ name, machine }, side) => {
  const role = takes.length > 1 ? ["a  ", "b, the ghost  "][side] : "";
  byId("files", HTMLElement).append(make("div", "", make("b", "ab"[side], role), tame(name), make("span", "dim", machine ? ` ${machine}` : "")));
});
byId("legend", HTMLElement).append(...Plot.legend());
for (const id of ["tick", "scrub"]) Object.assign(input(id), { min: firstTick, max: lastTick });
button("jump").disabled = !canJump;
button("jump").textContent =
  partingTick !== undefined ? `First divergence: tick ${partingTick}${canJump ? "" : ", outside this page"}`
  : about.compared ? "No divergence"
  : "Not compared";
update();
resetView();
refresh();
