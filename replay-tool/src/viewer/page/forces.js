// The panel's sections on what acted on the chosen object in the last step: its contacts and its joints.

/** @import { Contact } from "./contacts.js" */
/** @import { Section, Subject } from "./section.js" */
/** @import { Sheet } from "./table.js" */
/** @import { Moment } from "./take.js" */
import { hardestFirst, involves } from "./contacts.js";
import { make } from "./dom.js";
import { ONE } from "./exact.js";
import { jointsOf } from "./joints.js";
import { scale } from "./math.js";
import { listSome, objectLink } from "./section.js";
import { compareSheets, isDiffering, tableOf } from "./table.js";
import { label } from "./take.js";

/** The most objects that either section lists. */
const MOST_PARTNERS = 16;
const UNKNOWN_FORCES = "not known, since this state is from a track of poses or another simulation.";

/** @type {Section} */
export function contactsSection(subject) {
  const { selected, moments } = subject;
  if (selected === null || !moments.some((moment) => moment?.bodies.has(selected))) return null;
  const sheetsOf = (/** @type {Moment} */ { contacts }) => {
    const own = hardestFirst([...contacts.values()].filter((contact) => involves(contact, selected)));
    return new Map(own.map((contact) => [contact.a === selected ? contact.b : contact.a, contactSheet(contact, selected)]));
  };
  return { title: "Contacts in the last step", content: () => byObject(subject, "Contacts", sheetsOf) };
}

/** Normals point the way that the object was pushed. @param {Contact} contact @param {string} id */
function contactSheet(contact, id) {
  const [{ b, impulse }, points] = [contact, contact.points()];
  /** @type {Sheet} */
  const sheet = new Map([["impulse (N·s)", impulse]]);
  const normals = points.map(({ normal }) => scale(normal, b === id ? 1 : -1).join(", "));
  points.forEach(({ at, share }, index) => {
    const part = Number(((share * Number(impulse)) / ONE).toPrecision(3));
    if (normals[index] !== normals[index - 1]) sheet.set(index ? `normal from point ${index + 1}` : "normal", normals[index]);
    sheet.set(`point ${index + 1}`, `${part} at ${at.join(", ")}`);
  });
  return sheet;
}

/** The object's own joints, and those that other objects have to it. @type {Section} */
export function loadsSection(subject) {
  const { selected, moments, tick } = subject;
  if (selected === null) return null;
  const jointsIn = (/** @type {Moment} */ { bodies }) =>
    [...bodies.values()].filter((body) => body.definition.joints.length).flatMap((body) =>
      jointsOf(body.definition).flatMap(({ to }, at) => (body.id === selected || to === selected ? [{ body, at }] : [])),
    );
  if (!moments.some((moment) => moment && jointsIn(moment).length)) return null;
  const sheetsOf = (/** @type {Moment} */ moment) => {
    /** @type {Map<string, Sheet>} */
    const sheets = new Map();
    for (const { body, at } of jointsIn(moment)) {
      const [[path], track, sheet] = [body.definition.joints[at], body.loads[at], sheets.get(body.id) ?? new Map()];
      track.seek(tick);
      ["force", "torque"].forEach((name, part) => {
        [..."xyz"].forEach((axis, channel) => sheet.set(`${path}.${name}.${axis}`, track.exactly(3 * part + channel)));
      });
      sheets.set(body.id, sheet);
    }
    return sheets;
  };
  return { title: "Joint loads in the last step (N, N·m)", content: () => byObject(subject, "Loads", sheetsOf) };
}

/**
 * A table for each object that either replay has a sheet for, first those that differ.
 * @param {Subject} subject
 * @param {string} what
 * @param {(moment: Moment) => Map<string, Sheet>} sheetsOf
 */
function byObject({ about, moments }, what, sheetsOf) {
  const unknown = moments.flatMap((moment, side) => {
    const whose = moments.length > 1 ? ` in ${"ab"[side]}` : "";
    return moment && !moment.hasForces ? [make("p", "", `${what}${whose} are ${UNKNOWN_FORCES}`)] : [];
  });
  const sides = moments.flatMap((moment) => (moment?.hasForces ? [sheetsOf(moment)] : []));
  const tables = [...new Set(sides.flatMap((sheets) => [...sheets.keys()]))].map((id) => {
    const rows = compareSheets(sides.map((sheets) => sheets.get(id) ?? new Map()));
    return { id, rows, differs: rows.some(isDiffering) };
  });
  if (sides.length && !tables.length) return [...unknown, make("p", "", "None.")];
  tables.sort((one, other) => Number(other.differs) - Number(one.differs));
  return [...unknown, ...listSome(tables, MOST_PARTNERS, ({ id, rows }) => {
    const body = moments.map((moment) => moment?.bodies.get(id)).find((found) => found);
    return [objectLink(id, body ? label(body) : `id ${id}`), tableOf(about, rows)];
  })];
}
