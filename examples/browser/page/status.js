// What the page says. Reasons come from the server and the URL, so all of it is set as text.

import { element } from "./dom.js";

/** @type {Record<string, [string, string]>} A heading for each state, and what to say if there is no more to tell. */
const STATES = {
  broken: ["The page has failed", "Reload it to try again."],
  idle: ["Lockjoint playground", "Paste a room's invite for browsers."],
  connecting: ["Connecting…", "Calling the server."],
  waiting: ["Waiting for players", "The game starts when enough have joined."],
  playing: ["Playing", ""],
  reconnecting: ["Reconnecting…", "Nothing is coming from the server. It holds your seat for a while."],
  refused: ["Could not join", ""],
  lost: ["Disconnected", ""],
  finished: ["Finished", ""],
};

/**
 * Text that is set again would be announced again, and would lose its selection.
 * @param {string} id
 * @param {string} text
 */
function write(id, text) {
  const target = element(id, HTMLElement);
  if (target.textContent !== text) target.textContent = text;
}

/**
 * @param {string} state
 * @param {string} [detail] A sentence, with neither its capital nor its full stop.
 */
export function showState(state, detail) {
  const [heading, usual] = STATES[state];
  if (document.body.dataset.state !== state) {
    document.body.dataset.state = state;
    document.title = state === "idle" ? heading : `${heading} · Lockjoint playground`;
  }
  write("state", heading);
  write("detail", detail ? `${detail[0].toUpperCase()}${detail.slice(1)}.` : usual);
}

/** @param {import("./playground.js").Session} [session] */
export function showFigures(session) {
  const [seat, roundTrip, position] = [session?.seat(), session?.round_trip(), session?.position()];
  if (!session || seat === undefined) return write("figures", "");
  /** @type {(number: number, noun: string) => string | false} */
  const count = (number, noun) => number > 0 && `${number} ${noun}${number === 1 ? "" : "s"}`;
  const figures = [
    `seat ${seat}`,
    count(session.players(), "player"),
    `tick ${session.tick()}`,
    position && `at ${Array.from(position, (metres) => metres.toFixed(1)).join(", ")}`,
    roundTrip !== undefined && `${Math.round(roundTrip)} ms`,
    count(session.reconnections(), "reconnection"),
    count(session.desyncs(), "desync"),
  ];
  write("figures", figures.filter(Boolean).join(" · "));
}
