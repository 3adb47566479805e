// What the command writes into the page. Ids are text, and a track is base 64.

/**
 * @typedef {[number, number, number]} Vec
 * @typedef {[number, number, number, number]} Quat
 * @typedef {{ position: Vec, rotation: Quat }} Pose
 *
 * @typedef {{ type: "box", size: Vec }
 *   | { type: "sphere", radius: number }
 *   | { type: "capsule" | "cylinder", radius: number, height: number }
 *   | { type: "hull", vertices: Vec[], polygons: number[][] }
 *   | { type: "compound", parts: (Pose & { shape: Shape })[] }
 *   | { type: "mesh", vertices: Vec[], triangles: number[][] }
 *   | { type: "heightfield", size: [number, number], heights: number[][], material_of?: (number | null)[] }} Shape
 *
 * @typedef {object} Definition Everything about an object but its motion.
 * @property {string | null} name
 * @property {number} shape
 * @property {string} kind
 * @property {boolean} sensor
 * @property {[string, string][]} joints Each one's path, and its JSON as in a scene file.
 * @property {[string, string][]} rows
 *
 * @typedef {object} Change
 * @property {string | null} id
 * @property {string} owner
 * @property {string} property
 * @property {string | null} a
 * @property {string | null} b
 * @property {number | null} bits How far apart two numbers are.
 *
 * @typedef {object} Divergence
 * @property {number} tick
 * @property {string} cause
 * @property {string} why
 * @property {string} moment When the changes were read.
 * @property {boolean} isExact Whether that is within its tick.
 * @property {Change[]} changes
 * @property {number} count How many changes there are, listed or not.
 *
 * @typedef {object} Source
 * @property {string} name
 * @property {string | null} machine
 * @property {[string, string][]} rows
 * @property {number} firstTick Of the replay, whatever the page holds.
 * @property {number} lastTick
 * @property {boolean} isSession
 * @property {{ kind: string, from: number, to: number }[]} resyncs
 *
 * @typedef {object} About
 * @property {number} tickRate
 * @property {number} every The page keeps one tick in this many.
 * @property {Source[]} replays
 * @property {Divergence | null} divergence
 * @property {{ sharesPlay: boolean, fork: number | null } | null} comparison
 * @property {string[]} notes
 *
 * @typedef {{ shapes: Shape[], definitions: Definition[], texts: string[] }} Catalogue
 * @typedef {[a: string, b: string, track: string, points: string[]]} StoredPair
 *
 * @typedef {object} StoredTake
 * @property {string} ticks
 * @property {[id: string, track: string, loads: string[], wheels: string[]][]} objects
 * @property {StoredPair[]} contacts
 * @property {{ inputs: [string, string][], state: [string, string][], stateTick: string }} game
 *
 * @typedef {{ about: About, film: { catalogue: Catalogue, takes: StoredTake[], gaps: string } }} Data
 */

/** @returns {Data} */
export const readData = () => JSON.parse(document.getElementById("data")?.textContent ?? "");

/** Parses JSON with each number left as its text, since a double cannot hold them all. @param {string} json */
export const parseExactly = (json) =>
  JSON.parse(json.replace(/"(?:[^"\\]|\\.)*"|-?\d[\d.]*/g, (token) => (token[0] === '"' ? token : `"${token}"`)));
