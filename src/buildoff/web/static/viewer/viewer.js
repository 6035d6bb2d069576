// The 3D view of a build. docs/viewer.md describes this interface.

import { PerspectiveCamera, Vector3 } from "../vendor/three.js";
import { boxOutline, FIELD_OF_VIEW, fit } from "./framing.js";
import { HOME_PITCH, Rig } from "./rig.js";
import { Stage } from "./stage.js";

export { loadBuild, loadReplay } from "./load.js";

const KEYS = new Map([
  ["a", (viewer) => viewer.orbit(-15, 0)],
  ["d", (viewer) => viewer.orbit(15, 0)],
  ["w", (viewer) => viewer.orbit(0, 10)],
  ["s", (viewer) => viewer.orbit(0, -10)],
  ["+", (viewer) => viewer.zoom(1.25)],
  ["=", (viewer) => viewer.zoom(1.25)],
  ["-", (viewer) => viewer.zoom(0.8)],
  ["r", (viewer) => viewer.resetView()],
]);

/** What the camera frames, with its middle measured from the model's lowest corner. */
function subjectOf(model, frame) {
  const bounds = frame ?? model.bounds;
  const [min, max] = [new Vector3(...bounds.min), new Vector3(...bounds.max)];
  return {
    outline: frame ? boxOutline(frame) : model.outline,
    middle: min
      .clone()
      .lerp(max, 0.5)
      .sub(new Vector3(...model.bounds.min)),
    diameter: min.distanceTo(max),
  };
}

function aim(camera, rig, { outline, middle, diameter }, aspect) {
  const { distance, rise } = fit(outline, Math.PI / 2 - rig.pose.phi, aspect);
  // Tilting backs away where it must, but never closes in: that would feel like a zoom.
  const scale = Math.max(distance, fit(outline, HOME_PITCH, aspect).distance);
  camera.quaternion.copy(rig.camera.quaternion);
  camera.position.copy(middle).addScaledVector(rig.camera.position, scale);
  camera.translateY(rise);
  const away = camera.position.distanceTo(middle);
  Object.assign(camera, { aspect, near: away / 50, far: away + 3 * diameter });
  camera.updateProjectionMatrix();
}

export class Viewer {
  #canvas;
  #stage;
  #rig = new Rig();
  #camera = new PerspectiveCamera(FIELD_OF_VIEW);
  #listening = new AbortController();
  #observers;
  #model = null;
  #subject = null;
  #onScreen = true;
  #drawn = null;

  constructor(canvas) {
    this.#canvas = canvas;
    this.#stage = new Stage(canvas);
    if (!canvas.hasAttribute("tabindex")) canvas.tabIndex = 0;
    // Keeps the size of the drawing buffer from feeding back into the page's layout.
    Object.assign(canvas.style, { contain: "size", containIntrinsicSize: "300px 150px" });
    const options = { signal: this.#listening.signal };
    canvas.addEventListener("keydown", (event) => this.#press(event), options);
    canvas.addEventListener("webglcontextlost", () => this.#unload(), options);
    canvas.addEventListener("webglcontextrestored", () => this.#unload(), options);
    this.#observers = [
      new ResizeObserver(() => this.#rig.wake()),
      new IntersectionObserver((entries) => {
        this.#onScreen = entries.at(-1).isIntersecting;
        this.#rig.wake();
      }),
    ];
    for (const observer of this.#observers) observer.observe(canvas);
    this.#join(this.#rig);
  }

  /** Gives `b` the camera of `a`, from now on. */
  static link(a, b) {
    a.spin ||= b.spin;
    b.#join(a.#rig);
  }

  /** Whether the build turns by itself. The first touch turns it off. */
  get spin() {
    return this.#rig.spin;
  }

  set spin(on) {
    this.#rig.spin = on;
  }

  /** Starts from the default view, unless `frame` gives bounds to keep the camera on. */
  show(model, { frame } = {}) {
    this.clear();
    this.#model = model;
    this.#subject = model.blocks ? subjectOf(model, frame) : null;
    if (!frame) this.resetView();
  }

  clear() {
    this.#model = this.#subject = null;
    this.#unload();
  }

  resetView() {
    this.#rig.reset();
  }

  /** Moves the camera to the right and up, in degrees. */
  orbit(yaw, pitch) {
    this.#rig.move({ yaw, pitch });
  }

  /** A factor above 1 moves closer. */
  zoom(factor) {
    this.#rig.move({ zoom: factor });
  }

  /** Gives up the WebGL context, so a later viewer needs a new canvas. */
  dispose() {
    this.clear();
    this.#listening.abort();
    for (const observer of this.#observers) observer.disconnect();
    this.#rig.detach(this.#canvas);
    this.#stage.dispose();
  }

  #join(rig) {
    this.#rig.detach(this.#canvas);
    this.#rig = rig;
    rig.attach(this.#canvas, () => this.#paint());
  }

  #press(event) {
    const action = KEYS.get(event.key.toLowerCase());
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    // The page may have a shortcut on the same key, and a vote cannot be taken back.
    event.stopPropagation();
    event.preventDefault();
    this.spin = false;
    action(this);
  }

  #unload() {
    this.#stage.unload();
    this.#drawn = null;
    delete this.#canvas.dataset.ready;
    this.#rig.wake();
  }

  /** Draws if the picture would differ from the last, and says whether a build can be seen. */
  #paint() {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    if (!width || !height || this.#stage.lost) return false;
    const pose = [...this.#rig.camera.position, ...this.#rig.target].map((n) => n.toFixed(5));
    const picture = [width, height, devicePixelRatio, pose].join();
    if (this.#drawn === null || (this.#onScreen && picture !== this.#drawn)) {
      this.#draw(width / height);
      this.#drawn = picture;
    }
    return this.#onScreen && this.#subject !== null;
  }

  #draw(aspect) {
    if (this.#subject) {
      if (this.#stage.empty) this.#stage.load(this.#model);
      aim(this.#camera, this.#rig, this.#subject, aspect);
    }
    this.#stage.render(this.#camera);
    if (this.#model && !this.#canvas.dataset.ready) this.#canvas.dataset.ready = "true";
  }
}

export const link = Viewer.link;
