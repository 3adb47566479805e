// What a section of the panel is given, and what it gives back.

/** @import { About, Catalogue } from "./data.js" */
/** @import { Moment } from "./take.js" */
import { make, tame } from "./dom.js";

/**
 * @typedef {object} Subject
 * @property {About} about
 * @property {Catalogue} catalogue
 * @property {number} tick
 * @property {(Moment | null)[]} moments Each replay's, if it has this state.
 * @property {string | null} selected
 *
 * @typedef {(subject: Subject) => { title: string, content: () => (Node | string)[] } | null} Section
 * It gives null if it has nothing to say. Its content is made only while it is open.
 */

/** A button that chooses an object. @param {string} id @param {string} text */
export function objectLink(id, text) {
  const button = make("button", "link", tame(text));
  button.dataset.id = id;
  return button;
}

/**
 * A few of a long list as nodes, and how many are left.
 * @template T
 * @param {T[]} items
 * @param {number} most
 * @param {(item: T) => (Node | string)[]} nodesOf
 */
export function listSome(items, most, nodesOf) {
  const rest = items.length > most ? [make("p", "", `and ${items.length - most} more`)] : [];
  return [...items.slice(0, most).flatMap(nodesOf), ...rest];
}
