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
 * @property {number} [ratio]
 * @property {Record<string, Limits>} [axes]
 *
 * @typedef {{ min?: number, max?: number }} Limits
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
    if (joint.type === "gear") {
      drawGear(joint, body, state, size, pen);
      continue;
    }
    const [near, far] = ends(joint, body, state, size);
    pen("joint", body.position, near.at);
    drawJoint(joint, near, far, pen);
  }
}

/** The end on the object, and the one on its partner. @type {(joint: Joint, body: Body, state: State, size: number) => Frame[]} */
function ends(joint, body, state, size) {
  const anchor = joint.anchor ?? ORIGIN.position;
  const isSixDof = joint.type === "six_dof";
  /** @type {Vec} */
  const x = isSixDof ? [1, 0, 0] : (unit(joint.axis ?? ORIGIN.position) ?? [0, 1, 0]);
  // Pointing the zero at the object makes a gate swing through the fan that is drawn for it.
  /** @type {Vec} */
  const y = isSixDof ? [0, 1, 0] : (unit(sub(scale(x, dot(x, anchor)), anchor)) ?? across(x));
  const own = { at: anchor, x: scale(x, size), y: scale(y, size), z: scale(cross(x, y), size) };
  const atZero = carried(joint.zero ?? ORIGIN, own);
  return [carried(body, own), carried(state.get(joint.to ?? "") ?? ORIGIN, { ...atZero, at: joint.to_anchor ?? atZero.at })];
}

/** @type {(pose: Pose, frame: Frame) => Frame} */
function carried(pose, frame) {
  const [x, y, z] = [frame.x, frame.y, frame.z].map((arm) => rotate(pose.rotation, arm));
  return { at: transform(pose, frame.at), x, y, z };
}

/** @type {(joint: Joint, near: Frame, far: Frame, pen: Pen) => void} */
function drawJoint(joint, near, far, pen) {
  for (const end of [near, far]) mark(pen, "joint", end.at, [end.x, end.y, end.z], 0.12);
  pen("joint", ...(joint.type === "spring" ? coil(far.at, near.at, norm(far.x) / 5) : [far.at, near.at]));
  switch (joint.type) {
    case "hinge":
      return drawHinge(joint, near, far, pen);
    case "slider":
      return drawSlider(joint, far, pen);
    case "six_dof":
      return drawSixDof(joint.axes ?? {}, near, far, pen);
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
      return mark(pen, "limit", taut, [far.x, far.y, far.z], 0.2);
    }
  }
}

/** @type {(limits: Limits, near: { at: Vec, y: Vec }, far: Frame, pen: Pen) => void} */
function drawHinge(limits, near, far, pen) {
  mark(pen, "joint", far.at, [far.x], 0.7);
  pen("joint", near.at, add(near.at, scale(near.y, 1.15)));
  fan(limits, far, 1, pen);
}

/** @type {(limits: Limits, far: Frame, pen: Pen) => void} */
function drawSlider({ min, max }, far, pen) {
  const along = (metres = 0) => add(far.at, scale(far.x, metres / norm(far.x)));
  mark(pen, "joint", far.at, [far.x], 0.7);
  pen("limit", along(min), along(max));
  for (const limit of [min, max]) if (limit !== undefined) mark(pen, "limit", along(limit), [far.y, far.z], 0.4);
}

/**
 * A slider or a hinge for each axis that is not locked. The hinges are a gimbal: `ry` is fixed to the partner, `rz` to the
 * object, and `rx` lies across both.
 * @type {(axes: Record<string, Limits>, near: Frame, far: Frame, pen: Pen) => void}
 */
function drawSixDof(axes, near, far, pen) {
  const [arms, size, { at }] = [[far.x, far.y, far.z], norm(far.x), near];
  ["x", "y", "z"].forEach((name, first) => {
    const [x, y, z] = [0, 1, 2].map((next) => arms[(first + next) % 3]);
    if (axes[name]) drawSlider(axes[name], { at: far.at, x, y, z }, pen);
  });
  /** @type {(a: Vec, b: Vec) => Vec} */
  const normal = (a, b) => scale(unit(cross(a, b)) ?? across(a), size);
  // A locked outer angle gives the middle axis outright, even where `rx` has passed 90°.
  const middle = !axes.rz ? near.x : !axes.ry ? far.x : normal(far.y, near.z);
  /** Each with its axis, its zero and its pointer. @type {[Limits | undefined, Vec, Vec, Vec][]} */
  const hinges = [
    [axes.ry, far.y, far.z, normal(middle, far.y)],
    [axes.rx, middle, far.y, normal(near.z, middle)],
    [axes.rz, near.z, middle, near.x],
  ];
  for (const [given, x, y, pointer] of hinges) {
    if (!given) continue;
    const limits = (given.min ?? given.max) === undefined ? given : { min: -180, max: 180, ...given };
    drawHinge(limits, { at, y: pointer }, { at, x, y, z: normal(x, y) }, pen);
  }
}

/**
 * A line between the two joints that it couples, and a pitch circle about each that is a hinge.
 * @type {(gear: Joint, body: Body, state: State, size: number, pen: Pen) => void}
 */
function drawGear({ to, ratio = 1 }, body, state, size, pen) {
  const sides = [body, state.get(to ?? "")].flatMap((side) => {
    const joint = side?.definition.joints[0]?.[0] === "joint" ? jointsOf(side.definition)[0] : null;
    if (!side || !joint || !["hinge", "slider"].includes(joint.type)) return [];
    return [{ turns: joint.type === "hinge", frame: ends(joint, side, state, size)[0] }];
  });
  // Without both, it does nothing.
  if (sides.length < 2) return;
  const [[own, other], gain] = [sides, Math.abs(ratio)];
  pen("joint", own.frame.at, other.frame.at);
  // Circles that roll on each other have radii in the inverse ratio of their speeds. A rack moves by the radius in a radian.
  const apart = norm(cross(sub(other.frame.at, own.frame.at), own.frame.x)) / size;
  const sum = apart > size / 100 ? apart : 2 * size;
  const radii = own.turns && other.turns ? [sum / (1 + gain), (sum * gain) / (1 + gain)] : [1 / (gain * DEGREE), gain / DEGREE];
  sides.forEach(({ turns, frame }, side) => turns && pen("joint", frame.at, ...arc(frame, radii[side] / size, 0, 360)));
}

/** A line through `at` along each arm. @type {(pen: Pen, kind: "joint" | "limit", at: Vec, arms: Vec[], part: number) => void} */
function mark(pen, kind, at, arms, part) {
  arms.forEach((arm) => pen(kind, add(at, scale(arm, part)), add(at, scale(arm, -part))));
}

/**
 * A spoke at each limit, and the arc between them. With one limit, a quarter turn on its free side.
 * @type {(limits: Limits, frame: Frame, radius: number, pen: Pen) => void}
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
