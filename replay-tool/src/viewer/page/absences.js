// The stretches of ticks that a replay lacks, and why.

/** @import { About } from "./data.js" */
import { make } from "./dom.js";

/**
 * @typedef {object} Absence
 * @property {number} side
 * @property {number} first The first tick that it lacks.
 * @property {number} last
 * @property {string} name A few words for the timeline.
 * @property {string} why
 */

export class Absences {
  /** @type {Absence[]} */
  #all;
  #about;
  #first;
  #last;

  /** @param {About} about @param {number} first The page's first tick. @param {number} last */
  constructor(about, first, last) {
    this.#about = about;
    this.#first = first;
    this.#last = last;
    const all = about.replays.flatMap(({ firstTick, lastTick, isSession, resyncs }, side) => {
      const start = isSession ? { name: "not yet joined", why: `it joined at tick ${firstTick}` }
        : { name: "not yet begun", why: `it begins at tick ${firstTick}` };
      const skips = resyncs.map(({ kind, from, to }) => {
        const words = kind === "Reconnect"
          ? { name: "disconnected", why: `it lost its connection at tick ${from} and reconnected at ${to}` }
          : { name: "repaired", why: `a repair took it from tick ${from} to the host's state at ${to}` };
        return { first: from + 1, last: to - 1, ...words };
      });
      const end = { first: lastTick + 1, last, name: "ended", why: `it ends at tick ${lastTick}` };
      return [{ first, last: firstTick - 1, ...start }, ...skips, end].map((absence) => ({ side, ...absence }));
    });
    this.#all = all.filter((absence) => Math.max(absence.first, first) <= Math.min(absence.last, last));
  }

  /** @param {number} side */
  #who(side) {
    return this.#about.replays.length > 1 ? "ab"[side] : "The replay";
  }

  /** @param {Absence} absence */
  #sentence({ side, first, last, why }) {
    return `${this.#who(side)} lacks ticks ${first} to ${last}: ${why}.`;
  }

  /** @param {number} tick */
  #covering(tick) {
    return this.#all.filter(({ first, last }) => first <= tick && tick <= last);
  }

  /** A mark for each, to lie along the slider. */
  marks() {
    const percent = (/** @type {number} */ tick) => (100 * (tick - this.#first)) / Math.max(this.#last - this.#first, 1);
    return this.#all.map((absence) => {
      const { side, first, last, name } = absence;
      const [left, right] = [percent(Math.max(first - 1, this.#first)), percent(Math.min(last + 1, this.#last))];
      const mark = make("span", "ab"[side], this.#about.replays.length > 1 ? `${"ab"[side]}: ${name}` : name);
      Object.assign(mark.style, { left: `${left}%`, width: `${right - left}%` });
      return Object.assign(mark, { title: this.#sentence(absence) });
    });
  }

  /** What to say of a state that the page has. @param {number} tick @param {boolean[]} isHeld By replay. */
  explain(tick, isHeld) {
    const lacking = isHeld.flatMap((held, side) => {
      if (held) return [];
      const absence = this.#covering(tick).find((it) => it.side === side);
      const why = absence ? this.#sentence(absence) : `${this.#who(side)} has no state at this tick.`;
      return [`${why} This is ${this.#who(1 - side)} alone.`];
    });
    // The playhead can never be in a stretch that every replay lacks, so that is explained at its edges.
    const skipped = [tick - 1, tick + 1].map((next) => this.#covering(next)).filter((all) => all.length === isHeld.length);
    const beside = skipped.flat().filter(({ side }) => isHeld[side]);
    return [...lacking, ...beside.map((absence) => this.#sentence(absence))];
  }

  /** What to say of a tick that was asked for, and that the page does not have. @param {number} tick */
  excuse(tick) {
    const [{ replays, every }, covering] = [this.#about, this.#covering(tick)];
    if (tick < this.#first || tick > this.#last) return [`The page runs from tick ${this.#first} to ${this.#last}.`];
    if (covering.length === replays.length) return covering.map((absence) => this.#sentence(absence));
    return [`Tick ${tick} is not in the page${tick % every ? `, which keeps one tick in ${every}` : ""}.`];
  }
}
