// One replay's objects at any tick.

/** @import { Catalogue, Definition, Pose, StoredTake } from "./data.js" */
import { ONE } from "./exact.js";
import { countUpTo } from "./math.js";
import { Track } from "./track.js";

/** Where each value, or the first of a vector, is in an object's track. `take.rs` has the same. */
export const CHANNEL = { definition: 0, status: 1, position: 2, rotation: 5, velocity: 9, spin: 12, joint: 15 };
const CHANNELS = 16;
/** A replay's track of poses gives `onlyPose`: nothing after the rotation is known. */
export const STATUS = { asleep: 1, onlyPose: 2 };

/**
 * @typedef {Pose & { id: string, definition: Definition, track: Track }} Body Its track holds until the next seek.
 * @typedef {Map<string, Body>} State
 */

export class Take {
  /** Those that it has a state for. @type {number[]} */
  ticks = [];
  #tracks;
  #definitions;

  /** @param {StoredTake} stored @param {Catalogue} catalogue */
  constructor(stored, catalogue) {
    for (const ticks = new Track(stored.ticks, 0); ticks.next(); ) this.ticks.push(ticks.tick);
    this.#tracks = stored.objects.map(([id, text]) => ({ id, track: new Track(text, CHANNELS) }));
    this.#definitions = catalogue.definitions;
  }

  /** @param {number} tick @returns {State | null} */
  seek(tick) {
    if (this.ticks[countUpTo(this.ticks, tick) - 1] !== tick) return null;
    /** @type {State} */
    const state = new Map();
    for (const { id, track } of this.#tracks) {
      track.seek(tick);
      const place = track.value(CHANNEL.definition);
      if (place === 0) continue;
      const [p, q, at] = [CHANNEL.position, CHANNEL.rotation, (/** @type {number} */ n) => track.value(n) / ONE];
      state.set(id, {
        id,
        track,
        definition: this.#definitions[place - 1],
        position: [at(p), at(p + 1), at(p + 2)],
        rotation: [at(q), at(q + 1), at(q + 2), at(q + 3)],
      });
    }
    return state;
  }
}

/** Whether an object differs from its twin in any bit of its own. @type {(a?: Body, b?: Body) => boolean} */
export function differ(a, b) {
  if (!a || !b) return a !== b;
  const isPosed = [a, b].some(({ track }) => track.value(CHANNEL.status) === STATUS.onlyPose);
  for (let channel = 0; channel < (isPosed ? CHANNEL.velocity : CHANNEL.joint); channel++) {
    if (a.track.gap(b.track, channel) && !(isPosed && channel === CHANNEL.status)) return true;
  }
  return false;
}

/** @param {Body} body */
export const label = ({ id, definition }) => (definition.name === null ? `id ${id}` : `${definition.name} (id ${id})`);
