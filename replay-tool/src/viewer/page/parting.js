// Where two replays first part: the verdict, the object to look at, and the card that says what differed.

/** @import { About } from "./data.js" */
/** @import { Subject } from "./section.js" */
/** @import { Moment } from "./take.js" */
import { make, tame } from "./dom.js";
import { inputRows } from "./game.js";
import { objectLink } from "./section.js";
import { isDiffering, tableOf } from "./table.js";
import { differingBodies } from "./take.js";

/** @param {About} about @param {number | undefined} firstApart The first state in the page that differs. */
export function verdictOf({ divergence, comparison }, firstApart) {
  const fork = comparison?.fork ?? Infinity;
  const tick = divergence?.tick ?? (firstApart !== undefined && firstApart <= fork ? firstApart : undefined);
  if (tick !== undefined) return { tick, text: `First divergence: tick ${tick}` };
  if (!comparison) return { text: "Not compared" };
  if (!comparison.sharesPlay) return { text: "No tick in common" };
  return { text: fork < Infinity ? `No divergence up to the fork at tick ${fork}` : "No divergence" };
}

/**
 * The first object that the divergence names, or else the one that is farthest from its twin.
 * @param {About} about
 * @param {(Moment | null)[]} moments
 */
export function culpritOf({ divergence }, moments) {
  return divergence?.changes.find((change) => change.id !== null)?.id ?? differingBodies(moments)[0]?.body.id ?? null;
}

/**
 * A state is taken before its tick's edits, so only this can show a fault before a step has spread it.
 * @param {Subject} subject
 */
export function partingCard(subject) {
  const { about } = subject;
  if (about.divergence?.tick !== subject.tick) return [];
  const { tick, cause, why, moment, changes, count } = about.divergence;
  const card = [make("h2", "", `First divergence: tick ${tick}, ${cause}`), make("p", "", `${why[0].toUpperCase()}${why.slice(1)}.`)];
  const inputs = inputRows(subject).filter(isDiffering);
  if (inputs.length) card.push(tableOf(about, inputs));
  if (count) card.push(make("p", "", `What differs ${moment}:`));
  for (const [owner, own] of Map.groupBy(changes, (change) => change.owner)) {
    const rows = own.map(({ property, a, b, bits }) => ({ key: property, values: [a, b], bits }));
    card.push(own[0].id === null ? make("div", "", tame(owner)) : objectLink(own[0].id, owner), tableOf(about, rows));
  }
  if (count > changes.length) card.push(make("p", "", `and ${count - changes.length} more`));
  if (cause === "physics") card.push(make("p", "", `State ${tick + 1} has the contacts and joint loads of this step.`));
  return card;
}
