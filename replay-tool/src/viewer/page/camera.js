// A camera that orbits a point. Everything is drawn relative to that point, so floats stay precise far from the origin.

/** @import { Vec } from "./data.js" */
import { across, add, clamp, cross, scale } from "./math.js";

/** The tangent of half the field of view. */
const HALF_VIEW = 0.38;
const RADIANS_PER_PIXEL = 0.006;
/** A pointer that moves further than this is dragging and not clicking. */
const CLICK_PIXELS = 4;
/** A key does what a drag of this much would: in pixels to orbit, and in heights of the view to pan. */
const NUDGE = { orbit: 25, pan: 0.06 };

export class Camera {
  /** @type {Vec} */
  target = [0, 0, 0];
  distance = 10;
  yaw = 0.5;
  pitch = 0.6;

  /** A unit vector from the target to the eye. @returns {Vec} */
  get back() {
    const level = Math.cos(this.pitch);
    return [level * Math.sin(this.yaw), Math.sin(this.pitch), level * Math.cos(this.yaw)];
  }

  /** @param {{ centre: Vec, radius: number }} ball */
  frame({ centre, radius }) {
    [this.target, this.distance] = [centre, Math.max(radius, 0.1) / HALF_VIEW];
  }

  /** @param {number} x @param {number} y In pixels. */
  orbit(x, y) {
    this.yaw -= x * RADIANS_PER_PIXEL;
    this.pitch = clamp(this.pitch + y * RADIANS_PER_PIXEL, -1.55, 1.55);
  }

  /** @param {number} x @param {number} y In heights of the view. */
  pan(x, y) {
    const [right, metres] = [across(this.back), 2 * HALF_VIEW * this.distance];
    this.target = add(this.target, add(scale(right, -x * metres), scale(cross(this.back, right), y * metres)));
  }

  /** @param {number} x @param {number} y Each −1, 0 or 1. @param {boolean} pans */
  nudge(x, y, pans) {
    if (pans) this.pan(x * NUDGE.pan, y * NUDGE.pan);
    else this.orbit(x * NUDGE.orbit, y * NUDGE.orbit);
  }

  /** @param {number} factor */
  zoom(factor) {
    this.distance = clamp(this.distance * factor, 0.01, 1e10);
  }

  /** From points relative to the target into clip space, by columns. There is no far plane. @param {number} aspect */
  matrix(aspect) {
    const { back, distance } = this;
    const right = across(back);
    const [up, near, focus] = [cross(back, right), distance / 50, 1 / (HALF_VIEW * Math.min(aspect, 1))];
    const columns = [0, 1, 2].flatMap((n) => [(right[n] * focus) / aspect, up[n] * focus, -back[n], -back[n]]);
    return [...columns, 0, 0, distance - 2 * near, distance];
  }
}

/**
 * Lets a mouse or fingers move the camera.
 * @param {HTMLCanvasElement} canvas
 * @param {Camera} camera
 * @param {{ moved: () => void, clicked: (x: number, y: number) => void }} listener
 */
export function steer(canvas, camera, { moved, clicked }) {
  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  let travel = 0;
  /** @type {(a: PointerEvent, b: PointerEvent) => number} */
  const between = (a, b) => Math.max(Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY), 1);
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    travel = pointers.size || event.button ? Infinity : 0;
    pointers.set(event.pointerId, event);
  };
  canvas.onpointermove = (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    pointers.set(event.pointerId, event);
    const [x, y] = [event.clientX - last.clientX, event.clientY - last.clientY];
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    const height = canvas.clientHeight * pointers.size;
    travel += Math.hypot(x, y);
    if (other) camera.zoom(between(last, other) / between(event, other));
    if (other || event.shiftKey || event.buttons > 1) camera.pan(x / height, y / height);
    else camera.orbit(x, y);
    moved();
  };
  canvas.onpointerup = (event) => {
    if (pointers.delete(event.pointerId) && travel < CLICK_PIXELS) clicked(event.offsetX, event.offsetY);
  };
  canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    event.preventDefault();
    camera.zoom(Math.exp(event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 0.0015 : 0.05)));
    moved();
  };
}
