// The panel's sections for when no object is chosen.

/** @import { Section } from "./section.js" */
import { make, tame } from "./dom.js";
import { objectLink } from "./section.js";
import { plainRows, tableOf } from "./table.js";
import { differingBodies, label } from "./take.js";

/** The most objects that are listed as differing. */
const LISTED = 12;
const CONTROLS = [
  ["drag, Q E W S", "orbit"], ["the same with Shift", "pan"], ["wheel, + −", "zoom"], ["R", "reset the view"],
  ["click, /", "choose an object"], ["F", "follow it"], ["Esc", "let it go"], ["Space", "play"],
  ["← →", "step; Shift for 10"], ["Home End", "first, last"], ["D", "first divergence"],
  ["C J G X", "contacts, joints, ghost, see through"], ["P, then ↑ ↓", "scroll this panel"],
];

/** @type {Section} */
export function differingSection({ moments, selected }) {
  const [a, b] = moments;
  if (selected !== null || !a || !b) return null;
  const found = differingBodies(moments);
  const content = () => {
    const rows = found.slice(0, LISTED).map(({ body, metres }) => {
      const size = metres < 0.001 ? `${metres.toExponential(1)} m` : `${metres.toFixed(3)} m`;
      const text = !b.bodies.has(body.id) ? "only in a" : !a.bodies.has(body.id) ? "only in b" : metres ? size : "in the same place";
      return make("tr", "", make("th", "", objectLink(body.id, label(body))), make("td", "", text));
    });
    return [make("table", "", make("tbody", "", ...rows))];
  };
  return { title: `${found.length === 1 ? "1 object differs" : `${found.length || "No"} objects differ`} in this state`, content };
}

/** @type {Section} */
export function filesSection({ about, selected }) {
  const content = () =>
    about.replays.flatMap(({ name, rows }, side) => [make("div", "ab"[side], tame(name)), tableOf(about, plainRows(rows))]);
  return selected === null ? { title: about.replays.length > 1 ? "The replays" : "The replay", content } : null;
}

/** @type {Section} */
export function controlsSection({ about, selected }) {
  return selected === null ? { title: "Controls", content: () => [tableOf(about, plainRows(CONTROLS))] } : null;
}
