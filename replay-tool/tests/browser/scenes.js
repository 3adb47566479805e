// Parts of scenes that several tests use.

export const WEIGHTLESS = { tick_rate: 64, gravity: [0, 0, 0], sleep: false };
export const BALL = { name: "ball", shape: { type: "sphere", radius: 0.5 }, dynamic: true, mass: 2 };
export const POST = { name: "post", shape: { type: "box", size: [0.2, 0.2, 0.2] }, position: [0, -1, 0] };
export const drift = (events = [], velocity = [2, 0, 0]) => ({ world: WEIGHTLESS, objects: [{ ...BALL, velocity }, POST], events });
export const FLOOR = { name: "floor", shape: { type: "box", size: [20, 1, 20] }, position: [0, -0.5, 0] };
export const CRATE = { name: "crate", shape: { type: "box", size: [1, 1, 1] }, position: [0, 0.5, 0], dynamic: true, mass: 10 };
