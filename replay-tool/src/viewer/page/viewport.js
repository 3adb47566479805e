// The view of the world: its camera and its canvas. Without WebGL it draws nothing, and the rest of the page goes on.

/** @import { Shape } from "./data.js" */
/** @import { Picture } from "./renderer.js" */
/** @import { Body } from "./take.js" */
import { Camera } from "./camera.js";
import { add, clamp, enclose, sub } from "./math.js";
import { Meshes } from "./meshes.js";
import { Renderer } from "./renderer.js";

/** The radius of the view around an object that is looked for: with its surroundings, and then closely if it is hidden. */
const REACHES = [(/** @type {number} */ radius) => Math.min(4 * radius, radius + 3), (/** @type {number} */ radius) => 1.2 * radius];
/** The ways to look at it from: each a turn from the present one, and a pitch, in radians. */
const VANTAGES = [[0, 0.6], [Math.PI, 0.6], [0, 1.4], [Math.PI / 2, 0.2], [-Math.PI / 2, 0.2], [0, -0.5]];

export class Viewport {
  camera = new Camera();
  /** Why nothing is drawn, while nothing is. @type {string | null} */
  problem = null;
  meshes;
  #canvas;
  /** @type {Renderer | null} */
  #renderer = null;

  /** @param {HTMLCanvasElement} canvas @param {Shape[]} shapes @param {() => void} changed Called when `problem` does. */
  constructor(canvas, shapes, changed) {
    this.#canvas = canvas;
    this.meshes = new Meshes(shapes);
    this.#open();
    canvas.addEventListener("webglcontextlost", (event) => {
      // Or the browser would not restore it.
      event.preventDefault();
      [this.#renderer, this.problem] = [null, "the browser has taken its graphics context away"];
      changed();
    });
    canvas.addEventListener("webglcontextrestored", () => {
      this.#open();
      changed();
    });
  }

  #open() {
    try {
      [this.#renderer, this.problem] = [new Renderer(this.#canvas, this.meshes, this.camera), null];
    } catch (error) {
      this.problem = error instanceof Error ? error.message : String(error);
    }
  }

  /** @param {Picture} picture */
  draw(picture) {
    this.#renderer?.draw(picture);
  }

  /** A clear thing is picked unless it would hide a body that moves. @param {Picture} picture @param {number} x @param {number} y */
  pick({ solid, clear }, x, y) {
    const hit = this.#renderer?.pick(solid, x, y);
    if (hit && hit.definition.kind !== "static") return hit;
    const all = [...solid, ...clear.filter(({ body }) => body.definition.sensor || body.definition.kind !== "static")];
    return this.#renderer?.pick(all, x, y) ?? this.#renderer?.pick(all, x, y, "back");
  }

  /** Frames what can move, with some of its surroundings, since the ground may be vast. @param {Body[]} bodies */
  reset(bodies) {
    const movers = bodies.filter((body) => body.definition.kind !== "static");
    const [all, moving] = [bodies, movers].map((some) => this.#around(some));
    Object.assign(this.camera, new Camera());
    const radius = clamp(all.radius, moving.radius * 1.15, moving.radius * 1.1 + 1);
    this.camera.frame(movers.length ? { ...moving, radius } : all);
  }

  /** @param {Body[]} bodies */
  #around(bodies) {
    return enclose(bodies.flatMap((body) => {
      const { centre, radius } = this.meshes.bounds(body);
      return [add, sub].map((toward) => toward(centre, [radius * 0.6, radius * 0.6, radius * 0.6]));
    }));
  }

  /**
   * Goes near an object, on a side from which nothing hides it, if there is one.
   * @param {Body} body
   * @param {Picture} picture
   * @param {number} travel Metres to leave for it to move in.
   */
  find(body, { solid }, travel) {
    const [{ camera }, { centre, radius }, { yaw }] = [this, this.meshes.bounds(body), this.camera];
    const figures = [...solid, { body, colour: solid[0]?.colour ?? [1, 1, 1, 1] }];
    const views = REACHES.flatMap((of) => VANTAGES.map(([turn, pitch]) => ({ reach: of(radius), turn, pitch })));
    const take = (/** @type {typeof views[0]} */ { reach, turn, pitch }) => {
      Object.assign(camera, { yaw: yaw + turn, pitch }).frame({ centre, radius: reach + travel });
    };
    const isClear = views.some((view) => {
      take(view);
      return this.#renderer?.pick(figures, this.#canvas.clientWidth / 2, this.#canvas.clientHeight / 2)?.id === body.id;
    });
    if (!isClear) take(views[0]);
  }
}
