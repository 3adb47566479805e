// Ways to tell what a canvas shows.

import { pixels } from "./rig.js";

export const isLit = ({ r, g, b }) => r + g + b > 170;
export const isPink = ({ r, g, b }) => r > g + 40 && b > g + 20;
export const isAmber = ({ r, g, b }) => r > 200 && g > 140 && b < 120;
export const count = async (id, wanted) => (await pixels(id)).filter(wanted).length;
export const changed = (before, after) => before.filter(({ r }, at) => Math.abs(r - after[at].r) > 8).length;
export const isRed = ({ r, g, b }) => r > 220 && g < 90 && b < 80;
/** The chosen object's colour, in any light. */
export const isYellow = ({ r, g, b }) => r > 90 && g > 0.8 * r && g < r && b < 0.65 * r;
