// Merges visible faces into rectangles (greedy meshing), and those into vertex arrays.

import { axesOf, fillTable, findFaces, TOO_DETAILED } from "./faces.js";

const MAX_QUADS = 4e6;

/** Four vertices a quad: x, y, z and side in `corners`; red, green, blue and occlusion in `paint`. */
class Quads {
  count = 0;
  corners = new Uint16Array(16 * 1024);
  paint = new Uint8Array(16 * 1024);

  constructor(colors) {
    this.colors = colors;
  }

  add(side, layer, row, column, rows, columns, color, occlusion) {
    if (16 * this.count === this.corners.length) this.#grow();
    const { axis, rowAxis, columnAxis } = axesOf(side);
    for (let corner = 0, at = 16 * this.count++; corner < 4; corner++, at += 4) {
      this.corners[at + axis] = layer + (side & 1);
      this.corners[at + rowAxis] = row + (corner >> 1) * rows;
      this.corners[at + columnAxis] = column + (corner & 1) * columns;
      this.corners[at + 3] = side;
      for (let channel = 0; channel < 3; channel++) {
        this.paint[at + channel] = this.colors[3 * (color - 1) + channel];
      }
      this.paint[at + 3] = 85 * ((occlusion >> (2 * corner)) & 3);
    }
  }

  #grow() {
    if (this.count >= MAX_QUADS) throw new Error(TOO_DETAILED);
    for (const name of ["corners", "paint"]) {
      const larger = new this[name].constructor(16 * Math.min(2 * this.count, MAX_QUADS));
      larger.set(this[name]);
      this[name] = larger;
    }
  }
}

function runMatches(table, start, length, color, occlusion) {
  for (let at = start; at < start + length; at++) {
    if (table.colors[at] !== color || table.occlusion[at] !== occlusion) return false;
  }
  return true;
}

/** Leaves the table empty. A quad grows only in a direction along which its occlusion is even. */
function mergeLayer(quads, table, size, side, layer, places) {
  const { rowAxis, columnAxis } = axesOf(side);
  const columns = size[columnAxis];
  for (const place of places) {
    const color = table.colors[place];
    if (!color) continue;
    const occlusion = table.occlusion[place];
    const row = Math.floor(place / columns);
    const column = place - row * columns;
    const widest = (occlusion & 0x33) === ((occlusion >> 2) & 0x33) ? columns - column : 1;
    const tallest = (occlusion & 0x0f) === occlusion >> 4 ? size[rowAxis] - row : 1;
    let wide = 1;
    let tall = 1;
    while (wide < widest && runMatches(table, place + wide, 1, color, occlusion)) wide++;
    while (tall < tallest && runMatches(table, place + tall * columns, wide, color, occlusion)) {
      tall++;
    }
    for (let at = place; at < place + tall * columns; at += columns) {
      table.colors.fill(0, at, at + wide);
    }
    quads.add(side, layer, row, column, tall, wide, color, occlusion);
  }
}

// Corners in counter-clockwise order, seen from outside, for each side.
const OUTLINES = [false, true, true, false, false, true].map((rowsFirst) =>
  rowsFirst ? [0, 2, 3, 1] : [0, 1, 3, 2],
);
const FAN = [0, 1, 2, 0, 2, 3];

/** Cuts each quad along its darker diagonal, so that occlusion spreads the same way everywhere. */
function triangulate({ count, corners, paint }) {
  const indices = new Uint32Array(6 * count);
  for (let quad = 0; quad < count; quad++) {
    const at = 16 * quad + 3;
    const outline = OUTLINES[corners[at]];
    const turn = paint[at] + paint[at + 12] >= paint[at + 4] + paint[at + 8] ? 0 : 1;
    for (let n = 0; n < 6; n++) indices[6 * quad + n] = 4 * quad + outline[(FAN[n] + turn) & 3];
  }
  return indices;
}

export function meshBuild(build) {
  const { size } = build;
  const { faces, blocks } = findFaces(build);
  const area = Math.max(size[0] * size[1], size[0] * size[2], size[1] * size[2]);
  const table = { colors: new Uint32Array(area), occlusion: new Uint8Array(area) };
  const quads = new Quads(build.colors);
  for (const [side, layers] of faces.entries()) {
    for (const [layer, places] of layers.entries()) {
      fillTable(table, build, side, layer, places);
      mergeLayer(quads, table, size, side, layer, places);
    }
  }
  const surface = {
    corners: quads.corners.slice(0, 16 * quads.count),
    paint: quads.paint.slice(0, 16 * quads.count),
    indices: triangulate(quads),
  };
  return { surface, faces, blocks };
}
