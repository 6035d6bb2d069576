// Finds the faces of a grid that touch air, and how far their corners are hemmed in.

const MAX_FACES = 24e6;

export const TOO_DETAILED = "This build has too many faces to draw in a browser.";

/**
 * Sides are numbered -x, +x, -y, +y, -z, +z. A layer of one side is a table of rows and columns,
 * along the other two axes in their order.
 */
export function axesOf(side) {
  const axis = side >> 1;
  return { axis, rowAxis: axis === 0 ? 1 : 0, columnAxis: axis === 2 ? 1 : 2 };
}

/**
 * `faces[side][layer]` lists `row * columns + column` in ascending order. This is the only pass
 * over the whole grid, and it runs in memory order; the rest costs as much as the surface.
 */
export function findFaces({ size, cells }) {
  const [width, height, depth] = size;
  const faces = [0, 0, 1, 1, 2, 2].map((axis) => Array.from({ length: size[axis] }, () => []));
  let blocks = 0;
  for (let x = 0; x < width; x++) {
    for (let y = 0; y < height; y++) blocks += scanLine(cells, width, height, depth, x, y, faces);
    if (x % 16 === 0 && countFaces(faces) > MAX_FACES) throw new Error(TOO_DETAILED);
  }
  return { faces, blocks };
}

function countFaces(faces) {
  return faces.flat().reduce((sum, layer) => sum + layer.length, 0);
}

function scanLine(cells, width, height, depth, x, y, faces) {
  const slab = height * depth;
  let blocks = 0;
  for (let z = 0, at = x * slab + y * depth; z < depth; z++, at++) {
    if (!cells[at]) continue;
    blocks++;
    if (x === 0 || !cells[at - slab]) faces[0][x].push(y * depth + z);
    if (x === width - 1 || !cells[at + slab]) faces[1][x].push(y * depth + z);
    if (y === 0 || !cells[at - depth]) faces[2][y].push(x * depth + z);
    if (y === height - 1 || !cells[at + depth]) faces[3][y].push(x * depth + z);
    if (z === 0 || !cells[at - 1]) faces[4][z].push(x * height + y);
    if (z === depth - 1 || !cells[at + 1]) faces[5][z].push(x * height + y);
  }
  return blocks;
}

function corner(edge, otherEdge, diagonal) {
  return edge && otherEdge ? 3 : edge + otherEdge + diagonal;
}

/**
 * Writes each face's colour and occlusion into `table`. Occlusion is two bits for each corner,
 * counting the blocks that meet it in front of the face; corner `2 * row + column` comes lowest first.
 */
export function fillTable(table, { size, cells }, side, layer, places) {
  const { axis, rowAxis, columnAxis } = axesOf(side);
  const strides = [size[1] * size[2], size[2], 1];
  const [rows, columns] = [size[rowAxis], size[columnAxis]];
  const [rowStride, columnStride] = [strides[rowAxis], strides[columnAxis]];
  const front = side & 1 ? layer + 1 : layer - 1;
  const frontStart = front * strides[axis];
  const inside = front >= 0 && front < size[axis];
  const solid = (row, column) =>
    row >= 0 &&
    row < rows &&
    column >= 0 &&
    column < columns &&
    cells[frontStart + row * rowStride + column * columnStride]
      ? 1
      : 0;
  for (const place of places) {
    const row = Math.floor(place / columns);
    const column = place - row * columns;
    table.colors[place] = cells[layer * strides[axis] + row * rowStride + column * columnStride];
    table.occlusion[place] = inside ? occlusionAt(solid, row, column) : 0;
  }
}

function occlusionAt(solid, row, column) {
  const above = solid(row - 1, column);
  const below = solid(row + 1, column);
  const left = solid(row, column - 1);
  const right = solid(row, column + 1);
  return (
    corner(above, left, solid(row - 1, column - 1)) |
    (corner(above, right, solid(row - 1, column + 1)) << 2) |
    (corner(below, left, solid(row + 1, column - 1)) << 4) |
    (corner(below, right, solid(row + 1, column + 1)) << 6)
  );
}
