// Turns a build's bytes into a model, off the main thread.

import { meshOutline } from "./framing.js";
import { paintGround } from "./ground.js";
import { meshBuild } from "./mesher.js";
import { readBuild } from "./wire.js";

async function makeModel({ bytes, floor }) {
  const build = await readBuild(bytes);
  const { size, bounds } = build;
  const { surface, faces, blocks } = meshBuild(build);
  return {
    blocks,
    size,
    bounds,
    triangles: surface.indices.length / 3,
    surface,
    outline: meshOutline(surface.corners, size),
    ground: blocks ? paintGround(faces, size, bounds.min[1] - (floor ?? bounds.min[1])) : null,
  };
}

self.onmessage = async ({ data }) => {
  try {
    const model = await makeModel(data);
    const buffers = Object.values(model.surface).map((array) => array.buffer);
    self.postMessage({ model }, buffers);
  } catch (error) {
    self.postMessage({ error: error.message });
  }
};
