// How far apart the two replays are over time, on a logarithmic scale that starts at one least bit.

/** @import { About } from "./data.js" */
import { make } from "./dom.js";
import { ONE } from "./exact.js";
import { Track } from "./track.js";

/** In the order of `gaps.rs`, after its flag. */
const SERIES = [
  { property: "position", unit: " (m)", colour: "#ff6fc1" },
  { property: "rotation", unit: "", colour: "#8f9bf5" },
  { property: "velocity", unit: " (m/s)", colour: "#ffcf6b" },
  { property: "angular_velocity", unit: " (°/s)", colour: "#4cc9b0" },
];
/** Room at each side, so that ticks line up with the slider's thumb. */
const INSET = 8;
/** Each line across the plot, in least bits, and its label. @type {[number, string][]} */
const LEVELS = [[1, "1 least bit"], [ONE / 1e6, "1e-6"], [ONE / 1e3, "0.001"], [ONE, "1"]];
/** A plot that is lower than this has room for only the first and the last. */
const ROOMY_PIXELS = 70;

export class Plot {
  /** The first state that differs. @type {number | undefined} */
  firstApart;
  #canvas;
  #about;
  #ticks;
  /** @type {Map<number, number[]>} */
  #samples = new Map();
  /** Everything but the playhead, kept until the size changes. */
  #backdrop = document.createElement("canvas");
  #mostBits = ONE;

  /** @param {HTMLCanvasElement} canvas @param {string} gaps @param {About} about @param {number[]} ticks */
  constructor(canvas, gaps, about, ticks) {
    this.#canvas = canvas;
    this.#about = about;
    this.#ticks = ticks;
    this.#backdrop.width = 0;
    for (const track = new Track(gaps, 1 + SERIES.length); track.next(); ) {
      const sample = [0, 1, 2, 3, 4].map((channel) => track.value(channel));
      if (sample[0]) this.firstApart ??= track.tick;
      this.#samples.set(track.tick, sample);
      this.#mostBits = Math.max(this.#mostBits, ...sample);
    }
  }

  static legend() {
    return SERIES.map(({ property, unit, colour }) => {
      const entry = make("span", "", `● ${property.replace("_", " ")}${unit}`);
      entry.style.color = colour;
      return entry;
    });
  }

  /** Whether no tick has a state of both replays. */
  get isEmpty() {
    return this.#samples.size === 0;
  }

  get #span() {
    return Math.max(this.#ticks[this.#ticks.length - 1] - this.#ticks[0], 1);
  }

  /** @param {number} x */
  tickAt(x) {
    return this.#ticks[0] + Math.round(((x - INSET) / (this.#canvas.clientWidth - 2 * INSET)) * this.#span);
  }

  /** @param {number} tick */
  #x(tick) {
    return INSET + ((tick - this.#ticks[0]) / this.#span) * (this.#canvas.clientWidth - 2 * INSET);
  }

  /** Zero has a level of its own, under one bit. @param {number} bits */
  #y(bits) {
    const floor = this.#canvas.clientHeight - 3;
    return bits ? floor - 12 - ((floor - 18) * Math.log(bits)) / Math.log(this.#mostBits) : floor;
  }

  /** @param {number} tick */
  draw(tick) {
    const [canvas, backdrop] = [this.#canvas, this.#backdrop];
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.ceil(side * devicePixelRatio));
    if (!width || !height) return;
    if (backdrop.width !== width || backdrop.height !== height) this.#drawBackdrop(Object.assign(backdrop, { width, height }));
    const pen = Object.assign(canvas, { width, height }).getContext("2d");
    if (!pen) return;
    pen.drawImage(backdrop, 0, 0);
    pen.fillStyle = "#fff";
    pen.fillRect(Math.floor(this.#x(tick) * devicePixelRatio), 0, devicePixelRatio, height);
  }

  /** @param {HTMLCanvasElement} backdrop */
  #drawBackdrop(backdrop) {
    const [pen, { clientWidth: width, clientHeight: height }] = [backdrop.getContext("2d"), this.#canvas];
    if (!pen) return;
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "10px system-ui, sans-serif", lineWidth: 1.5, lineJoin: "round", lineCap: "round" });
    // A column shows the worst of its ticks, so that one tick in an hour is not lost.
    const columns = [...Map.groupBy(this.#ticks, (tick) => Math.round(this.#x(tick)))].map(([x, ticks]) => {
      const samples = ticks.map((tick) => this.#samples.get(tick)).filter((sample) => sample !== undefined);
      return { x, worst: samples[0]?.map((_, at) => samples.reduce((most, each) => Math.max(most, each[at]), 0)) };
    });
    columns.forEach(({ x, worst }, at) => {
      pen.fillStyle = !worst ? "#161a22" : worst[0] ? "#33233a" : "#1e2430";
      pen.fillRect(x, 0, (columns[at + 1]?.x ?? x + 1) - x, height);
    });
    for (const [bits, text] of height < ROOMY_PIXELS ? [LEVELS[0], LEVELS[3]] : LEVELS) {
      pen.fillStyle = "#ffffff14";
      pen.fillRect(INSET, Math.round(this.#y(bits)), width - 2 * INSET, 1);
      pen.fillStyle = "#93a0b4";
      pen.fillText(text, INSET + 4, this.#y(bits) + 4);
    }
    for (const { kind, to: tick } of this.#about.replays.flatMap(({ resyncs }) => resyncs)) {
      pen.fillRect(Math.floor(this.#x(tick)), 0, 1, height);
      pen.fillText(kind.toLowerCase(), this.#x(tick) + 4, 10);
    }
    const found = this.#about.divergence;
    for (const [series, { property, colour }] of [...SERIES.entries()].reverse()) {
      pen.strokeStyle = pen.fillStyle = colour;
      pen.beginPath();
      columns.forEach(({ x, worst }, at) => {
        if (!worst) return;
        if (!columns[at - 1]?.worst) pen.moveTo(x - 0.5, this.#y(worst[series + 1]));
        pen.lineTo(x, this.#y(worst[series + 1]));
      });
      pen.stroke();
      // The fault itself, which the step that follows may magnify or round away.
      const own = found?.isExact ? found.changes.filter((change) => change.property.startsWith(`${property}.`)) : [];
      if (!found || own.length === 0) continue;
      const x = this.#x(found.tick + Number(found.cause === "physics"));
      pen.beginPath();
      pen.arc(x, this.#y(Math.max(...own.map(({ bits }) => bits ?? 0))), 4, 0, 2 * Math.PI);
      pen.fill();
    }
  }
}
