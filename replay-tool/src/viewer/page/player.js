// The playhead, over ticks that need not be consecutive.

import { clamp, countUpTo } from "./math.js";

/** The longest that play waits on one state before a gap. */
const LONGEST_WAIT_SECONDS = 0.5;

export class Player {
  isPlaying = false;
  #index = 0;
  /** Seconds of play since this state. */
  #waited = 0;
  #ticks;
  #tickRate;

  /** @param {number[]} ticks @param {number} tickRate */
  constructor(ticks, tickRate) {
    this.#ticks = ticks;
    this.#tickRate = tickRate;
  }

  get tick() {
    return this.#ticks[this.#index];
  }

  get #isAtEnd() {
    return this.#index === this.#ticks.length - 1;
  }

  /** Stops on the last state at or before `tick`, or else on the first. @param {number} tick */
  seek(tick) {
    this.step(countUpTo(this.#ticks, tick) - 1 - this.#index);
  }

  /** As `seek`, but a later tick always moves it on. @param {number} tick */
  approach(tick) {
    const start = this.tick;
    this.seek(tick);
    if (tick > start && this.tick === start) this.step(1);
  }

  /** @param {number} states */
  step(states) {
    [this.#index, this.#waited, this.isPlaying] = [clamp(this.#index + states, 0, this.#ticks.length - 1), 0, false];
  }

  toggle() {
    if (this.#isAtEnd) this.#index = 0;
    this.isPlaying = !this.isPlaying;
  }

  /** @param {number} seconds */
  advance(seconds) {
    for (this.#waited += seconds; !this.#isAtEnd; this.#index++) {
      const wait = Math.min((this.#ticks[this.#index + 1] - this.tick) / this.#tickRate, LONGEST_WAIT_SECONDS);
      if (this.#waited < wait) return;
      this.#waited -= wait;
    }
    this.step(0);
  }
}
