// Ties the controls to the playhead, the camera and the selection, and redraws when one of them changes.

/** @import { Moment } from "./take.js" */
import { Absences } from "./absences.js";
import { steer } from "./camera.js";
import { readData } from "./data.js";
import { byId, make, tame } from "./dom.js";
import { Finder } from "./finder.js";
import { bindKeys } from "./keys.js";
import { clamp } from "./math.js";
import { Panel } from "./panel.js";
import { culpritOf, verdictOf } from "./parting.js";
import { compose } from "./picture.js";
import { Player } from "./player.js";
import { Plot } from "./plot.js";
import { Take, speedOf } from "./take.js";
import { Viewport } from "./viewport.js";

/** An object that the camera has found stays in view for about this many ticks. */
const TICKS_IN_VIEW = 3;

const input = (/** @type {string} */ id) => byId(id, HTMLInputElement);
const button = (/** @type {string} */ id) => byId(id, HTMLButtonElement);
const element = (/** @type {string} */ id) => byId(id, HTMLElement);
const [sceneCanvas, plotCanvas] = ["scene", "plot"].map((id) => byId(id, HTMLCanvasElement));
const speed = byId("speed", HTMLSelectElement);
addEventListener("error", ({ message }) => (element("status").textContent = `The page cannot go on: ${message}`));

const { about, film } = readData();
const takes = film.takes.map((stored) => new Take(stored, film.catalogue));
const allTicks = [...new Set(takes.flatMap((take) => take.ticks))].sort((a, b) => a - b);
const [firstTick, lastTick] = [allTicks[0], allTicks[allTicks.length - 1]];
const player = new Player(allTicks, about.tickRate);
const plot = new Plot(plotCanvas, film.gaps, about, allTicks);
const absences = new Absences(about, firstTick, lastTick);
const viewport = new Viewport(sceneCanvas, film.catalogue.shapes, present);
const { camera } = viewport;
const verdict = verdictOf(about, plot.firstApart);
const canJump = verdict.tick !== undefined && verdict.tick >= firstTick && verdict.tick <= lastTick;

/** @type {string | null} */
let selected = null;
/** Each replay's, at the playhead. @type {(Moment | null)[]} */
let moments = [];
/** What the panel was last made for. */
const made = { tick: NaN, selected: /** @type {string | null} */ (null) };
/** Why the playhead is not at the tick that was typed. @type {string[]} */
let excuses = [];
let frameRequest = 0;
let lastFrameMs = 0;

const shownBodies = () => [...((moments[0] ?? moments[1])?.bodies.values() ?? [])];
const bodyOf = (/** @type {string} */ id) => moments[0]?.bodies.get(id) ?? moments[1]?.bodies.get(id);
const selectedBody = () => bodyOf(selected ?? "");

/** Makes a listener that does something and then shows the result. @template {unknown[]} T @param {(...given: T) => unknown} action */
const acting = (action) => (/** @type {T} */ ...given) => {
  action(...given);
  present();
};

const panel = new Panel(element("panel"), about.notes, acting((id) => (selected = id)));

function present() {
  update();
  refresh();
}

function refresh() {
  frameRequest ||= requestAnimationFrame((nowMs) => {
    if (player.isPlaying && lastFrameMs) player.advance(Math.min((nowMs - lastFrameMs) / 1000, 0.5) * Number(speed.value));
    [frameRequest, lastFrameMs] = [0, player.isPlaying ? nowMs : 0];
    update();
    const followed = input("follow").checked && selectedBody();
    if (followed) camera.target = viewport.meshes.bounds(followed).centre;
    viewport.draw(currentPicture());
    plot.draw(player.tick);
    if (player.isPlaying) refresh();
  });
}

/** Brings the states and all text up to the playhead and the selection. */
function update() {
  const { tick } = player;
  button("play").textContent = player.isPlaying ? "Pause" : "Play";
  if (made.tick !== tick) {
    [moments, excuses] = [takes.map((take) => take.seek(tick)), []];
    input("tick").value = input("scrub").value = String(tick);
    element("time").textContent = `${(tick / about.tickRate).toFixed(2)} s`;
  }
  if (made.tick !== tick || made.selected !== selected) panel.show({ about, catalogue: film.catalogue, tick, moments, selected });
  Object.assign(made, { tick, selected });

  const blind = viewport.problem ? [`The world cannot be drawn: ${viewport.problem}.`] : [];
  const status = [...new Set([...blind, ...excuses, ...absences.explain(tick, moments.map(Boolean))])].join("\n");
  // A screen reader says it again whenever it is set.
  if (element("status").textContent !== status) element("status").textContent = status;
}

function currentPicture() {
  const [contacts, joints, ghost, xray] = ["contacts", "joints", "ghost", "xray"].map((id) => input(id).checked);
  const options = { selected, contacts, joints, ghost, xray };
  return compose(moments, options, (body) => clamp(viewport.meshes.bounds(body).radius * 0.6, 0.02, 2));
}

