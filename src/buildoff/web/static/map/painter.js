// Draws one frame: only the cells in view, from bitmaps of about the size that they appear.

import { CELL, scatter } from "./layout.js";
import { groundOf, SPRITE, square } from "./scenery.js";

const BUILD = 150;
const DUELLIST = 104;
const LABEL_ZOOM = 0.55;
const dark = matchMedia("(prefers-color-scheme: dark)");

/** A pen for the canvas in world units, on open sea. A view is `x`, `y`, `zoom` and `density`. */
export function seaOn(canvas, { x, y, zoom, density }) {
  const pen = canvas.getContext("2d", { alpha: false });
  const scale = zoom * density;
  pen.resetTransform();
  pen.fillStyle = dark.matches ? "#1d3a5f" : "#7fcdea";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.setTransform(scale, 0, 0, scale, canvas.width / 2 - x * scale, canvas.height / 2 - y * scale);
  return pen;
}

/** Gives the number of cells drawn. `pictureOf(lot, name, pixels, distance)` may have none yet. */
export function paint(canvas, view, cells, pictureOf, marked = []) {
  const pen = seaOn(canvas, view);
  const scale = view.zoom * view.density;
  const margin = CELL * 0.75;
  const reach = { x: canvas.width / 2 / scale + margin, y: canvas.height / 2 / scale + margin };
  const seen = cells.filter(
    ({ x, y }) => Math.abs(x - view.x) < reach.x && Math.abs(y - view.y) < reach.y,
  );
  if (view.zoom > 0.3) waves(pen, view, reach);

  const detail = 2 ** Math.min(Math.ceil(Math.log2(scale)), 2);
  for (const cell of seen) {
    const { left, top, width, height } = SPRITE;
    pen.drawImage(groundOf(cell, detail), cell.x + left, cell.y + top, width, height);
    if (marked.includes(cell)) outline(pen, cell);
    if (cell.lot) builds(pen, cell, view, scale, pictureOf);
  }
  for (const cell of view.zoom >= LABEL_ZOOM ? seen : []) {
    if (cell.lot && !marked.includes(cell)) label(pen, cell, view.zoom, false);
  }
  for (const cell of marked) if (cell) label(pen, cell, view.zoom, true);
  return seen.length;
}

function waves(pen, view, reach) {
  const step = 130;
  pen.fillStyle = "rgb(255 255 255 / 22%)";
  for (let row = Math.floor((view.y - reach.y) / step); row * step < view.y + reach.y; row++) {
    const first = Math.floor((view.x - reach.x) / step);
    for (let column = first; column * step < view.x + reach.x; column++) {
      const seed = scatter(column, row);
      pen.fillRect(column * step + (seed % 90), row * step + ((seed >>> 8) % 90), 30, 4);
    }
  }
}

function outline(pen, cell) {
  pen.beginPath();
  for (const { x, y } of square(0.86, 4)) pen.lineTo(cell.x + x, cell.y + y);
  pen.closePath();
  Object.assign(pen, { strokeStyle: "#2459cf", lineWidth: 5, lineJoin: "round" });
  pen.stroke();
}

function builds(pen, { x, y, lot }, view, scale, pictureOf) {
  const isDuel = lot.pictures.length > 1;
  const side = isDuel ? DUELLIST : BUILD;
  const distance = Math.hypot(x - view.x, y - view.y);
  for (const [index, name] of lot.pictures.entries()) {
    const picture = pictureOf(lot, name, side * scale, distance);
    const middle = isDuel ? x + (index - 0.5) * side * 0.9 : x;
    if (picture) pen.drawImage(picture, middle - side / 2, y - side * 0.73, side, side);
  }
  if (isDuel && view.zoom > 0.3) pill(pen, "VS", x, y - 34, 15, "#c93d18", "#ffffff");
}

function label(pen, cell, zoom, isMarked) {
  const { title } = cell.lot;
  const letters = [...title];
  const text = isMarked || letters.length <= 20 ? title : `${letters.slice(0, 19).join("")}…`;
  const colors = isMarked ? ["#2459cf", "#ffffff"] : ["rgb(255 255 255 / 90%)", "#1d2130"];
  pill(pen, text, cell.x, cell.y + 46, isMarked ? 12 / zoom : Math.min(12 / zoom, 18), ...colors);
}

function pill(pen, text, x, y, size, fill, ink) {
  pen.save();
  // One font, scaled, so that zooming never asks the browser for a new one.
  pen.translate(x, y);
  pen.scale(size / 12, size / 12);
  Object.assign(pen, { font: "700 12px system-ui, sans-serif", textAlign: "center" });
  const width = pen.measureText(text).width + 14;
  pen.beginPath();
  pen.roundRect(-width / 2, -10, width, 20, 10);
  pen.fillStyle = fill;
  pen.fill();
  pen.fillStyle = ink;
  pen.fillText(text, 0, 4);
  pen.restore();
}
