// Draws a picture with WebGL2, and finds what is under a pixel.

/** @import { Camera } from "./camera.js" */
/** @import { Vec } from "./data.js" */
/** @import { Meshes } from "./meshes.js" */
/** @import { Body } from "./take.js" */
import { across, cross, scale, sub } from "./math.js";
import { LINE_VERTEX, LIT_FRAGMENT, PLAIN_FRAGMENT, SOLID_VERTEX } from "./shaders.js";

/** A unit vector toward the light. @type {Vec} */
const SUN = [-0.36, 0.8, 0.48];
const SHADOW_PIXELS = 2048;
const LINE_PIXELS = 2;
/** Three vectors of four. */
const INSTANCE_FLOATS = 12;

/**
 * @typedef {[number, number, number, number]} Colour
 * @typedef {{ body: Body, colour: Colour }} Figure
 * @typedef {{ from: Vec, to: Vec, colour: Colour }} Line
 * @typedef {{ solid: Figure[], clear: Figure[], lines: Line[] }} Picture
 */

export class Renderer {
  #gl;
  #canvas;
  #meshes;
  #camera;
  /** By shape. @type {Map<number, WebGLVertexArrayObject>} */
  #arrays = new Map();
  #programs;
  #instances;
  #lineArray;
  #shadowTarget;
  #pickTarget;

  /** @param {HTMLCanvasElement} canvas @param {Meshes} meshes @param {Camera} camera */
  constructor(canvas, meshes, camera) {
    const gl = canvas.getContext("webgl2", { alpha: false });
    if (!gl) throw new Error("this browser has no WebGL2, or it is turned off");
    this.#gl = gl;
    this.#canvas = canvas;
    this.#meshes = meshes;
    this.#camera = camera;
    this.#programs = {
      lit: link(gl, SOLID_VERTEX, LIT_FRAGMENT),
      plain: link(gl, SOLID_VERTEX, PLAIN_FRAGMENT),
      line: link(gl, LINE_VERTEX, PLAIN_FRAGMENT),
    };
    this.#instances = gl.createBuffer();
    this.#lineArray = this.#instancedArray();
    this.#pickTarget = target(gl, 1, [[gl.COLOR_ATTACHMENT0, gl.RGBA8], [gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT24]]);
    // Its texture is made last, and so stays bound for the lit program.
    this.#shadowTarget = target(gl, SHADOW_PIXELS, [[gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT24]]);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LEQUAL);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** @param {Picture} picture */
  draw({ solid, clear, lines }) {
    const [gl, canvas, camera, { lit, plain, line }] = [this.#gl, this.#canvas, this.#camera, this.#programs];
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.ceil(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const [reach, right] = [camera.distance * 1.3, across(SUN)];
    const sunAxes = [0, 1, 2].flatMap((n) => [right[n], cross(SUN, right)[n], -SUN[n] / 4, 0].map((x) => x / reach));
    const [view, sunView] = [camera.matrix(width / height), [...sunAxes, 0, 0, 0, 1]];

    this.#begin(this.#shadowTarget, [0, 0, SHADOW_PIXELS, SHADOW_PIXELS], [0, 0, 0, 0]);
    this.#use(plain, sunView);
    this.#figures(solid);

    this.#begin(null, [0, 0, width, height], [0.115, 0.135, 0.175, 1]);
    const uniform = this.#use(lit, view);
    gl.uniformMatrix4fv(uniform("sunView"), false, sunView);
    gl.uniform3fv(uniform("sun"), SUN);
    gl.uniform3fv(uniform("eye"), scale(camera.back, camera.distance));
    gl.uniform1f(uniform("shadowTexel"), (2 * reach) / SHADOW_PIXELS);
    this.#figures(solid);

    gl.enable(gl.BLEND);
    gl.depthMask(false);
    gl.enable(gl.POLYGON_OFFSET_FILL);
    // The back of a surface is clear, so a room can be seen into from outside. It yields to a front in its own plane.
    gl.polygonOffset(1, 4);
    gl.cullFace(gl.FRONT);
    this.#figures(this.#surfaces([...solid, ...clear]));
    gl.cullFace(gl.BACK);
    // A ghost that is a few bits from its twin tints it evenly.
    gl.polygonOffset(-1, -4);
    this.#figures(clear);
    gl.disable(gl.POLYGON_OFFSET_FILL);

    const lineUniform = this.#use(line, view);
    gl.uniform2f(lineUniform("halfWidth"), LINE_PIXELS / canvas.clientWidth, LINE_PIXELS / canvas.clientHeight);
    gl.disable(gl.CULL_FACE);
    gl.bindVertexArray(this.#lineArray);
    this.#upload(lines, ({ from, to, colour }) => [...sub(from, camera.target), 0, ...sub(to, camera.target), 0, ...colour]);
    // Most joints and contacts are inside or between objects, so hidden lines show too, faintly.
    for (const [test, opacity] of [[gl.GREATER, 0.4], [gl.LEQUAL, 1]]) {
      gl.depthFunc(test);
      gl.uniform1f(lineUniform("opacity"), opacity);
      gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, lines.length);
    }
  }

  /** @param {Figure[]} figures */
  #surfaces(figures) {
    return figures.filter(({ body }) => this.#meshes.get(body.definition.shape).isOpen);
  }

  /**
   * The nearest figure that shows this side at a point of the canvas.
   * @param {Figure[]} all @param {number} x @param {number} y @param {"front" | "back"} side
   */
  pick(all, x, y, side = "front") {
    const figures = side === "back" ? this.#surfaces(all) : all;
    const [gl, { clientWidth: width, clientHeight: height }] = [this.#gl, this.#canvas];
    this.#begin(this.#pickTarget, [-Math.floor(x), Math.floor(y) + 1 - height, width, height], [0, 0, 0, 0]);
    if (side === "back") gl.cullFace(gl.FRONT);
    this.#use(this.#programs.plain, this.#camera.matrix(width / height));
    /** @type {(number: number) => Colour} */
    const coded = (number) => [(number & 255) / 255, ((number >> 8) & 255) / 255, (number >> 16) / 255, 1];
    this.#figures(figures.map(({ body }, at) => ({ body, colour: coded(at + 1) })));
    const pixel = new Uint8Array(4);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    const number = pixel[0] | (pixel[1] << 8) | (pixel[2] << 16);
    return number ? figures[number - 1].body : null;
  }

  /** @param {WebGLFramebuffer | null} into @param {Colour} viewport @param {Colour} background */
  #begin(into, viewport, background) {
    const gl = this.#gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, into);
    gl.viewport(...viewport);
    gl.depthMask(true);
    gl.disable(gl.BLEND);
    gl.enable(gl.CULL_FACE);
    gl.cullFace(gl.BACK);
    gl.clearColor(...background);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  }

  /** Gives a way to find the program's other uniforms. @param {WebGLProgram} program @param {number[]} view */
  #use(program, view) {
    const uniform = (/** @type {string} */ name) => this.#gl.getUniformLocation(program, name);
    this.#gl.useProgram(program);
    this.#gl.uniformMatrix4fv(uniform("view"), false, view);
    return uniform;
  }

  /** One call for each shape. @param {Figure[]} figures */
  #figures(figures) {
    const gl = this.#gl;
    for (const [shape, alike] of Map.groupBy(figures, ({ body }) => body.definition.shape)) {
      gl.bindVertexArray(this.#arrayOf(shape));
      this.#upload(alike, ({ body, colour }) => {
        const place = sub(this.#meshes.bounds(body).centre, this.#camera.target);
        return [...place, Number(body.definition.kind === "static"), ...body.rotation, ...colour];
      });
      gl.drawElementsInstanced(gl.TRIANGLES, this.#meshes.get(shape).indices.length, gl.UNSIGNED_INT, 0, alike.length);
    }
  }

  /** @template T @param {T[]} items @param {(item: T) => number[]} floatsOf */
  #upload(items, floatsOf) {
    const floats = new Float32Array(INSTANCE_FLOATS * items.length);
    items.forEach((item, at) => floats.set(floatsOf(item), INSTANCE_FLOATS * at));
    this.#gl.bindBuffer(this.#gl.ARRAY_BUFFER, this.#instances);
    this.#gl.bufferData(this.#gl.ARRAY_BUFFER, floats, this.#gl.STREAM_DRAW);
  }

