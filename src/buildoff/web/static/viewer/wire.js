// Reads what buildoff.voxel.wire writes. The layout is in docs/viewer.md.

const VERSION = 1;
const BUILD_HEADER_BYTES = 32;
const REPLAY_HEADER_BYTES = 6;
const POSITION_BYTES = 4;

function openHeader(bytes, magic, length) {
  if (bytes.length < length || String.fromCharCode(...bytes.subarray(0, 4)) !== magic) {
    throw new Error("The download is not a build. Reload the page.");
  }
  const view = new DataView(bytes.buffer, bytes.byteOffset, length);
  if (view.getUint16(4, true) !== VERSION) {
    throw new Error("The build's format is newer than this page. Reload the page.");
  }
  return view;
}

function readHeader(bytes) {
  const view = openHeader(bytes, "BOVX", BUILD_HEADER_BYTES);
  const length = BUILD_HEADER_BYTES + view.getUint32(28, true);
  if (bytes.length < length) throw new Error("The build's download was cut off. Reload the page.");
  const size = [6, 8, 10].map((at) => view.getUint16(at, true));
  const min = [12, 16, 20].map((at) => view.getInt32(at, true));
  const bounds = { min, max: min.map((start, axis) => start + size[axis]) };
  return { size, bounds, colorCount: view.getUint32(24, true), length };
}

/** Fills the arrays in turn, so that a large grid is never held twice. */
async function inflateInto(deflated, arrays) {
  const reader = new Blob([deflated])
    .stream()
    .pipeThrough(new DecompressionStream("deflate"))
    .getReader();
  let chunk = new Uint8Array();
  for (const array of arrays) {
    const bytes = new Uint8Array(array.buffer);
    for (let filled = 0; filled < bytes.length; ) {
      if (!chunk.length) chunk = (await reader.read()).value;
      if (!chunk) throw new Error("The blocks end early.");
      const part = chunk.subarray(0, bytes.length - filled);
      bytes.set(part, filled);
      filled += part.length;
      chunk = chunk.subarray(part.length);
    }
  }
  // Reading to the end also checks the checksum.
  if (chunk.length || !(await reader.read()).done) throw new Error("The blocks run on.");
}

/** The cell at x, y, z is `cells[(x * size[1] + y) * size[2] + z]`. */
export async function readBuild(bytes) {
  const { size, bounds, colorCount, length } = readHeader(bytes);
  const Cells = colorCount < 2 ** 8 ? Uint8Array : colorCount < 2 ** 16 ? Uint16Array : Uint32Array;
  const colors = new Uint8Array(3 * colorCount);
  const cells = new Cells(size[0] * size[1] * size[2]);
  try {
    await inflateInto(bytes.subarray(BUILD_HEADER_BYTES, length), [colors, cells]);
  } catch (cause) {
    throw new Error("The build's data is damaged. Reload the page.", { cause });
  }
  return { size, bounds, colors, cells };
}

/** Each frame's position, size, bounds and bytes, still deflated. */
export function splitReplay(bytes) {
  openHeader(bytes, "BOVR", REPLAY_HEADER_BYTES);
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const frames = [];
  for (let at = REPLAY_HEADER_BYTES; at < bytes.length; ) {
    const start = at + POSITION_BYTES;
    const { size, bounds, length } = readHeader(bytes.subarray(start));
    const position = view.getUint32(at, true);
    at = start + length;
    frames.push({ position, size, bounds, bytes: bytes.subarray(start, at) });
  }
  return frames;
}
