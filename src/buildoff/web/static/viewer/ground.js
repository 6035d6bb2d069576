// Paints the soft shadow on the ground once, so that drawing it costs one texture look-up.

import { axesOf } from "./faces.js";
import { SUN } from "./light.js";

const SIDE = 192;
const SUN_SHADE = 0.24;
const CONTACT_SHADE = 0.4;
const UNDERSIDE = 2;
// How far a shadow moves along x and z for each block of height.
const SLANT = [-SUN[0] / SUN[1], -SUN[2] / SUN[1]];

function forEachFace(faces, size, side, visit) {
  const { axis, rowAxis, columnAxis } = axesOf(side);
  const cell = [0, 0, 0];
  for (const [layer, places] of faces[side].entries()) {
    cell[axis] = layer;
    for (const place of places) {
      cell[rowAxis] = Math.floor(place / size[columnAxis]);
      cell[columnAxis] = place % size[columnAxis];
      visit(cell[0], cell[1], cell[2]);
    }
  }
}

/** Darkens the texels under a block that stands at x, z. */
function stamp(map, { left, back, span }, x, z, shade) {
  const scale = SIDE / span;
  const lastColumn = Math.floor((x + 1 - left) * scale);
  const lastRow = Math.floor((z + 1 - back) * scale);
  for (let row = Math.floor((z - back) * scale); row <= lastRow; row++) {
    for (let column = Math.floor((x - left) * scale); column <= lastColumn; column++) {
      map[row * SIDE + column] = Math.max(map[row * SIDE + column], shade);
    }
  }
}

/** Averages along rows and transposes, so that two calls blur both ways. */
function blurRows(map, radius) {
  const blurred = new Float32Array(map.length);
  for (let row = 0; row < SIDE; row++) {
    let sum = 0;
    for (let column = -radius; column < SIDE; column++) {
      if (column + radius < SIDE) sum += map[row * SIDE + column + radius];
      if (column > radius) sum -= map[row * SIDE + column - radius - 1];
      if (column >= 0) blurred[column * SIDE + row] = sum / (2 * radius + 1);
    }
  }
  return blurred;
}

function blur(map, radius) {
  let blurred = map;
  for (let pass = 0; pass < 4; pass++) blurred = blurRows(blurred, radius);
  return blurred;
}

/** The square that holds the footprint and the whole shadow, with a margin for the blur. */
function shadowSquare([width, , depth], height) {
  const [dx, dz] = SLANT.map((slant) => slant * height);
  const span = 1.25 * Math.max(width + Math.abs(dx), depth + Math.abs(dz));
  return { left: (width + dx - span) / 2, back: (depth + dz - span) / 2, span };
}

/** The shadow of a build whose lowest block is `lift` blocks above the ground. */
export function paintGround(faces, size, lift) {
  const height = size[1] + lift;
  const square = shadowSquare(size, height);
  const cast = new Float32Array(SIDE * SIDE);
  const contact = new Float32Array(SIDE * SIDE);
  for (const side of faces.keys()) {
    forEachFace(faces, size, side, (x, y, z) => {
      const up = y + lift + 0.5;
      const shade = SUN_SHADE * (1 - (0.55 * up) / height);
      stamp(cast, square, x + SLANT[0] * up, z + SLANT[1] * up, shade);
    });
  }
  forEachFace(faces, size, UNDERSIDE, (x, y, z) => {
    stamp(contact, square, x, z, CONTACT_SHADE / (1 + (25 * (y + lift)) / square.span));
  });
  const [sun, sky] = [blur(cast, 2), blur(contact, 5)];
  const shade = Uint8Array.from(sun, (_, at) => 255 * (1 - (1 - sun[at]) * (1 - sky[at])) + 0.5);
  return { ...square, lift, side: SIDE, shade };
}
