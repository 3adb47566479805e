// Decides what is drawn for one tick, and in which colour.

/** @import { Contact } from "./contacts.js" */
/** @import { Colour, Line, Picture } from "./renderer.js" */
/** @import { Body, Moment, State } from "./take.js" */
import { hardestFirst, involves } from "./contacts.js";
import { ONE } from "./exact.js";
import { drawJoints } from "./joints.js";
import { across, add, cross, scale, sub } from "./math.js";
import { CHANNEL, STATUS, differ } from "./take.js";
import { wheelsOf } from "./wheels.js";

/** The most pairs whose contacts are drawn, for the chosen object and again for the rest. A heap's would hide it. */
const DRAWN_PAIRS = 60;
/** None is near the ghost's pink or the selection's yellow. */
const BODY_COLOURS = [0x5aa9f0, 0x4cc9b0, 0xf0955a, 0x8f9bf5, 0x8ccf6a, 0x58c4e0];
const COLOUR = {
  static: 0x7d8798, kinematic: 0xc2b59b, sensor: 0x6fe3a5, ghost: 0xff5fbf, selected: 0xffe066, joint: 0xffffff,
  limit: 0xffb020, contact: 0xff3b2f, tyre: 0x3a3f4a,
};

/** @type {(hex: number, opacity?: number) => Colour} */
const rgba = (hex, opacity = 1) => [(hex >> 16) / 255, ((hex >> 8) & 255) / 255, (hex & 255) / 255, opacity];

/** @param {Body} body @returns {Colour} */
function colourOf({ id, definition, track }) {
  if (definition.sensor) return rgba(COLOUR.sensor, 0.22);
  if (definition.kind !== "dynamic") return rgba(definition.kind === "static" ? COLOUR.static : COLOUR.kinematic);
  const [r, g, b] = rgba(BODY_COLOURS[Number(BigInt(id) % BigInt(BODY_COLOURS.length))]);
  return track.value(CHANNEL.status) === STATUS.asleep ? [0.25 + r / 2, 0.25 + g / 2, 0.25 + b / 2, 1] : [r, g, b, 1];
}

/**
 * @param {(Moment | null)[]} moments Where the first is missing, the second takes its place.
 * @param {{ selected: string | null, contacts: boolean, joints: boolean, ghost: boolean, xray: boolean }} options
 * @param {(body: Body) => number} markerSize
 */
export function compose(moments, { selected, contacts, joints, ghost, xray }, markerSize) {
  const [a, b] = moments.map((moment) => moment?.bodies);
  /** @type {Picture} */
  const picture = { solid: [], clear: [], lines: [] };
  /** @type {(body: Body, state: State, tint?: Colour) => void} */
  const addJoints = (body, state, tint) => {
    if (!joints || body.definition.joints.length === 0) return;
    drawJoints(body, state, markerSize(body), (kind, ...points) => {
      const colour = tint ?? rgba(COLOUR[kind]);
      points.slice(1).forEach((to, at) => picture.lines.push({ from: points[at], to, colour }));
    });
  };
  if (a && b && ghost) {
    for (const body of b.values()) {
      if (!differ(body, a.get(body.id))) continue;
      picture.clear.push({ body, colour: rgba(COLOUR.ghost, 0.42) });
      wheelsOf(body).forEach((wheel) => picture.clear.push({ body: wheel.body, colour: rgba(COLOUR.ghost, 0.42) }));
      addJoints(body, b, rgba(COLOUR.ghost, 0.7));
    }
  }
  const shown = a ?? b ?? new Map();
  for (const body of shown.values()) {
    const colour = body.id === selected ? rgba(COLOUR.selected, colourOf(body)[3]) : colourOf(body);
    if (xray && body.definition.kind === "static") colour[3] = 0.18;
    (colour[3] < 1 ? picture.clear : picture.solid).push({ body, colour });
    for (const wheel of wheelsOf(body)) {
      picture.solid.push({ body: wheel.body, colour: rgba(COLOUR.tyre) });
      picture.lines.push(...wheel.spokes.map(([from, to]) => ({ from, to, colour: rgba(COLOUR.joint) })));
    }
    addJoints(body, shown);
  }
  const [ours, theirs] = moments.filter((moment) => moment !== null);
  /** @type {(pairs: Contact[], moment: Moment, hex: number) => void} */
  const addContacts = (pairs, { bodies }, hex) => {
    for (const [isChosen, alike] of Map.groupBy(pairs, (contact) => involves(contact, selected))) {
      const colour = rgba(hex, isChosen || selected === null ? 1 : 0.45);
      hardestFirst(alike).slice(0, DRAWN_PAIRS).forEach((it) => picture.lines.push(...contactLines(it, bodies, markerSize, colour)));
    }
  };
  if (contacts && ghost && theirs) {
    const differing = [...theirs.contacts].filter(([key, { impulse }]) => ours.contacts.get(key)?.impulse !== impulse);
    addContacts(differing.map(([, contact]) => contact), theirs, COLOUR.ghost);
  }
  if (contacts) addContacts([...ours.contacts.values()], ours, COLOUR.contact);
  return picture;
}

/**
 * A cross at each point, and a line the way that it pushed the smaller object, as long as the logarithm of its impulse.
 * @type {(contact: Contact, bodies: State, markerSize: (body: Body) => number, colour: Colour) => Line[]}
 */
function contactLines({ a, b, impulse, points }, bodies, markerSize, colour) {
  const pair = [bodies.get(a), bodies.get(b)];
  const [sizeOfA, sizeOfB] = pair.map((body) => (body?.definition.kind === "dynamic" ? markerSize(body) : Infinity));
  const size = Math.min(sizeOfA, sizeOfB);
  return points().flatMap(({ at, normal, share }) => {
    const length = 0.5 * size * Math.log10(1 + (10 * share * Number(impulse)) / ONE);
    const arms = [across(normal), cross(normal, across(normal))].map((arm) => scale(arm, 0.15 * size));
    const push = { from: at, to: add(at, scale(normal, sizeOfB < sizeOfA ? length : -length)), colour };
    return [push, ...arms.map((arm) => ({ from: sub(at, arm), to: add(at, arm), colour }))];
  });
}
