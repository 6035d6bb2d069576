// Keeps a run's page current: reads the page again, and redraws the build when a call has come.

import { loadBuild, Viewer } from "../viewer/viewer.js";

const POLL_MILLISECONDS = 1000;
// A run that ended in one of the last two ways can be resumed.
const MAY_GO_ON = ["", "interrupted", "provider_error"];
const trouble = document.getElementById("trouble");
const canvas = document.querySelector("canvas");
let viewer = null;
let drawnCalls = null;
let frame = null;

/** Only ever grows, so that the camera does not jump about. */
function widened(bounds) {
  const edge = (side, pick) => bounds[side].map((at, axis) => pick(at, frame[side][axis]));
  return frame ? { min: edge("min", Math.min), max: edge("max", Math.max) } : bounds;
}

async function draw(calls) {
  if (!canvas || calls === drawnCalls) return;
  viewer ??= Object.assign(new Viewer(canvas), { spin: true });
  const model = await loadBuild(`${location.pathname}/blocks${location.search}`);
  if (model.blocks) frame = widened(model.bounds);
  viewer.show(model, { frame });
  drawnCalls = calls;
  canvas.dataset.blocks = model.blocks;
}

async function refreshed() {
  const response = await fetch(location.href);
  if (!response.ok) throw new Error(`The arena answered ${response.status}.`);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const id of ["state", "figures", "calls"]) {
    const [shown, fresh] = [document.getElementById(id), page.getElementById(id)];
    if (shown && shown.innerHTML !== fresh.innerHTML) shown.replaceChildren(...fresh.childNodes);
  }
  return page;
}

async function follow(page) {
  try {
    const { calls, ending } = (page ?? (await refreshed())).getElementById("live").dataset;
    await draw(calls);
    trouble.textContent = "";
    if (!MAY_GO_ON.includes(ending)) return;
  } catch (error) {
    trouble.textContent = `${error.message} Trying again.`;
  }
  wait();
}

function wait() {
  setTimeout(() => (document.hidden ? wait() : follow()), POLL_MILLISECONDS);
}

follow(document);
