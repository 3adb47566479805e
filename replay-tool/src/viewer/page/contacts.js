// Reads the contacts that `contacts.rs` writes.

/** @import { StoredPair, Vec } from "./data.js" */
import { Track } from "./track.js";

/** A point's numbers are in thousandths. */
const PARTS = 1000;

/**
 * @typedef {object} Contact Two objects that touched in the step before a state.
 * @property {string} a The lower id.
 * @property {string} b
 * @property {bigint} impulse Its bits.
 * @property {() => { at: Vec, normal: Vec, share: number }[]} points Normals are from `a` toward `b`. Few are ever read.
 */

export class Contacts {
  #pairs;

  /** @param {StoredPair[]} stored */
  constructor(stored) {
    this.#pairs = stored.map(([a, b, text, points]) => {
      return { a, b, key: `${a} ${b}`, track: new Track(text, 2), points: /** @type {(string | Track)[]} */ (points) };
    });
  }

  /** Each by its two ids. @param {number} tick */
  at(tick) {
    /** @type {Map<string, Contact>} */
    const found = new Map();
    for (const { a, b, key, track, points } of this.#pairs) {
      track.seek(tick);
      const count = track.value(0) - 1;
      if (count >= 0) found.set(key, { a, b, impulse: track.exactly(1), points: () => pointsAt(points, count, tick) });
    }
    return found;
  }
}

/** @param {(string | Track)[]} tracks Each is opened in place when it is first read. @param {number} count @param {number} tick */
function pointsAt(tracks, count, tick) {
  return tracks.slice(0, count).map((stored, index) => {
    const track = (tracks[index] = typeof stored === "string" ? new Track(stored, 7) : stored);
    track.seek(tick);
    const part = (/** @type {number} */ channel) => track.value(channel) / PARTS;
    const [at, normal] = /** @type {Vec[]} */ ([0, 3].map((first) => [first, first + 1, first + 2].map(part)));
    return { at, normal, share: part(6) };
  });
}

/** @param {Contact} contact @param {string | null} id */
export const involves = ({ a, b }, id) => a === id || b === id;

/** @param {Contact[]} contacts */
export const hardestFirst = (contacts) => contacts.toSorted((one, other) => Number(other.impulse - one.impulse));
