// Where the lines of a joint lie. They need no browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawJoints } from "../../src/viewer/page/joints.js";

const body = (position, joints, rotation = [0, 0, 0, 1]) => {
  const texts = Object.entries(joints).map(([path, joint]) => [path, JSON.stringify(joint)]);
  return { position, rotation, definition: { joints: texts } };
};
const [sin, cos] = [Math.sin, Math.cos].map((of) => (degrees) => of((degrees * Math.PI) / 180));

/** Tells whether the joints of `own`, whose partner has the id 2, have a corner of some kind at a point. */
function drawn(own, partner) {
  const corners = [];
  drawJoints(own, new Map([["2", partner]]), 0.5, (kind, ...points) => corners.push(...points.map((point) => [kind, point])));
  return (kind, at) => corners.some(([its, point]) => its === kind && point.every((part, axis) => Math.abs(part - at[axis]) < 1e-9));
}

test("a six_dof shows the limits of each axis that it leaves free", () => {
  const has = drawn(body([0, 0, 0], { joint: { type: "six_dof", axes: { z: { min: -2, max: 3 }, rz: { min: 30 } } } }));
  assert(has("limit", [0, 0, -2]) && has("limit", [0, 0, 3]) && !has("limit", [3, 0, 0]));
  assert(has("limit", [cos(30) / 2, sin(30) / 2, 0]) && has("limit", [-0.5, 0, 0]) && !has("limit", [0.5, 0, 0]));
});

test("a steered wheel's pointer shows its steering, however far it has rolled", () => {
  for (const roll of [0, 70, 160]) {
    const rotation = [cos(10) * sin(roll / 2), sin(10) * cos(roll / 2), -sin(10) * sin(roll / 2), cos(10) * cos(roll / 2)];
    const has = drawn(body([0, 0, 0], { joint: { type: "six_dof", axes: { rx: {}, ry: { min: -40, max: 40 } } } }, rotation));
    assert(has("joint", [0.575 * sin(20), 0, 0.575 * cos(20)]) && has("limit", [sin(40) / 2, 0, cos(40) / 2]), `${roll}°`);
  }
});

test("two gears have pitch circles that touch, and a pinion has the one that its rack rolls on", () => {
  const hinge = { type: "hinge", axis: [0, 0, 1] };
  const wheel = body([4, 0, 0], { joint: hinge });
  const meshed = drawn(body([0, 0, 0], { joint: hinge, "joints.mesh": { type: "gear", to: 2, ratio: -3 } }), wheel);
  assert(meshed("joint", [0, 1, 0]) && meshed("joint", [4, 3, 0]) && !meshed("joint", [0, 3, 0]));
  const rack = body([0, 0, 0], { joint: { type: "slider" }, "joints.mesh": { type: "gear", to: 2, ratio: (2 * Math.PI) / 180 } });
  assert(drawn(rack, wheel)("joint", [4, 2, 0]));
});
