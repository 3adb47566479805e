// Draws the world's lines in perspective. The camera is above and behind the player, and looks along -Z.

/** Colours and widths, in the order of `Colour` in `src/picture.rs`. Later ones are drawn on top. */
const PENS = /** @type {const} */ ([
  ["#56637a", 1],
  ["#8fa6c9", 1.25],
  ["#e8ecf2", 1.25],
  ["#ffc857", 1.25],
  ["#ff8f85", 1.5],
  ["#6fe3a1", 2],
]);
const NUMBERS_PER_LINE = 7;
const PITCH_RADIANS = 0.75;
const [SINE, COSINE] = [Math.sin(PITCH_RADIANS), Math.cos(PITCH_RADIANS)];
const DISTANCE_METRES = 13;
const NEAR_METRES = 0.5;

/**
 * A point as the camera has it: to the right, upward and ahead.
 * @param {Float32Array} numbers
 * @param {number} at
 */
function seen(numbers, at) {
  const [x, y, z] = [numbers[at], numbers[at + 1], numbers[at + 2]];
  return [x, y * COSINE - z * SINE, DISTANCE_METRES - y * SINE - z * COSINE];
}

/**
 * Moves a point that is behind the camera along its line until it is in view.
 * @param {number[]} point
 * @param {number[]} other
 */
function clipped(point, other) {
  if (point[2] >= NEAR_METRES) return point;
  const share = (NEAR_METRES - point[2]) / (other[2] - point[2]);
  return point.map((part, axis) => part + (other[axis] - part) * share);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Float32Array} lines From `Session.lines`.
 */
export function drawWorld(canvas, lines) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  if (!context) return;

  const focalPixels = 1.15 * Math.sqrt(Math.min(width, height) * height);
  /** @type {(point: number[]) => [number, number]} */
  const pixel = ([x, y, depth]) => [width / 2 + (focalPixels * x) / depth, height / 2 - (focalPixels * y) / depth];
  context.clearRect(0, 0, width, height);
  PENS.forEach(([colour, pixels], pen) => {
    context.strokeStyle = colour;
    context.lineWidth = pixels * devicePixelRatio;
    for (let at = 0; at < lines.length; at += NUMBERS_PER_LINE) {
      if (lines[at + 6] !== pen) continue;
      const [from, to] = [seen(lines, at), seen(lines, at + 3)];
      if (from[2] < NEAR_METRES && to[2] < NEAR_METRES) continue;
      context.beginPath();
      context.moveTo(...pixel(clipped(from, to)));
      context.lineTo(...pixel(clipped(to, from)));
      context.stroke();
    }
  });
}
