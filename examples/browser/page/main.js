// Joins the room that the URL's fragment or the text box names, and runs its frames.

import { watchControls } from "./controls.js";
import { element } from "./dom.js";
import { runFrames } from "./frames.js";
import init, { Session } from "./playground.js";
import { showFigures, showState } from "./status.js";
import { drawWorld } from "./view.js";

const ENDINGS = ["finished", "refused", "lost"];
/** Figures that changed every frame could not be read. */
const FIGURES_MILLISECONDS = 100;

const canvas = element("world", HTMLCanvasElement);
const inviteBox = element("invite", HTMLInputElement);

/** @type {{ session: Session, stopFrames: () => void } | undefined} */
let visit;
let figuresShownAt = 0;

/** @param {unknown} error */
const messageOf = (error) => (error instanceof Error ? error.message : String(error));

function endVisit() {
  visit?.stopFrames();
  visit?.session.leave();
  visit = undefined;
}

function leave() {
  endVisit();
  showState("idle");
  showFigures();
  drawWorld(canvas, new Float32Array());
}

/** @param {Session} session */
function update(session) {
  const now = performance.now();
  session.update(now);
  const state = session.state();
  if (state !== document.body.dataset.state || now - figuresShownAt > FIGURES_MILLISECONDS) {
    figuresShownAt = now;
    showFigures(session);
  }
  showState(state, state === "finished" ? `tick ${session.tick()}, hash ${session.hash()}` : session.reason());
  if (ENDINGS.includes(state)) {
    drawWorld(canvas, session.lines());
    endVisit();
  }
}

function join() {
  leave();
  try {
    // A whole link may have been pasted.
    const session = new Session(inviteBox.value.slice(inviteBox.value.lastIndexOf("#") + 1));
    const draw = () => visit && drawWorld(canvas, session.lines());
    visit = { session, stopFrames: runFrames(() => update(session), draw) };
    showState("connecting");
  } catch (error) {
    showState("refused", messageOf(error));
  }
}

// A browser never sends the fragment to the web server, so the room's secret stays out of its logs.
function followFragment() {
  inviteBox.value = location.hash.slice(1);
  if (inviteBox.value) join();
  else leave();
}

function start() {
  watchControls(({ x, z, jump, grab, shove }) => visit?.session.steer(x, z, jump, grab, shove));
  element("join", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    join();
  });
  element("leave", HTMLButtonElement).addEventListener("click", leave);
  addEventListener("pagehide", leave);
  addEventListener("hashchange", followFragment);
  followFragment();
}

// WebAssembly that has panicked cannot be called again, even to leave.
addEventListener("error", ({ message }) => {
  visit?.stopFrames();
  visit = undefined;
  showState("broken", message);
});

init().then(start, (error) => showState("broken", messageOf(error)));
