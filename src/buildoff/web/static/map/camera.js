// Panning and zooming, by mouse, wheel and touch.

const MOST_ZOOM = 3;
const TAP_PIXELS = 6;
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export class Camera {
  x = 0;
  y = 0;
  zoom = 1;
  #canvas;
  #bounds;
  #moved;
  #flight = 0;

  constructor(canvas, bounds, moved) {
    this.#canvas = canvas;
    this.#bounds = bounds;
    this.#moved = moved;
  }

  /** The view that holds the whole map. */
  get whole() {
    const { left, top, right, bottom } = this.#bounds;
    const { clientWidth, clientHeight } = this.#canvas;
    const zoom = Math.min(clientWidth / (right - left), clientHeight / (bottom - top), 1.2);
    return { x: (left + right) / 2, y: (top + bottom) / 2, zoom };
  }

  toWorld(event) {
    const box = this.#canvas.getBoundingClientRect();
    return {
      x: this.x + (event.clientX - box.left - box.width / 2) / this.zoom,
      y: this.y + (event.clientY - box.top - box.height / 2) / this.zoom,
    };
  }

  set({ x = this.x, y = this.y, zoom = this.zoom }) {
    const { left, top, right, bottom } = this.#bounds;
    this.x = clamp(x, left, right);
    this.y = clamp(y, top, bottom);
    this.zoom = clamp(zoom, this.whole.zoom * 0.7, MOST_ZOOM);
    this.#moved();
  }

  flyTo({ x = this.x, y = this.y, zoom = this.zoom }) {
    cancelAnimationFrame(this.#flight);
    if (matchMedia("(prefers-reduced-motion)").matches) return this.set({ x, y, zoom });
    const [from, start] = [{ ...this }, performance.now()];
    const step = () => {
      const done = 1 - (1 - Math.min((performance.now() - start) / 280, 1)) ** 3;
      this.set({
        x: from.x + (x - from.x) * done,
        y: from.y + (y - from.y) * done,
        zoom: from.zoom * (zoom / from.zoom) ** done,
      });
      if (done < 1) this.#flight = requestAnimationFrame(step);
    };
    step();
  }

  /** Zooms, and moves so that the ground that was under `before` is under `after`. */
  #drag(before, after, factor) {
    cancelAnimationFrame(this.#flight);
    const held = this.toWorld(before);
    this.set({ zoom: this.zoom * factor });
    const now = this.toWorld(after);
    this.set({ x: this.x + held.x - now.x, y: this.y + held.y - now.y });
  }

  listen({ tapped, hovered }) {
    const canvas = this.#canvas;
    const pointers = new Map();
    let travelled = 0;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      travelled = pointers.size ? Number.POSITIVE_INFINITY : 0;
      pointers.set(event.pointerId, event);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!pointers.has(event.pointerId)) return hovered(this.toWorld(event));
      const before = grip(pointers);
      const after = grip(pointers.set(event.pointerId, event));
      travelled += Math.hypot(after.clientX - before.clientX, after.clientY - before.clientY);
      this.#drag(before, after, before.span && after.span ? after.span / before.span : 1);
    });
    canvas.addEventListener("pointerup", (event) => {
      if (pointers.delete(event.pointerId) && travelled < TAP_PIXELS) tapped(this.toWorld(event));
    });
    canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
    const wheel = (event) => {
      event.preventDefault();
      // A trackpad's pinch comes as a wheel with Ctrl, in much smaller steps.
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
      this.#drag(event, event, Math.exp(-clamp(pixels, -200, 200) / 400));
    };
    canvas.addEventListener("wheel", wheel, { passive: false });
  }
}

/** The middle of one or two pointers, and how far apart they are. */
function grip(pointers) {
  const [one, other = one] = pointers.values();
  return {
    clientX: (one.clientX + other.clientX) / 2,
    clientY: (one.clientY + other.clientY) / 2,
    span: Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY),
  };
}
