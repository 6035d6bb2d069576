// A build in 3D, with a scrubber over the states that its calls went through.

import { loadBuild, loadReplay, Viewer } from "../viewer/viewer.js";

const FRAME_MILLISECONDS = 120;
const root = document.getElementById("replay");
const [play, scrub, position] = ["play", "scrub", "position"].map((id) =>
  document.getElementById(id),
);

async function enableReplay(viewer) {
  const replay = await loadReplay(`${root.dataset.api}/replay`);
  const last = replay.positions.length - 1;
  let playing = false;
  let drawing = false;

  // Draws the newest position only, so that a quick drag never queues up meshing.
  async function draw() {
    if (drawing) return;
    drawing = true;
    for (let shown = null; shown !== scrub.valueAsNumber; ) {
      shown = scrub.valueAsNumber;
      const model = await replay.frame(shown);
      viewer.show(model, { frame: replay.bounds });
      const blocks = model.blocks.toLocaleString("en");
      position.textContent = `Call ${replay.positions[shown] + 1}: ${blocks} blocks`;
    }
    drawing = false;
  }

  function setPlaying(on) {
    playing = on && Symbol("this playback");
    play.textContent = on ? "Pause" : "Replay";
  }

  async function playThrough() {
    setPlaying(true);
    const playback = playing;
    const start = scrub.valueAsNumber === last ? 0 : scrub.valueAsNumber;
    for (let frame = start; frame <= last && playing === playback; frame++) {
      scrub.value = frame;
      await Promise.all([draw(), new Promise((done) => setTimeout(done, FRAME_MILLISECONDS))]);
    }
    if (playing === playback) setPlaying(false);
  }

  Object.assign(scrub, { max: last, value: last, disabled: false });
  position.textContent = "Drag to go back in time";
  scrub.addEventListener("input", () => {
    setPlaying(false);
    draw();
  });
  play.addEventListener("click", () => (playing ? setPlaying(false) : playThrough()));
}

try {
  const viewer = new Viewer(root.querySelector("canvas"));
  viewer.show(await loadBuild(`${root.dataset.api}/blocks`));
  viewer.spin = true;
  if (scrub) await enableReplay(viewer);
} catch (error) {
  position.textContent = error.message;
}
