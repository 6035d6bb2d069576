// Where the person is looking from, whatever the build: a distance of 1 is the framing rule's.
// Linked viewers share one rig.

import { OrbitControls, PerspectiveCamera, Spherical, Vector3 } from "../vendor/three.js";
import { FIELD_OF_VIEW } from "./framing.js";

const DEGREE = Math.PI / 180;
const HOME_YAW = 35 * DEGREE;
export const HOME_PITCH = 28 * DEGREE;
const LIMITS = {
  minDistance: 0.05,
  maxDistance: 3,
  minPolarAngle: DEGREE,
  maxPolarAngle: 150 * DEGREE,
  maxTargetRadius: 0.5,
};
const SPIN_PER_MS = (9 * DEGREE) / 1000;
const GLIDE_MS = 70;
// A turn that keeps stuttering is not gentle, and it starves the rest of the page.
const SLOW_FRAME_MS = 100;
const MAX_SLOW_FRAMES = 5;

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

export class Rig {
  camera = new PerspectiveCamera(FIELD_OF_VIEW);
  target = new Vector3();
  #views = new Map();
  #spin = false;
  #slowFrames = 0;
  #request = 0;
  #lastTick = null;

  constructor() {
    this.reset();
  }

  get pose() {
    return new Spherical().setFromVector3(this.camera.position.clone().sub(this.target));
  }

  get spin() {
    return this.#spin && !reducedMotion.matches;
  }

  set spin(on) {
    this.#spin = Boolean(on);
    this.#slowFrames = 0;
    this.wake();
  }

  /** `paint` is called on each frame while anything moves, and says whether its view is seen. */
  attach(canvas, paint) {
    const controls = new OrbitControls(this.camera.clone());
    Object.assign(controls, LIMITS, { object: this.camera, target: this.target, rotateSpeed: 0.7 });
    controls.connect(canvas);
    controls.addEventListener("change", () => this.wake());
    controls.addEventListener("start", () => {
      this.spin = false;
      controls.enableDamping = !reducedMotion.matches;
    });
    this.#views.set(canvas, { controls, paint });
    this.wake();
  }

  detach(canvas) {
    this.#views.get(canvas)?.controls.dispose();
    this.#views.delete(canvas);
  }

  reset() {
    for (const { controls } of this.#views.values()) {
      controls.enableDamping = false; // So that this update uses up what is left of a glide.
      controls.update();
    }
    this.target.set(0, 0, 0);
    this.#place(1, Math.PI / 2 - HOME_PITCH, HOME_YAW);
  }

  move({ yaw = 0, pitch = 0, zoom = 1 }) {
    const { radius, phi, theta } = this.pose;
    this.spin = false;
    this.#place(
      clamp(radius / zoom, LIMITS.minDistance, LIMITS.maxDistance),
      clamp(phi - pitch * DEGREE, LIMITS.minPolarAngle, LIMITS.maxPolarAngle),
      theta + yaw * DEGREE,
    );
  }

  wake() {
    this.#request ||= requestAnimationFrame((now) => this.#tick(now));
  }

  #place(radius, phi, theta) {
    this.camera.position.setFromSphericalCoords(radius, phi, theta).add(this.target);
    this.camera.lookAt(this.target);
    this.wake();
  }

  #turn(elapsed) {
    const { radius, phi, theta } = this.pose;
    this.#place(radius, phi, theta - SPIN_PER_MS * Math.min(elapsed, SLOW_FRAME_MS));
    this.#slowFrames = elapsed > SLOW_FRAME_MS ? this.#slowFrames + 1 : 0;
    if (this.#slowFrames >= MAX_SLOW_FRAMES) this.#spin = false;
  }

  #tick(now) {
    const elapsed = now - (this.#lastTick ?? now - 16);
    const views = [...this.#views.values()];
    this.#request = 0;
    for (const { controls } of views.filter((view) => view.controls.enableDamping)) {
      controls.dampingFactor = 1 - Math.exp(-elapsed / GLIDE_MS);
      controls.update();
    }
    const seen = views.map(({ paint }) => paint()).includes(true);
    if (seen && this.spin) this.#turn(elapsed);
    this.#lastTick = this.#request ? now : null;
  }
}
