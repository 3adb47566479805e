// The panel's section on the chosen object's own properties.

/** @import { Catalogue } from "./data.js" */
/** @import { Section } from "./section.js" */
/** @import { Sheet } from "./table.js" */
/** @import { Body } from "./take.js" */
import { parseExactly } from "./data.js";
import { make, tame } from "./dom.js";
import { compareSheets, tableOf } from "./table.js";
import { CHANNEL, STATUS, label } from "./take.js";

/** @type {[string, number, string][]} */
const VECTORS = [
  ["position", CHANNEL.position, "xyz"],
  ["rotation", CHANNEL.rotation, "xyzw"],
  ["velocity", CHANNEL.velocity, "xyz"],
  ["angular_velocity", CHANNEL.spin, "xyz"],
];

/** @type {Section} */
export function propertiesSection({ about, catalogue, tick, moments, selected }) {
  if (selected === null) return null;
  const bodies = moments.flatMap((moment) => (moment ? [moment.bodies.get(selected)] : []));
  const named = bodies.find((body) => body);
  if (!named) return { title: `id ${selected}`, content: () => [make("p", "", "It does not exist at this tick.")] };
  return {
    title: `${tame(label(named))} in state ${tick}`,
    content: () => [tableOf(about, compareSheets(bodies.map((body) => sheetOf(body, catalogue))))],
  };
}

/** @param {Body | undefined} body @param {Catalogue} catalogue */
function sheetOf(body, catalogue) {
  /** @type {Sheet} */
  const sheet = new Map();
  if (!body) return sheet.set("kind", "does not exist");
  const { definition, track } = body;
  /** @type {(path: string, value: unknown) => void} */
  const spell = (path, value) => {
    if (Array.isArray(value)) sheet.set(path, value.join(", "));
    else if (value instanceof Object) Object.entries(value).forEach(([key, inner]) => spell(`${path}.${key}`, inner));
    else sheet.set(path, String(value));
  };
  const status = track.value(CHANNEL.status);
  const isPosed = status === STATUS.onlyPose;
  sheet.set("kind", status === STATUS.asleep ? `${definition.kind}, asleep` : definition.kind);
  if (isPosed) sheet.set("pose", "from the track, to 1 cm");
  for (const [name, first, axes] of isPosed ? VECTORS.slice(0, 2) : VECTORS) {
    [...axes].forEach((axis, at) => sheet.set(`${name}.${axis}`, track.exactly(first + at)));
  }
  const [path, json] = definition.joints[0] ?? [];
  const hasPosition = path === "joint" && !/"(ball|weld)"/.test(json);
  if (hasPosition && !isPosed) sheet.set("joint_position", track.exactly(CHANNEL.joint));
  if (definition.name !== null) sheet.set("name", definition.name);
  for (const [key, value] of Object.entries(catalogue.shapes[definition.shape])) {
    spell(`shape.${key}`, Array.isArray(value) && key !== "size" ? value.length : value);
  }
  definition.rows.forEach(([key, value]) => sheet.set(key, value));
  definition.joints.forEach(([path, json]) => spell(path, parseExactly(json)));
  return sheet;
}
