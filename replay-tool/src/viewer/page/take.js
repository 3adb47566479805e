// One replay at any tick.

/** @import { Contact } from "./contacts.js" */
/** @import { Catalogue, Definition, Pose, StoredTake } from "./data.js" */
import { Contacts } from "./contacts.js";
import { ONE } from "./exact.js";
import { Fields } from "./fields.js";
import { countUpTo, norm, sub } from "./math.js";
import { Track } from "./track.js";
import { WHEEL_CHANNELS } from "./wheels.js";

/** Where each value, or the first of a vector, is in an object's track. `take.rs` has the same. */
export const CHANNEL = { definition: 0, status: 1, position: 2, rotation: 5, velocity: 9, spin: 12, joint: 15 };
const CHANNELS = 16;
/** A replay's track of poses gives `onlyPose`: nothing after the rotation is known. */
export const STATUS = { asleep: 1, onlyPose: 2 };

/**
 * @typedef {{ id: string, definition: Definition }} Named
 * @typedef {Pose & Named & { track: Track, loads: Track[], wheels: Track[] }} Body Its own track and its wheels' hold until the next seek.
 * @typedef {Map<string, Body>} State
 *
 * @typedef {object} Game
 * @property {() => Map<string, string>} inputs Those of the tick that starts from the state.
 * @property {() => Map<string, string>} state The latest that is known.
 * @property {number | null} stateTick The tick that it is of.
 *
 * @typedef {object} Moment All that a replay has of one state.
 * @property {State} bodies
 * @property {boolean} hasForces Whether its contacts and its joints' loads are known.
 * @property {Map<string, Contact>} contacts
 * @property {Game | null} game
 */

export class Take {
  /** Those that it has a state for. @type {number[]} */
  ticks = [];
  /** Each object as it first appears, by id. @type {Map<string, Named & { tick: number }>} */
  debuts = new Map();
  /** By the place of its tick. @type {boolean[]} */
  #hasForces = [];
  #tracks;
  #definitions;
  #contacts;
  #game;

  /** @param {StoredTake} stored @param {Catalogue} catalogue */
  constructor({ ticks, objects, contacts, game }, { definitions, texts }) {
    for (const track = new Track(ticks, 1); track.next(); ) {
      this.ticks.push(track.tick);
      this.#hasForces.push(track.value(0) > 0);
    }
    this.#tracks = objects.map(([id, text, loads, stored]) => {
      const wheels = stored.map((wheel) => new Track(wheel, WHEEL_CHANNELS));
      return { id, track: new Track(text, CHANNELS), loads: loads.map((load) => new Track(load, 6)), wheels };
    });
    for (const { id, track } of this.#tracks) {
      if (track.next()) this.debuts.set(id, { id, definition: definitions[track.value(CHANNEL.definition) - 1], tick: track.tick });
    }
    this.#definitions = definitions;
    this.#contacts = new Contacts(contacts);
    const [inputs, state] = [game.inputs, game.state].map((fields) => new Fields(fields, texts));
    this.#game = { inputs, state, stateTick: new Track(game.stateTick, 1) };
  }

  /** @param {number} tick @returns {Moment | null} */
  seek(tick) {
    const at = countUpTo(this.ticks, tick) - 1;
    if (this.ticks[at] !== tick) return null;
    const [bodies, contacts] = [this.#bodiesAt(tick), this.#contacts.at(tick)];
    return { bodies, contacts, hasForces: this.#hasForces[at], game: this.#gameAt(tick) };
  }

  /** @param {number} tick @returns {Game | null} */
  #gameAt(tick) {
    const { inputs, state, stateTick } = this.#game;
    if (inputs.isEmpty && state.isEmpty) return null;
    stateTick.seek(tick);
    const of = stateTick.value(0) - 1;
    return { inputs: () => inputs.at(tick), state: () => state.at(tick), stateTick: of < 0 ? null : of };
  }

  /** @param {number} tick */
  #bodiesAt(tick) {
    /** @type {State} */
    const state = new Map();
    for (const { id, track, loads, wheels } of this.#tracks) {
      track.seek(tick);
      const place = track.value(CHANNEL.definition);
      if (place === 0) continue;
      wheels.forEach((wheel) => wheel.seek(tick));
      const [p, q, at] = [CHANNEL.position, CHANNEL.rotation, (/** @type {number} */ n) => track.value(n) / ONE];
      state.set(id, {
        id,
        track,
        loads,
        wheels,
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

/** The objects that differ between two replays, farthest apart first. @param {(Moment | null)[]} moments */
export function differingBodies([a, b]) {
  if (!a || !b) return [];
  const found = [...new Map([...b.bodies, ...a.bodies]).values()].flatMap((body) => {
    const [ours, theirs] = [a.bodies.get(body.id), b.bodies.get(body.id)];
    const metres = ours && theirs ? norm(sub(ours.position, theirs.position)) : Number.MAX_VALUE;
    return differ(ours, theirs) ? [{ body, metres }] : [];
  });
  return found.sort((one, other) => other.metres - one.metres);
}

/** In m/s. @param {Body} body */
export const speedOf = ({ track }) => Math.hypot(...[0, 1, 2].map((axis) => track.value(CHANNEL.velocity + axis) / ONE));

/** @param {Named} object */
export const label = ({ id, definition }) => (definition.name === null ? `id ${id}` : `${definition.name} (id ${id})`);
