// The panel's sections on the game: the players' inputs, and its own state.

/** @import { Section, Subject } from "./section.js" */
import { make } from "./dom.js";
import { compareSheets, tableOf } from "./table.js";

/** As `game.rs` says it. */
const FILLED_IN = "filled in";

/** Those of the replays that hold the tick which starts from this state. @param {Subject} subject */
export function inputRows({ moments }) {
  return compareSheets(moments.map((moment) => moment?.game?.inputs() ?? new Map()).filter((sheet) => sheet.size));
}

/** @type {Section} */
export function inputsSection(subject) {
  if (!subject.moments.some((moment) => moment?.game)) return null;
  const content = () => {
    const rows = inputRows(subject);
    if (rows.length === 0) return [make("p", "", "No tick was recorded after this state.")];
    const table = tableOf(subject.about, rows);
    const late = [...table.querySelectorAll("td")].filter((cell) => cell.textContent === FILLED_IN);
    late.forEach((cell) => cell.classList.add("warning"));
    const meaning = "A filled-in input missed the host's deadline. The game guessed it from the last that arrived, shown here.";
    return late.length ? [table, make("p", "", meaning)] : [table];
  };
  return { title: `Inputs of tick ${subject.tick}`, content };
}

/** @type {Section} */
export function gameSection({ about, tick, moments }) {
  const sides = moments.flatMap((moment, side) => {
    const game = moment?.game;
    return game && game.stateTick !== null ? [{ side, of: game.stateTick, read: game.state }] : [];
  });
  if (sides.length === 0) return null;
  const isOneTick = sides.every(({ of }) => of === sides[0].of);
  const when = isOneTick ? `tick ${sides[0].of}` : sides.map(({ side, of }) => `tick ${of} in ${"ab"[side]}`).join(" and ");
  const content = () => {
    const why = `The state at tick ${tick} is not stored, so this is the last before it. A replay recorded with --full has every one.`;
    const notes = [
      ...(sides.some(({ of }) => of !== tick) ? [why] : []),
      ...(isOneTick ? [] : ["The two are of different ticks, so a difference need not be a fault."]),
    ];
    return [...notes.map((note) => make("p", "warning", note)), tableOf(about, compareSheets(sides.map(({ read }) => read())))];
  };
  return { title: `The game's state at ${when}`, content };
}
