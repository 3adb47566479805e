// The keyboard, a stick that appears under a finger, and three buttons.

import { element } from "./dom.js";

/** @typedef {{ x: number, z: number, jump: boolean, grab: boolean, shove: boolean }} Controls */

/** By place on the keyboard, whatever its layout. */
const KEYS = {
  left: ["KeyA", "ArrowLeft"],
  right: ["KeyD", "ArrowRight"],
  up: ["KeyW", "ArrowUp"],
  down: ["KeyS", "ArrowDown"],
  jump: ["Space"],
  grab: ["KeyE", "KeyG"],
  shove: ["KeyF"],
};
/** A drag of this length is full speed. */
const STICK_PIXELS = 48;

/**
 * @param {number} x
 * @param {number} z
 */
function withinCircle(x, z) {
  const length = Math.max(1, Math.hypot(x, z));
  return { x: x / length, z: z / length };
}

/** @param {(controls: Controls) => void} onChange */
export function watchControls(onChange) {
  const [world, ring, knob] = ["world", "stick", "knob"].map((id) => element(id, HTMLElement));
  const buttons = ["jump", "grab", "shove"].map((id) => element(id, HTMLElement));
  /** @type {Set<string>} */
  const keys = new Set();
  /** @type {Map<number, string>} The button under each pointer. */
  const presses = new Map();
  /** @type {{ pointer: number, left: number, top: number, x: number, z: number } | undefined} */
  let stick;

  /** @param {keyof typeof KEYS} action */
  const isHeld = (action) => KEYS[action].some((code) => keys.has(code)) || [...presses.values()].includes(action);
  const isSeated = () => ["waiting", "playing", "reconnecting"].includes(document.body.dataset.state ?? "");

  function report() {
    ring.hidden = !stick;
    if (stick) {
      Object.assign(ring.style, { left: `${stick.left}px`, top: `${stick.top}px` });
      knob.style.translate = `${stick.x * STICK_PIXELS}px ${stick.z * STICK_PIXELS}px`;
    }
    for (const button of buttons) button.classList.toggle("held", [...presses.values()].includes(button.id));
    const { x, z } = stick ?? withinCircle(+isHeld("right") - +isHeld("left"), +isHeld("down") - +isHeld("up"));
    onChange({ x, z, jump: isHeld("jump"), grab: isHeld("grab"), shove: isHeld("shove") });
  }

  // A page that has lost the focus is not told when a key comes up.
  function releaseAll() {
    keys.clear();
    presses.clear();
    stick = undefined;
    report();
  }
  addEventListener("blur", releaseAll);
  document.addEventListener("visibilitychange", releaseAll);

  addEventListener("keydown", (event) => {
    const isOurs = Object.values(KEYS).flat().includes(event.code) && !(event.ctrlKey || event.metaKey || event.altKey);
    const pressesLeave = event.code === "Space" && event.target === element("leave", HTMLElement);
    if (!isOurs || !isSeated() || pressesLeave) return;
    event.preventDefault();
    keys.add(event.code);
    report();
  });
  addEventListener("keyup", (event) => keys.delete(event.code) && report());

  document.body.classList.toggle("touch", matchMedia("(pointer: coarse)").matches);
  addEventListener("pointerdown", ({ target, pointerType, pointerId, clientX, clientY }) => {
    if (pointerType === "touch") document.body.classList.add("touch");
    const button = buttons.find((button) => button === target);
    if (button) presses.set(pointerId, button.id);
    if (target === world && isSeated()) stick ??= { pointer: pointerId, left: clientX, top: clientY, x: 0, z: 0 };
    report();
  });
  addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
    if (stick?.pointer !== pointerId) return;
    Object.assign(stick, withinCircle((clientX - stick.left) / STICK_PIXELS, (clientY - stick.top) / STICK_PIXELS));
    report();
  });
  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    addEventListener(type, ({ pointerId }) => {
      presses.delete(pointerId);
      if (stick?.pointer === pointerId) stick = undefined;
      report();
    });
  }
  // A long press would open a menu.
  for (const each of [world, ...buttons]) each.addEventListener("contextmenu", (event) => event.preventDefault());
}
