// Reads the wheels that `wheels.rs` writes.

/** @import { Quat, Vec } from "./data.js" */
/** @import { Body } from "./take.js" */
import { transform } from "./math.js";

export const WHEEL_CHANNELS = 9;
/** A wheel's numbers count in one over this. */
const WHEEL_PARTS = 2 ** 14;
/** A cylinder's axis is its Y, and a wheel's axle is its X. @type {Quat} */
const LAID_ON_SIDE = [0, 0, Math.SQRT1_2, Math.SQRT1_2];

/** The rotation `a` after `b`. @type {(a: Quat, b: Quat) => Quat} */
const composed = ([x, y, z, w], [p, q, r, s]) => [
  w * p + x * s + y * r - z * q, w * q - x * r + y * s + z * p, w * r + x * q - y * p + z * s, w * s - x * p - y * q - z * r,
];

/**
 * Each wheel as a body with its vehicle's id, and a spoke on either face, which shows it turn.
 * @type {(vehicle: Body) => { body: Body, spokes: Vec[][] }[]}
 */
export const wheelsOf = (vehicle) =>
  vehicle.wheels.filter((track) => track.value(0) > 0).map((track) => {
    const [x, y, z, p, q, r, s, radius] = [1, 2, 3, 4, 5, 6, 7, 8].map((channel) => track.value(channel) / WHEEL_PARTS);
    const pose = { position: transform(vehicle, [x, y, z]), rotation: composed(vehicle.rotation, [p, q, r, s]) };
    const definition = { ...vehicle.definition, shape: track.value(0) - 1 };
    return {
      body: { ...vehicle, definition, position: pose.position, rotation: composed(pose.rotation, LAID_ON_SIDE) },
      spokes: [-0.35, 0.35].map((side) => [0, radius].map((out) => transform(pose, [side * radius, out, 0]))),
    };
  });
