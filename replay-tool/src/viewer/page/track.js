// Reads the numbers over time that `track.rs` writes.

import { countUpTo } from "./math.js";

/** A number has 64 bits and a double 53, so each is summed in two parts: `high * SPLIT + low`. */
const SPLIT = 2 ** 27;
/** Bytes between the places that a seek can start from. */
const BOOKMARK_BYTES = 4096;

export class Track {
  /** Of the sample in hand. */
  tick = 0;
  #offset = 0;
  #bytes;
  /** Each value's high part, then its low part. */
  #parts;
  /** @type {{ offset: number, parts: Float64Array }[]} */
  #bookmarks = [];
  /** @type {number[]} */
  #bookmarkTicks = [];

  /** @param {string} text @param {number} width How many values a sample has. */
  constructor(text, width) {
    this.#bytes = atob(text);
    this.#parts = new Float64Array(2 * width);
  }

  /** Goes to the last sample at or before `tick`. Before the first, every value is 0. @param {number} tick */
  seek(tick) {
    const at = countUpTo(this.#bookmarkTicks, tick) - 1;
    if (at >= 0 && (tick < this.tick || this.#bookmarks[at].offset > this.#offset)) {
      [this.tick, this.#offset] = [this.#bookmarkTicks[at], this.#bookmarks[at].offset];
      this.#parts.set(this.#bookmarks[at].parts);
    } else if (tick < this.tick) {
      this.tick = this.#offset = 0;
      this.#parts.fill(0);
    }
    while (this.next(tick));
  }

  /** Goes to the next sample, if there is one by this tick. */
  next(latest = Infinity) {
    const start = this.#offset;
    if (start >= this.#bytes.length) return false;
    const tick = this.tick + this.#read(Infinity);
    if (tick > latest) {
      this.#offset = start;
      return false;
    }
    this.tick = tick;
    for (let mask = this.#read(Infinity), at = 0; mask; mask >>= 1, at += 2) {
      if (!(mask & 1)) continue;
      const low = this.#read(4);
      const sign = low & 1 ? -1 : 1;
      this.#parts[at + 1] += sign * (low >> 1);
      if (this.#bytes.charCodeAt(this.#offset - 1) & 0x80) this.#parts[at] += sign * this.#read(Infinity);
    }
    if (this.#offset >= (this.#bookmarks.at(-1)?.offset ?? 0) + BOOKMARK_BYTES) {
      this.#bookmarks.push({ offset: this.#offset, parts: this.#parts.slice() });
      this.#bookmarkTicks.push(tick);
    }
    return true;
  }

  /** A LEB128 number, or as much of it as is in `most` bytes. @param {number} most */
  #read(most) {
    let number = 0;
    for (let weight = 1, byte = 0x80; byte & 0x80 && most > 0; weight *= 0x80, most--) {
      byte = this.#bytes.charCodeAt(this.#offset++);
      number += (byte & 0x7f) * weight;
    }
    return number;
  }

  /** The nearest double. @param {number} channel */
  value(channel) {
    return this.#parts[2 * channel] * SPLIT + this.#parts[2 * channel + 1];
  }

  /** @param {number} channel */
  exactly(channel) {
    return BigInt(this.#parts[2 * channel]) * BigInt(SPLIT) + BigInt(this.#parts[2 * channel + 1]);
  }

  /** How far a value is from another track's. A small gap is exact. @param {Track} other @param {number} channel */
  gap(other, channel) {
    const [ours, theirs, at] = [this.#parts, other.#parts, 2 * channel];
    return Math.abs((ours[at] - theirs[at]) * SPLIT + (ours[at + 1] - theirs[at + 1]));
  }
}
