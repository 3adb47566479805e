// Fixed-point numbers as text.

/** Least bits in 1. */
export const ONE = 2 ** 32;

/** The shortest decimal that reads back to these bits, as the command prints it. @param {bigint} bits */
export function decimal(bits) {
  const [size, one] = [bits < 0n ? -bits : bits, BigInt(ONE)];
  for (let places = 0, power = 1n; ; places++, power *= 10n) {
    const digits = divideToNearest(size * power, one);
    if (divideToNearest(digits * one, power) !== size) continue;
    const fraction = places ? `.${String(digits % power).padStart(places, "0")}` : "";
    return `${bits < 0n ? "-" : ""}${digits / power}${fraction}`;
  }
}

/** A tie goes to the even number. @type {(a: bigint, b: bigint) => bigint} */
function divideToNearest(a, b) {
  const [whole, twiceRest] = [a / b, (a % b) * 2n];
  return twiceRest > b || (twiceRest === b && whole % 2n === 1n) ? whole + 1n : whole;
}

/** Two decimals that are a few bits apart look alike, so this says how far apart they are. @param {number} bits */
export const apart = (bits) => (bits > 0 && bits < 1000 ? `${bits} least bit${bits === 1 ? "" : "s"} apart` : "");
