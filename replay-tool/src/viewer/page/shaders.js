// The programs. Points are relative to the camera's target.

const GLSL = "#version 300 es\nprecision highp float;\n";

export const SOLID_VERTEX = `${GLSL}
layout(location = 0) in vec3 point;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 place; // w is 1 for a static object
layout(location = 3) in vec4 turn;
layout(location = 4) in vec4 colour;
uniform mat4 view;
out vec3 world, local, curve;
flat out vec4 paint;
flat out float isStatic;

vec3 turned(vec3 v) { return v + 2.0 * cross(turn.xyz, cross(turn.xyz, v) + turn.w * v); }

void main() {
  world = place.xyz + turned(point);
  local = point;
  curve = turned(normal);
  paint = colour;
  isStatic = place.w;
  gl_Position = view * vec4(world, 1.0);
}`;

export const LIT_FRAGMENT = `${GLSL}
in vec3 world, local, curve;
flat in vec4 paint;
flat in float isStatic;
uniform mat4 sunView;
uniform vec3 sun, eye;
uniform float shadowTexel;
uniform highp sampler2DShadow shadows;
out vec4 pixel;

float sunlight(vec3 normal) {
  vec3 at = (sunView * vec4(world + normal * shadowTexel * 2.5, 1.0)).xyz;
  float lit = 0.0, texel = 1.0 / float(textureSize(shadows, 0).x);
  for (int tap = 0; tap < 4; tap++) {
    lit += texture(shadows, at * 0.5 + 0.5 + vec3(vec2(tap & 1, tap >> 1) - 0.5, 0.0) * texel) / 4.0;
  }
  return mix(lit, 1.0, smoothstep(0.9, 1.0, max(abs(at.x), max(abs(at.y), abs(at.z)))));
}

// Lines a metre apart, which fade before they crowd. An axis that a face lies flat across has none.
float grid() {
  vec3 width = fwidth(local);
  vec3 line = 1.0 - min(abs(fract(local + 0.5) - 0.5) / max(width, 1e-9), 1.0);
  line *= step(0.02 * length(width), width) * (1.0 - smoothstep(0.05, 0.3, width));
  return max(line.x, line.z);
}

void main() {
  vec3 face = normalize(cross(dFdx(world), dFdy(world)));
  bool isRound = dot(curve, curve) > 0.01;
  vec3 normal = isRound ? normalize(curve) : face, toEye = normalize(eye - world);
  // Quarters in two shades show a round body turning.
  float quarters = isRound && local.x * local.z > 0.0 ? 0.74 : 1.0;
  vec3 base = pow(paint.rgb, vec3(2.2)) * mix(quarters, 1.0 - 0.22 * grid(), isStatic);
  float direct = max(dot(normal, sun), 0.0) * sunlight(normal), facing = max(dot(normal, toEye), 0.0);
  vec3 sky = mix(vec3(0.13, 0.12, 0.13), vec3(0.25, 0.28, 0.35), normal.y * 0.5 + 0.5);
  float shine = pow(max(dot(normal, normalize(sun + toEye)), 0.0), 40.0) * direct * (isRound ? 0.25 : 0.0);
  vec3 light = base * (sky + 0.22 * facing + vec3(0.74, 0.69, 0.6) * direct) + shine;
  bool isClear = paint.a < 1.0;
  pixel = vec4(isClear ? paint.rgb * (0.75 + 0.25 * normal.y) : pow(light, vec3(1.0 / 2.2)), paint.a);
  if (isClear && isRound) pixel.a += 0.4 * pow(1.0 - facing, 2.0);
  // A back face is hatched, since nothing collides with it.
  bool isStripe = fract((gl_FragCoord.x + gl_FragCoord.y) / 10.0) < 0.35;
  if (!gl_FrontFacing) pixel = vec4(paint.rgb * (isStripe ? 1.25 : 0.6), paint.a * (isStripe ? 0.6 : 0.35));
}`;

/** For shadows and for picking. */
export const PLAIN_FRAGMENT = `${GLSL}
flat in vec4 paint;
out vec4 pixel;
void main() { pixel = paint; }`;

/** Each line is a strip of four vertices, since WebGL's own lines are one pixel wide. */
export const LINE_VERTEX = `${GLSL}
layout(location = 2) in vec4 start;
layout(location = 3) in vec4 end;
layout(location = 4) in vec4 colour;
uniform mat4 view;
uniform vec2 halfWidth;
uniform float opacity;
flat out vec4 paint;

void main() {
  vec4 a = view * vec4(start.xyz, 1.0), b = view * vec4(end.xyz, 1.0);
  vec2 along = (b.xy * a.w - a.xy * b.w) / halfWidth;
  vec2 side = vec2(-along.y, along.x) / max(length(along), 1e-20) * (gl_VertexID % 2 == 0 ? 1.0 : -1.0);
  gl_Position = gl_VertexID < 2 ? a : b;
  gl_Position.xy += side * halfWidth * gl_Position.w;
  paint = vec4(colour.rgb, colour.a * opacity);
}`;
