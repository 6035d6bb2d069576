// Where things are. Lots spiral out from the middle of a grid, which is seen from the same
// angle as the builds' pictures. Everything here is in world units.

const YAW = (35 * Math.PI) / 180;
const PITCH = (28 * Math.PI) / 180;
export const CELL = 224;
const ACROSS = [Math.cos(YAW), Math.sin(YAW) * Math.sin(PITCH)];
const ALONG = [-Math.sin(YAW), Math.cos(YAW) * Math.sin(PITCH)];

/** The point for a place on the grid, counted in cells. */
export function project(column, row) {
  return {
    x: (column * ACROSS[0] + row * ALONG[0]) * CELL,
    y: (column * ACROSS[1] + row * ALONG[1]) * CELL,
  };
}

function* spiral() {
  let [column, row, right, down] = [0, 0, 1, 0];
  for (let leg = 2; ; leg++) {
    for (let step = 0; step < leg >> 1; step++) {
      yield [column, row];
      column += right;
      row += down;
    }
    [right, down] = [-down, right];
  }
}

/** A repeatable whole number for a cell. */
export function scatter(column, row) {
  const mixed = Math.imul(Math.imul(column, 73856093) ^ Math.imul(row, 19349663), 2654435761);
  return (mixed ^ (mixed >>> 15)) >>> 0;
}

/** Every lot with woods around them, back to front. A lot never moves as others are founded. */
export function layOut(lots) {
  const byNumber = new Map(lots.map((lot) => [lot.number, lot]));
  const last = Math.max(...byNumber.keys());
  const cells = new Map();
  const add = (column, row, more) => {
    const cell = { column, row, ...project(column, row), seed: scatter(column, row), ...more };
    if (!cells.has(`${column} ${row}`)) cells.set(`${column} ${row}`, cell);
  };
  let number = 0;
  for (const [column, row] of spiral()) {
    if (++number > last) break;
    add(column, row, { lot: byNumber.get(number) });
  }
  for (const shore of [false, true]) {
    for (const { column, row } of [...cells.values()]) {
      for (const [right, down] of NEIGHBOURS) {
        const seed = scatter(column + right, row + down);
        if (!shore || seed % 3) add(column + right, row + down, { shore: shore || seed % 4 === 0 });
      }
    }
  }
  return [...cells.values()].sort((one, other) => one.y - other.y);
}

const NEIGHBOURS = [
  [1, 0],
  [-1, 0],
  [0, 1],
  [0, -1],
];

/** The nearest of `cells` that lies roughly in a direction from `from`. */
export function neighbour(cells, from, [right, down]) {
  let best = null;
  let least = Number.POSITIVE_INFINITY;
  for (const cell of cells) {
    // The view squashes the ground, which this undoes.
    const [x, y] = [cell.x - from.x, (cell.y - from.y) / Math.sin(PITCH)];
    const ahead = x * right + y * down;
    // Any more weight would favour diagonal steps, which reach only every other lot.
    const cost = ahead + 1.2 * Math.abs(x * down - y * right);
    if (ahead > 1 && cost < least) [best, least] = [cell, cost];
  }
  return best;
}