  /** @param {number} shape */
  #arrayOf(shape) {
    const [gl, known] = [this.#gl, this.#arrays.get(shape)];
    if (known) return known;
    const [mesh, array] = [this.#meshes.get(shape), this.#instancedArray()];
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, mesh.indices, gl.STATIC_DRAW);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, mesh.vertices, gl.STATIC_DRAW);
    for (const location of [0, 1]) {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, 3, gl.FLOAT, false, 24, 12 * location);
    }
    this.#arrays.set(shape, array);
    return array;
  }

  /** Makes and binds a vertex array that takes locations 2 to 4 from the instances. */
  #instancedArray() {
    const [gl, array] = [this.#gl, this.#gl.createVertexArray()];
    gl.bindVertexArray(array);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#instances);
    for (const location of [2, 3, 4]) {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, 4, gl.FLOAT, false, 4 * INSTANCE_FLOATS, 16 * (location - 2));
      gl.vertexAttribDivisor(location, 1);
    }
    return array;
  }
}

/** @param {WebGL2RenderingContext} gl @param {string} vertex @param {string} fragment */
function link(gl, vertex, fragment) {
  const program = gl.createProgram();
  const logs = [vertex, fragment].map((source) => {
    const shader = gl.createShader(source === vertex ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER);
    if (!shader) throw new Error("the graphics context was lost");
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    return gl.getShaderInfoLog(shader);
  });
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(logs.join("") + gl.getProgramInfoLog(program));
  return program;
}

/** A square to draw into. @param {WebGL2RenderingContext} gl @param {number} side @param {number[][]} layers */
function target(gl, side, layers) {
  const framebuffer = gl.createFramebuffer();
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  for (const [attachment, format] of layers) {
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, format, side, side);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, attachment, gl.TEXTURE_2D, texture, 0);
  }
  return framebuffer;
}
