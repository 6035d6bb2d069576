// Downloads builds and has workers mesh them. A model is plain arrays, with nothing on the GPU.

import { splitReplay } from "./wire.js";

// One for each side of a ballot. Workers are kept, since warm code meshes several times faster.
const lanes = [0, 1].map(() => ({ worker: null, jobs: 0, last: Promise.resolve() }));

function runJob(lane, job, signal) {
  signal?.throwIfAborted();
  lane.worker ??= new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  const done = new AbortController();
  return new Promise((resolve, reject) => {
    const stop = (reason) => {
      lane.worker.terminate();
      lane.worker = null;
      done.abort();
      reject(reason);
    };
    const listen = (target, type, listener) =>
      target?.addEventListener(type, listener, { signal: done.signal });
    listen(lane.worker, "message", ({ data }) =>
      data.model ? resolve(data.model) : reject(new Error(data.error)),
    );
    listen(lane.worker, "error", () => stop(new Error("The viewer stopped. Reload the page.")));
    listen(signal, "abort", () => stop(signal.reason));
    lane.worker.postMessage(job, [job.bytes.buffer]);
  }).finally(() => done.abort());
}

/** A lane's jobs finish in the order they were given. */
function enqueue(lane, job, signal) {
  const model = lane.last.then(() => runJob(lane, job, signal));
  const release = () => {
    lane.jobs--;
  };
  lane.jobs++;
  lane.last = model.then(release, release);
  return model;
}

function freestLane() {
  return lanes.reduce((best, lane) => (lane.jobs < best.jobs ? lane : best));
}

async function download(url, signal) {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(`The build could not be downloaded (HTTP ${response.status}).`);
  return new Uint8Array(await response.arrayBuffer());
}

/** A model, with `blocks`, `size`, `bounds` and `triangles`. */
export async function loadBuild(url, { signal } = {}) {
  const bytes = await download(url, signal);
  return enqueue(freestLane(), { bytes }, signal);
}

function boundsOfAll(frames) {
  const boxes = frames.filter(({ size }) => size[0]).map(({ bounds }) => bounds);
  if (!boxes.length) return { min: [0, 0, 0], max: [1, 1, 1] };
  return {
    min: [0, 1, 2].map((axis) => Math.min(...boxes.map(({ min }) => min[axis]))),
    max: [0, 1, 2].map((axis) => Math.max(...boxes.map(({ max }) => max[axis]))),
  };
}

/** Frames are meshed on demand and arrive in the order asked for; `bounds` holds them all. */
export async function loadReplay(url, { signal } = {}) {
  const frames = splitReplay(await download(url, signal));
  const bounds = boundsOfAll(frames);
  const lane = freestLane();
  return {
    positions: frames.map(({ position }) => position),
    bounds,
    frame: async (index, options) =>
      enqueue(lane, { bytes: frames[index].bytes.slice(), floor: bounds.min[1] }, options?.signal),
  };
}
