// Joints and their limits as lines. They follow from a joint's options and two poses, so no tick has to store them.

/** @import { Definition, Pose, Vec } from "./data.js" */
/** @import { Body, State } from "./take.js" */
import { parseExactly } from "./data.js";
import { ORIGIN, across, add, cross, dot, norm, rotate, scale, sub, transform, unit } from "./math.js";

const DEGREE = Math.PI / 180;
const ARC_STEP_DEGREES = 10;
const COILS = 8;

/**
 * @typedef {object} Joint As in a scene file.
 * @property {string} type
 * @property {string} [to]
 * @property {Vec} [anchor]
 * @property {Vec} [axis]
 * @property {Vec} [to_anchor]
 * @property {number} [min]
 * @property {number} [max]
 * @property {number} [swing]
 * @property {number} [length]
 * @property {Pose} [zero]
 *
 * @typedef {(kind: "joint" | "limit", ...points: Vec[]) => void} Pen Draws a line through the points.
 * @typedef {{ at: Vec, x: Vec, y: Vec, z: Vec }} Frame One end of a joint, with its axis along x and its zero along y.
 */

/** @type {WeakMap<Definition, Joint[]>} */
const parsedJoints = new WeakMap();

/** @param {Definition} definition */
export function jointsOf(definition) {
  const joints =
    parsedJoints.get(definition) ??
    definition.joints.map(([, json]) => ({ ...JSON.parse(json), to: parseExactly(json).to }));
  parsedJoints.set(definition, joints);
  return joints;
}

/** @param {Body} body @param {State} state @param {number} size The radius of limits. @param {Pen} pen */
export function drawJoints(body, state, size, pen) {
  for (const joint of jointsOf(body.definition)) {
    const [partner, zero] = [state.get(joint.to ?? ""), joint.zero ?? ORIGIN];
    const anchor = joint.anchor ?? ORIGIN.position;
    /** @type {Vec} */
    const x = unit(joint.axis ?? ORIGIN.position) ?? [0, 1, 0];
    // Pointing the zero at the object makes a gate swing through the fan that is drawn for it.
    const y = unit(sub(scale(x, dot(x, anchor)), anchor)) ?? across(x);
    const own = { at: anchor, x: scale(x, size), y: scale(y, size), z: scale(cross(x, y), size) };
    const [near, atZero] = [carried(body, own), carried(zero, own)];
    const far = carried(partner ?? ORIGIN, { ...atZero, at: joint.to_anchor ?? atZero.at });
    pen("joint", body.position, near.at);
    drawJoint(joint, near, far, pen);
  }
}

/** @type {(pose: Pose, frame: Frame) => Frame} */
function carried(pose, frame) {
  const [x, y, z] = [frame.x, frame.y, frame.z].map((arm) => rotate(pose.rotation, arm));
  return { at: transform(pose, frame.at), x, y, z };
}

/** @type {(joint: Joint, near: Frame, far: Frame, pen: Pen) => void} */
function drawJoint(joint, near, far, pen) {
  /** @type {(kind: "joint" | "limit", at: Vec, arms: Vec[], part: number) => void} */
  const mark = (kind, at, arms, part) =>
    arms.forEach((arm) => pen(kind, add(at, scale(arm, part)), add(at, scale(arm, -part))));
  for (const end of [near, far]) mark("joint", end.at, [end.x, end.y, end.z], 0.12);
  pen("joint", ...(joint.type === "spring" ? coil(far.at, near.at, norm(far.x) / 5) : [far.at, near.at]));
  switch (joint.type) {
    case "hinge":
      mark("joint", far.at, [far.x], 0.7);
      pen("joint", near.at, add(near.at, scale(near.y, 1.15)));
      return fan(joint, far, 1, pen);
    case "slider": {
      const along = (metres = 0) => add(far.at, scale(far.x, metres / norm(far.x)));
      mark("joint", far.at, [far.x], 0.7);
      pen("limit", along(joint.min), along(joint.max));
      for (const limit of [joint.min, joint.max]) {
        if (limit !== undefined) mark("limit", along(limit), [far.y, far.z], 0.4);
      }
      return;
    }
    case "ball":
      if (joint.swing !== undefined) {
        const [depth, radius] = [Math.cos, Math.sin].map((of) => of((joint.swing ?? 0) * DEGREE));
        const rim = arc({ ...far, at: add(far.at, scale(far.x, depth)) }, radius, 0, 360);
        pen("limit", ...rim);
        rim.forEach((point, at) => at % 9 === 0 && pen("limit", far.at, point));
        pen("joint", near.at, add(near.at, scale(near.x, 1.15)));
      }
      if ((joint.min ?? joint.max) !== undefined) pen("joint", near.at, add(near.at, scale(near.y, 0.6)));
      return fan(joint, far, 0.5, pen);
    case "rope": {
      const taut = add(far.at, scale(unit(sub(near.at, far.at)) ?? [0, -1, 0], joint.length ?? 1));
      pen("limit", near.at, taut);
      return mark("limit", taut, [far.x, far.y, far.z], 0.2);
    }
  }
}

/**
 * A spoke at each limit, and the arc between them. With one limit, a quarter turn on its free side.
 * @type {(joint: Joint, frame: Frame, radius: number, pen: Pen) => void}
 */
function fan({ min, max }, frame, radius, pen) {
  if (min === undefined && max === undefined) return;
  const start = min ?? (max ?? 0) - 90;
  pen("limit", ...arc(frame, radius, start, Math.min((max ?? start + 90) - start, 360)));
  for (const limit of [min, max]) if (limit !== undefined) pen("limit", frame.at, arc(frame, radius, limit, 0)[0]);
}

/** Counter-clockwise from the tip of the axis, in degrees. @type {(frame: Frame, radius: number, start: number, span: number) => Vec[]} */
function arc({ at, y, z }, radius, start, span) {
  const steps = Math.max(Math.ceil(span / ARC_STEP_DEGREES), 1);
  return Array.from({ length: steps + 1 }, (_, step) => {
    const angle = (start + (span * step) / steps) * DEGREE;
    return add(at, add(scale(y, radius * Math.cos(angle)), scale(z, radius * Math.sin(angle))));
  });
}

/** @type {(from: Vec, to: Vec, radius: number) => Vec[]} */
function coil(from, to, radius) {
  const x = sub(to, from);
  const y = across(x);
  const turns = arc({ at: from, x, y, z: unit(cross(x, y)) ?? [0, 0, 1] }, radius, 0, 360 * COILS);
  const sparse = turns.filter((_, at) => at % 4 === 0);
  return [from, ...sparse.map((point, at) => add(point, scale(x, 0.1 + (0.8 * at) / (sparse.length - 1)))), to];
}
