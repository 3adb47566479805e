// Tables of values by key, with a column for each replay wherever the two differ.

/** @import { About } from "./data.js" */
import { make, tame } from "./dom.js";
import { apart, decimal } from "./exact.js";

/** The most rows in a table. Those that differ are the last to be left out. */
const MOST_ROWS = 400;

/**
 * @typedef {Map<string, string | bigint>} Sheet Each key's text, or a number's bits.
 * @typedef {{ key: string, values: (string | null | undefined)[], bits?: number | null }} Row It has two values if they differ.
 */

/** @param {Sheet[]} sheets One for each replay that has the state. @returns {Row[]} */
export function compareSheets(sheets) {
  return [...new Set(sheets.flatMap((sheet) => [...sheet.keys()]))].map((key) => {
    const [a, b] = sheets.map((sheet) => sheet.get(key));
    const bits = typeof a === "bigint" && typeof b === "bigint" ? Math.abs(Number(a - b)) : 0;
    const values = sheets.length > 1 && a !== b ? [a, b] : [a];
    return { key, values: values.map((value) => (typeof value === "bigint" ? decimal(value) : value)), bits };
  });
}

/** @param {Row} row */
export const isDiffering = ({ values }) => values.length > 1;

/** @param {About} about @param {Row[]} rows */
export function tableOf({ replays }, rows) {
  const kept = new Set([...rows.filter(isDiffering), ...rows.filter((row) => !isDiffering(row))].slice(0, MOST_ROWS));
  const table = make("table", "");
  if (rows.some(isDiffering)) {
    const headings = replays.map(({ name }, side) => make("th", "ab"[side], `${"ab"[side]}: ${tame(name)}`));
    table.append(make("thead", "", make("tr", "", ...headings)));
  }
  table.append(make("tbody", "", ...rows.filter((row) => kept.has(row)).map(rowOf)));
  if (rows.length > kept.size) table.append(make("caption", "", `and ${rows.length - kept.size} more`));
  return table;
}

/** @param {Row} row */
function rowOf(row) {
  const cells = row.values.map((value) => make("td", "", tame(value ?? "none")));
  const key = make("th", "", tame(row.key), make("small", "", apart(row.bits ?? 0)));
  return make("tr", isDiffering(row) ? "differs" : "", key, ...cells);
}

/** @param {string[][]} pairs Each a key and its value. @returns {Row[]} */
export const plainRows = (pairs) => pairs.map(([key, value]) => ({ key, values: [value] }));