/** Points the camera at the chosen object, if it exists. */
function findSelected() {
  update();
  const body = selectedBody();
  if (body) viewport.find(body, currentPicture(), (speedOf(body) * TICKS_IN_VIEW) / about.tickRate);
}

/** Each under its present name, or else its first. */
function everyObject() {
  const debuts = new Map(takes.toReversed().flatMap((take) => [...take.debuts]));
  return [...debuts.values()].map((debut) => bodyOf(debut.id) ?? debut);
}

/** An object that does not exist now is shown where it first does. @param {string} id */
function chooseByName(id) {
  selected = id;
  if (!selectedBody()) player.seek(Math.min(...takes.map((take) => take.debuts.get(id)?.tick ?? Infinity)));
  findSelected();
  sceneCanvas.focus();
}

function jump() {
  if (!canJump || verdict.tick === undefined) return;
  // The object may differ, or exist, only in the state that follows.
  selected = null;
  for (const tick of [verdict.tick + 1, verdict.tick]) {
    player.seek(tick);
    update();
    selected = culpritOf(about, moments) ?? selected;
    findSelected();
  }
  panel.rewind();
}

function goToTypedTick() {
  const wanted = input("tick").valueAsNumber;
  if (Number.isFinite(wanted)) player.approach(wanted);
  update();
  input("tick").value = String(player.tick);
  excuses = Number.isFinite(wanted) && wanted !== player.tick ? absences.excuse(wanted) : [];
}

/** @param {number} states */
const stepping = (states) => (/** @type {KeyboardEvent} */ { shiftKey }) => player.step(shiftKey ? 10 * states : states);
/** @param {number} x @param {number} y */
const nudging = (x, y) => (/** @type {KeyboardEvent} */ { shiftKey }) => camera.nudge(x, y, shiftKey);

bindKeys(window, {
  " ": () => player.toggle(),
  arrowleft: stepping(-1),
  arrowright: stepping(1),
  home: () => player.seek(firstTick),
  end: () => player.seek(lastTick),
  escape: ({ target }) => (target === input("find") || target === input("tick") ? sceneCanvas.focus() : (selected = null)),
  "/": () => input("find").focus(),
  p: () => element("panel").focus(),
  "+": () => camera.zoom(0.8),
  "=": () => camera.zoom(0.8),
  "-": () => camera.zoom(1.25),
  q: nudging(1, 0),
  e: nudging(-1, 0),
  w: nudging(0, 1),
  s: nudging(0, -1),
  r: () => viewport.reset(shownBodies()),
  d: jump,
  c: () => input("contacts").click(),
  f: () => input("follow").click(),
  g: () => input("ghost").click(),
  j: () => input("joints").click(),
  x: () => input("xray").click(),
}, present);
// The slider's own keys count in ticks, and would stick where the next is not in the page.
bindKeys(input("scrub"), { arrowup: stepping(1), arrowdown: stepping(-1), pageup: stepping(10), pagedown: stepping(-10) }, present);

button("play").onclick = acting(() => player.toggle());
button("back").onclick = acting(() => player.step(-1));
button("forward").onclick = acting(() => player.step(1));
button("jump").onclick = acting(jump);
input("scrub").oninput = acting(() => player.seek(input("scrub").valueAsNumber));
input("scrub").onchange = () => (input("scrub").value = String(player.tick));
input("tick").onfocus = acting(() => player.step(0));
input("tick").onchange = acting(goToTypedTick);
plotCanvas.onpointerdown = plotCanvas.onpointermove = (event) => {
  if (event.buttons === 1) acting(() => player.seek(plot.tickAt(event.offsetX)))();
};
element("layers").onchange = refresh;
steer(sceneCanvas, camera, {
  moved: refresh,
  clicked: acting((x, y) => (selected = viewport.pick(currentPicture(), x, y)?.id ?? null)),
});
new ResizeObserver(refresh).observe(sceneCanvas);
new Finder(input("find"), element("matches"), { objects: everyObject, choose: acting(chooseByName) });

document.title = `${about.replays.map(({ name }) => tame(name)).join(" and ")} · Lockjoint`;
document.body.classList.toggle("pair", takes.length > 1);
about.replays.forEach(({ name, machine }, side) => {
  const role = takes.length > 1 ? ["a  ", "b, the ghost  "][side] : "";
  const origin = make("span", "dim", machine ? ` ${tame(machine)}` : "");
  element("files").append(make("div", "", make("b", "ab"[side], role), tame(name), origin));
});
element("legend").append(...Plot.legend());
element("legend").hidden = plotCanvas.hidden = plot.isEmpty;
element("absences").append(...absences.marks());
for (const id of ["tick", "scrub"]) Object.assign(input(id), { min: firstTick, max: lastTick });
button("jump").disabled = !canJump;
button("jump").textContent = verdict.tick === undefined || canJump ? verdict.text : `${verdict.text}, outside this page`;
update();
viewport.reset(shownBodies());
refresh();
