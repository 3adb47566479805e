// Triangles for the eight shapes.

/** @import { Shape, Vec } from "./data.js" */
/** @import { Body } from "./take.js" */
import { ORIGIN, add, enclose, rotate, sub, transform } from "./math.js";

const SIDES = 32;
/** In a quarter circle. */
const RINGS = 8;
/** Corner `n` of a box is on the positive side of each axis whose bit is set in `n`. */
const BOX_FACES = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/**
 * @typedef {object} Mesh
 * @property {Float32Array} vertices Each a point, counted from `centre`, and a normal, which is zero on a flat face.
 * @property {Uint32Array} indices
 * @property {Vec} centre A level's own vertices can be too far from its origin for a float.
 * @property {number} radius
 * @property {boolean} isOpen Whether it is a surface, whose back can be seen.
 *
 * @typedef {{ points: Vec[], normals?: Vec[], faces: number[][] }} Surface
 */

/** Each shape's mesh, made when it is first needed. */
export class Meshes {
  #shapes;
  /** @type {Mesh[]} */
  #made = [];

  /** @param {Shape[]} shapes */
  constructor(shapes) {
    this.#shapes = shapes;
  }

  /** @param {number} shape */
  get(shape) {
    return (this.#made[shape] ??= meshOf(this.#shapes[shape]));
  }

  /** The ball around an object. @param {Body} body */
  bounds(body) {
    const { centre, radius } = this.get(body.definition.shape);
    return { centre: add(body.position, rotate(body.rotation, centre)), radius };
  }
}

/** @param {Shape} shape @returns {Mesh} */
function meshOf(shape) {
  const parts = shape.type === "compound" ? shape.parts : [{ ...ORIGIN, shape }];
  const [points, normals] = /** @type {Vec[][]} */ ([[], []]);
  /** @type {number[]} */
  const indices = [];
  for (const part of parts) {
    const [surface, first] = [surfaceOf(part.shape), points.length];
    surface.points.forEach((point, at) => {
      points.push(transform(part, point));
      normals.push(surface.normals ? rotate(part.rotation, surface.normals[at]) : ORIGIN.position);
    });
    for (const face of surface.faces) {
      for (let at = 2; at < face.length; at++) indices.push(first + face[0], first + face[at - 1], first + face[at]);
    }
  }
  const [bounds, vertices] = [enclose(points), new Float32Array(6 * points.length)];
  points.forEach((point, at) => vertices.set([...sub(point, bounds.centre), ...normals[at]], 6 * at));
  const isOpen = shape.type === "mesh" || shape.type === "heightfield";
  return { vertices, indices: Uint32Array.from(indices), isOpen, ...bounds };
}

/** @param {Shape} shape @returns {Surface} */
function surfaceOf(shape) {
  switch (shape.type) {
    case "box": {
      const corner = (/** @type {number} */ n) => shape.size.map((side, axis) => side * (((n >> axis) & 1) - 0.5));
      return { points: /** @type {Vec[]} */ ([0, 1, 2, 3, 4, 5, 6, 7].map(corner)), faces: BOX_FACES };
    }
    case "sphere":
      return lathe(capsuleProfile(shape.radius, 0));
    case "capsule":
      return lathe(capsuleProfile(shape.radius, Math.max(shape.height / 2 - shape.radius, 0)));
    case "cylinder": {
      const [r, y] = [shape.radius, shape.height / 2];
      return lathe([[0, -y, 0, -1], [r, -y, 0, -1], [r, -y, 1, 0], [r, y, 1, 0], [r, y, 0, 1], [0, y, 0, 1]]);
    }
    case "hull":
      return { points: shape.vertices, faces: shape.polygons };
    case "mesh":
      return { points: shape.vertices, faces: shape.triangles };
    case "heightfield":
      return terrain(shape.heights, shape.size, shape.material_of);
    default:
      return { points: [], faces: [] };
  }
}

/** @param {number} radius @param {number} halfSpine */
const capsuleProfile = (radius, halfSpine) =>
  [-1, 1].flatMap((end) =>
    Array.from({ length: RINGS + 1 }, (_, ring) => {
      const latitude = ((ring / RINGS + (end - 1) / 2) * Math.PI) / 2;
      const [out, up] = [Math.cos(latitude), Math.sin(latitude)];
      return [radius * out, radius * up + end * halfSpine, out, up];
    }),
  );

/** Turns about Y a profile that runs upward: each a radius, a height, and the normal's two. @param {number[][]} profile */
function lathe(profile) {
  const [points, normals] = /** @type {Vec[][]} */ ([[], []]);
  for (const [radius, height, out, up] of profile) {
    for (let side = 0; side <= SIDES; side++) {
      const [x, z] = [Math.cos, Math.sin].map((of) => of((2 * Math.PI * side) / SIDES));
      points.push([radius * x, height, radius * z]);
      normals.push([out * x, up, out * z]);
    }
  }
  return { points, normals, faces: gridFaces(profile.length, SIDES + 1) };
}

/** @param {number[][]} heights @param {[number, number]} size @param {(number | null)[]} [materials] */
function terrain(heights, [width, depth], materials) {
  const [rows, columns] = [heights.length, heights[0].length];
  /** @type {(height: number, column: number, row: number) => Vec} */
  const point = (height, column, row) => [width * (column / (columns - 1) - 0.5), height, depth * (row / (rows - 1) - 0.5)];
  const points = heights.flatMap((line, row) => line.map((height, column) => point(height, column, row)));
  const faces = gridFaces(rows, columns);
  return { points, faces: faces.filter((_, at) => materials?.[at] !== null) };
}

/** Each cell is split along the same diagonal as in the simulation. @param {number} rows @param {number} columns */
const gridFaces = (rows, columns) =>
  Array.from({ length: (rows - 1) * (columns - 1) }, (_, cell) => {
    const at = cell + Math.floor(cell / (columns - 1));
    return [at + 1, at, at + columns, at + columns + 1];
  });
