// Reads the named texts over time that `fields.rs` writes.

import { Track } from "./track.js";

export class Fields {
  #tracks;
  #texts;

  /** @param {[string, string][]} stored @param {string[]} texts */
  constructor(stored, texts) {
    // So that `[2]` comes before `[10]`.
    const { compare } = new Intl.Collator("en", { numeric: true });
    const sorted = stored.toSorted(([one], [other]) => compare(one, other));
    this.#tracks = sorted.map(([path, text]) => ({ path, track: new Track(text, 1) }));
    this.#texts = texts;
  }

  /** Whether it has no field at any tick. */
  get isEmpty() {
    return this.#tracks.length === 0;
  }

  /** Each text by its path. @param {number} tick */
  at(tick) {
    /** @type {Map<string, string>} */
    const rows = new Map();
    for (const { path, track } of this.#tracks) {
      track.seek(tick);
      if (track.value(0)) rows.set(path, this.#texts[track.value(0) - 1]);
    }
    return rows;
  }
}
