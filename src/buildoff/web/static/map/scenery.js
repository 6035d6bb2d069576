// The ground, woods and signs. Each is drawn once for each size, and then only copied.

import { project, scatter } from "./layout.js";

export const SPRITE = { left: -160, top: -120, width: 320, height: 224 };
const VARIANTS = 6;
const GRASS = ["#8fcf6b", "#9ad672", "#86c967"];
const PLOTS = { held: "#b4e389", vacant: "#dcc08f", contested: "#ffcf55" };
const LEAVES = [
  ["#5fb85a", "#449a48", "#327a3b"],
  ["#7cc95b", "#5daa45", "#478a38"],
  ["#4aa872", "#358a5c", "#286e4a"],
  ["#f7b9cf", "#e895b4", "#c97597"],
];
const BARK = ["#a07548", "#8a6038", "#6d4a2b"];

function polygon(pen, color, points) {
  pen.beginPath();
  for (const { x, y } of points) pen.lineTo(x, y);
  pen.closePath();
  pen.fillStyle = color;
  pen.fill();
}

/** The corners of a square on the ground, `side` cells wide, raised by `lift`. */
export function square(side, lift = 0, column = 0, row = 0) {
  const half = side / 2;
  return [
    [-half, -half],
    [half, -half],
    [half, half],
    [-half, half],
  ].map(([right, down]) => {
    const { x, y } = project(column + right, row + down);
    return { x, y: y - lift };
  });
}

function block(pen, [top, lit, shaded], side, base, height, column = 0, row = 0) {
  const low = square(side, base, column, row);
  const high = square(side, base + height, column, row);
  polygon(pen, lit, [high[3], high[2], low[2], low[3]]);
  polygon(pen, shaded, [high[2], high[1], low[1], low[2]]);
  polygon(pen, top, high);
}

function land(pen, top, edge) {
  block(pen, [top, "#a9805a", "#86623f"], 1.01, -24, 18);
  block(pen, [top, ...edge], 1.01, -7, 7);
}

function tree(pen, column, row, seed) {
  const leaves = LEAVES[seed % 11 === 0 ? 3 : seed % 3];
  const height = 20 + (seed % 5) * 3;
  polygon(pen, "rgb(20 60 20 / 16%)", square(0.2, 0, column + 0.04, row));
  block(pen, BARK, 0.04, 0, 14, column, row);
  block(pen, leaves, 0.17, 14, height, column, row);
  block(pen, leaves, 0.1, 14 + height, 11, column, row);
}

function woods(pen, variant) {
  land(pen, GRASS[variant % 3], ["#6fb052", "#599444"]);
  const spots = [-0.3, 0, 0.3].flatMap((column) => [-0.3, 0, 0.3].map((row) => [column, row]));
  spots.sort((one, other) => project(...one).y - project(...other).y);
  for (const [index, [column, row]] of spots.entries()) {
    const seed = scatter(index + 1, variant + 7);
    const nudge = ((seed >>> 4) % 9) / 70 - 0.06;
    if (seed % 5 < 2) tree(pen, column + nudge, row - nudge, seed >>> 3);
    else if (seed % 5 === 2)
      block(pen, ["#fff3b0", "#ffd75e", "#e0b23c"], 0.025, 0, 4, column, row);
  }
}

function shore(pen, variant) {
  block(pen, ["#f3e2b0", "#dfc88e", "#c4ab72"], 1.01, -24, 11);
  if (variant % 2) block(pen, ["#c9ccd4", "#a7abb6", "#868b98"], 0.1, -13, 10, variant / 16, -0.2);
  if (variant === 4) block(pen, ["#ff8a66", "#e56a45", "#c2532f"], 0.14, -13, 1, -0.1, 0.15);
}

function plot(pen, status) {
  land(pen, "#efe6cf", ["#d6cbb0", "#b9ae93"]);
  const edge = status === "contested" ? ["#e89a2b", "#c77c17"] : ["#79b65a", "#619948"];
  block(pen, [PLOTS[status], ...edge], 0.84, 0, 4);
  if (status !== "vacant") return;
  block(pen, BARK, 0.025, 4, 26);
  pen.fillStyle = "#fffaf0";
  pen.beginPath();
  pen.roundRect(-32, -50, 64, 24, 5);
  pen.fill();
  pen.fillStyle = "#6d4a2b";
  pen.font = "700 14px system-ui, sans-serif";
  pen.textAlign = "center";
  pen.fillText("Vacant", 0, -33);
}

const sprites = new Map();

/** A cell's ground at `detail` pixels to a world unit. */
export function groundOf(cell, detail) {
  const variant = cell.seed % VARIANTS;
  const key = `${cell.lot?.status ?? `${cell.shore} ${variant}`} ${detail}`;
  if (!sprites.has(key)) {
    const sprite = new OffscreenCanvas(SPRITE.width * detail, SPRITE.height * detail);
    const pen = sprite.getContext("2d");
    pen.scale(sprite.width / SPRITE.width, sprite.height / SPRITE.height);
    pen.translate(-SPRITE.left, -SPRITE.top);
    if (cell.lot) plot(pen, cell.lot.status);
    else (cell.shore ? shore : woods)(pen, variant);
    sprites.set(key, sprite.transferToImageBitmap());
  }
  return sprites.get(key);
}
