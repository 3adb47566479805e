// The side panel: an object's properties in each replay, or else an overview.

/** @import { About, Catalogue, Divergence } from "./data.js" */
/** @import { Body, State } from "./take.js" */
import { parseExactly } from "./data.js";
import { make, tame } from "./dom.js";
import { apart, decimal } from "./exact.js";
import { norm, sub } from "./math.js";
import { CHANNEL, STATUS, differ, label } from "./take.js";

/** The most objects that are listed as differing. */
const LISTED = 12;
/** @type {[string, number, string][]} */
const VECTORS = [
  ["position", CHANNEL.position, "xyz"],
  ["rotation", CHANNEL.rotation, "xyzw"],
  ["velocity", CHANNEL.velocity, "xyz"],
  ["angular_velocity", CHANNEL.spin, "xyz"],
];
const KEYS = [
  ["drag", "orbit"], ["Shift or right drag", "pan"], ["wheel, + −", "zoom"], ["click", "select"], ["Space", "play"],
  ["← →", "step; Shift for 10"], ["Home End", "first, last"], ["D", "first divergence"], ["F", "follow"],
  ["J G X", "joints, ghost, see through"], ["R", "reset the view"], ["Esc", "deselect"],
];

/**
 * @typedef {object} Subject
 * @property {About} about
 * @property {Catalogue} catalogue
 * @property {number} tick
 * @property {(State | null)[]} states
 * @property {string | null} selected
 */

/** A button that selects an object carries its id as `data-id`. @param {Subject} subject */
export function panelOf({ about, catalogue, tick, states, selected }) {
  const parting = about.divergence?.tick === tick ? [partingCard(about.divergence)] : [];
  if (selected === null) return [...parting, ...differing(states), ...overview(about)];
  const bodies = states.flatMap((state) => (state ? [state.get(selected)] : []));
  const named = bodies.find((body) => body);
  if (!named) return [...parting, make("p", "", `Object ${selected} does not exist at this tick.`)];
  const sheets = bodies.map((body) => sheetOf(body, catalogue));
  const rows = [...new Set(sheets.flatMap((sheet) => [...sheet.keys()]))].map((key) => {
    const [a, b] = sheets.map((sheet) => sheet.get(key));
    const bits = typeof a === "bigint" && typeof b === "bigint" ? Math.abs(Number(a - b)) : 0;
    const [first, second] = [a, b].map((value) => (typeof value === "bigint" ? decimal(value) : value));
    return sheets.length > 1 && a !== b ? pairRow(key, first, second, bits) : plainRow([key, first ?? ""]);
  });
  const table = Object.assign(make("table", "", ...rows), { id: "properties" });
  return [...parting, make("h2", "", `${tame(label(named))} in state ${tick}`), table];
}

/** Each property's text, or a number's bits. @param {Body | undefined} body @param {Catalogue} catalogue */
function sheetOf(body, catalogue) {
  /** @type {Map<string, string | bigint>} */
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

/** @param {string[]} row */
function plainRow([key, value]) {
  const cell = Object.assign(make("td", "", tame(value)), { colSpan: 2 });
  return make("tr", "", make("th", "", tame(key)), cell);
}

/** @param {string} key @param {string | null | undefined} a @param {string | null | undefined} b @param {number} bits */
function pairRow(key, a, b, bits) {
  const cells = [a, b].map((value) => make("td", "", tame(value ?? "none")));
  return make("tr", "differs", make("th", "", tame(key), make("small", "", apart(bits))), ...cells);
}

/** A state is taken before its tick's edits, so only this can show a fault before a step has spread it. @param {Divergence} found */
function partingCard({ tick, cause, why, moment, changes, count }) {
  const card = make("section", "", make("h2", "", `First divergence: tick ${tick}, ${cause}`));
  card.append(make("p", "", `${why[0].toUpperCase()}${why.slice(1)}.${count ? ` What differs ${moment}:` : ""}`));
  for (const [owner, own] of Map.groupBy(changes, (change) => change.owner)) {
    const rows = own.map(({ property, a, b, bits }) => pairRow(property, a, b, bits ?? 0));
    card.append(own[0].id === null ? tame(owner) : objectLink(own[0].id, owner), make("table", "", ...rows));
  }
  if (count > changes.length) card.append(make("p", "", `and ${count - changes.length} more`));
  return Object.assign(card, { id: "parting" });
}

/** @param {string} id @param {string} text */
function objectLink(id, text) {
  const button = make("button", "link", tame(text));
  button.dataset.id = id;
  return button;
}

/** The objects that differ, farthest apart first. @param {(State | null)[]} states */
function differing([a, b]) {
  if (!a || !b) return [];
  const found = [...new Map([...b, ...a]).values()].flatMap((body) => {
    const [ours, theirs] = [a.get(body.id), b.get(body.id)];
    const metres = ours && theirs ? norm(sub(ours.position, theirs.position)) : Number.MAX_VALUE;
    const size = metres < 0.001 ? `${metres.toExponential(1)} m` : `${metres.toFixed(3)} m`;
    const text = !theirs ? "only in a" : !ours ? "only in b" : metres ? size : "in the same place";
    return differ(ours, theirs) ? [{ body, metres, text }] : [];
  });
  found.sort((one, other) => other.metres - one.metres);
  const rows = found.slice(0, LISTED).map(({ body, text }) => {
    return make("tr", "", make("td", "", objectLink(body.id, label(body))), make("td", "", text));
  });
  const heading = found.length === 1 ? "1 object differs" : `${found.length || "No"} objects differ`;
  return [make("h2", "", `${heading} in this state`), make("table", "", ...rows)];
}

/** @param {About} about */
function overview({ replays }) {
  const sources = replays.flatMap(({ name, rows }, side) => [
    make("h2", "ab"[side], tame(name)),
    make("table", "", ...rows.slice(0, 100).map(plainRow)),
  ]);
  return [...sources, make("h2", "", "Controls"), make("table", "", ...KEYS.map(plainRow))];
}
