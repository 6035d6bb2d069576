// Light multiplies sRGB values directly, so that a top face in full sun shows its own colour.

import { SUN } from "./light.js";

const PLACE = `
  precision highp float;
  uniform mat4 projectionMatrix, modelViewMatrix;
  in vec4 position;
  vec4 projected() { return projectionMatrix * modelViewMatrix * vec4(position.xyz, 1.0); }
`;

export const BLOCKS = {
  vertexShader: `${PLACE}
    const vec3 SUN = vec3(${SUN.join(", ")});
    const vec3 SUNLIGHT = vec3(0.31, 0.255, 0.15);
    // Sky and bounced light for each side. No two that meet are equal, so shade keeps its shape.
    const vec3 AMBIENT[6] = vec3[](
      vec3(0.62, 0.64, 0.70), vec3(0.66, 0.69, 0.77), vec3(0.52, 0.51, 0.53),
      vec3(0.72, 0.76, 0.83), vec3(0.73, 0.75, 0.81), vec3(0.69, 0.71, 0.77));
    uniform mat4 toSunMap;
    uniform float sunTexel;
    in vec4 paint;
    centroid out float occlusion;
    out vec3 shaded, sunlit, onSunMap, onGrid;

    void main() {
      int side = int(position.w);
      vec3 axis = vec3(equal(ivec3(side >> 1), ivec3(0, 1, 2)));
      vec3 normal = axis * float(2 * (side & 1) - 1);
      // Black has a sheen, or a black build would be a flat shape.
      vec3 color = paint.rgb + 0.13 * pow(1.0 - max(paint.r, max(paint.g, paint.b)), 5.0);
      shaded = color * AMBIENT[side];
      sunlit = color * SUNLIGHT * sqrt(max(dot(normal, SUN), 0.0) / SUN.y);
      occlusion = paint.a;
      // Looking up a little way off the face keeps it from shadowing itself.
      onSunMap = 0.5 + 0.5 * (toSunMap * vec4(position.xyz + 1.7 * sunTexel * normal, 1.0)).xyz;
      onGrid = position.xyz - 0.5 * normal;
      // Quads overlap by a fraction of a pixel, or light would sparkle through their T-junctions.
      vec3 alongRow = side < 2 ? vec3(0, 1, 0) : vec3(1, 0, 0);
      vec2 corner = vec2(gl_VertexID & 2, 2 * (gl_VertexID & 1)) - 1.0;
      vec3 outward = corner.x * alongRow + corner.y * (1.0 - axis - alongRow);
      gl_Position = projected();
      gl_Position += projectionMatrix * modelViewMatrix * vec4(8e-5 * gl_Position.w * outward, 0.0);
    }`,
  fragmentShader: `
    precision highp float;
    uniform highp sampler2DShadow sunMap;
    uniform float sunSpread;
    centroid in float occlusion;
    in vec3 shaded, sunlit, onSunMap, onGrid;
    out vec4 pixel;

    float sunAt(float x, float y) {
      return texture(sunMap, onSunMap + sunSpread * vec3(x, y, 0.0));
    }

    // A faint tone for each block and a seam between blocks; both fade before they would shimmer.
    float blockTexture() {
      vec3 width = fwidth(onGrid) + 1e-5;
      float blur = max(width.x, max(width.y, width.z));
      vec3 mixed = fract(floor(onGrid) * vec3(0.1371, 0.2713, 0.1937));
      float tone = fract(dot(mixed, mixed.yzx + 19.19) * (mixed.x + mixed.y + mixed.z + 7.7)) - 0.5;
      vec3 seams = clamp((abs(fract(onGrid) - 0.5) - 0.475) / width + 0.5, 0.0, 1.0);
      float seam = max(seams.x, max(seams.y, seams.z));
      return 1.0 + 0.05 * tone * clamp(1.5 - 1.5 * blur, 0.0, 1.0)
        - 0.09 * seam * clamp(1.0 - 3.0 * blur, 0.0, 1.0);
    }

    void main() {
      float sun = sunAt(-1.0, -1.0) + sunAt(1.0, -1.0) + sunAt(-1.0, 1.0) + sunAt(1.0, 1.0);
      float open = 1.0 - occlusion * (0.2 + 0.2 * occlusion);
      pixel = vec4((shaded + 0.25 * sun * sunlit) * open * blockTexture(), 1.0);
    }`,
};

export const DEPTH = {
  vertexShader: `${PLACE} void main() { gl_Position = projected(); }`,
  fragmentShader: "out lowp vec4 pixel; void main() { pixel = vec4(0.0); }",
};

export const GROUND = {
  vertexShader: `${PLACE}
    out vec2 place;
    void main() {
      place = position.xz + 0.5;
      gl_Position = projected();
    }`,
  fragmentShader: `
    precision mediump float;
    uniform sampler2D shade;
    in vec2 place;
    out vec4 pixel;
    void main() { pixel = vec4(0.02, 0.03, 0.08, texture(shade, place).r); }`,
};
