// Vectors and quaternions, in doubles.

/** @import { Pose, Quat, Vec } from "./data.js" */

/** @type {Pose} */
export const ORIGIN = { position: [0, 0, 0], rotation: [0, 0, 0, 1] };

/** @type {(a: Vec, b: Vec) => Vec} */
export const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
/** @type {(a: Vec, b: Vec) => Vec} */
export const sub = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
/** @type {(a: Vec, by: number) => Vec} */
export const scale = (a, by) => [a[0] * by, a[1] * by, a[2] * by];
/** @type {(a: Vec, b: Vec) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Vec, b: Vec) => Vec} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(a: Vec) => number} */
export const norm = (a) => Math.sqrt(dot(a, a));
/** @type {(a: Vec) => Vec | null} */
export const unit = (a) => (norm(a) > 1e-10 ? scale(a, 1 / norm(a)) : null);
/** A unit vector at right angles to `a`. @type {(a: Vec) => Vec} */
export const across = (a) => unit(cross([0, 1, 0], a)) ?? [1, 0, 0];
/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @type {(q: Quat, v: Vec) => Vec} */
export function rotate([x, y, z, w], v) {
  const twice = scale(cross([x, y, z], v), 2);
  return add(add(v, scale(twice, w)), cross([x, y, z], twice));
}

/** @type {(pose: Pose, point: Vec) => Vec} */
export const transform = (pose, point) => add(pose.position, rotate(pose.rotation, point));

/** The ball around the box around some points. @param {Iterable<Vec>} points */
export function enclose(points) {
  const [least, most] = /** @type {Vec[]} */ ([Infinity, -Infinity].map((far) => [far, far, far]));
  for (const point of points) {
    for (let axis = 0; axis < 3; axis++) {
      least[axis] = Math.min(least[axis], point[axis]);
      most[axis] = Math.max(most[axis], point[axis]);
    }
  }
  if (least[0] > most[0]) return { centre: ORIGIN.position, radius: 0 };
  return { centre: scale(add(least, most), 0.5), radius: norm(sub(most, least)) / 2 };
}

/** How many of some rising numbers are at most `value`. @type {(rising: number[], value: number) => number} */
export function countUpTo(rising, value) {
  let [low, high] = [0, rising.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rising[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}
