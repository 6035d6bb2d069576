// When to draw what. While a crowded view moves, earlier drawings of it are only shifted and
// scaled, so that a frame costs the same for any number of lots.

import { paint, seaOn } from "./painter.js";
import { Pictures } from "./pictures.js";

const CROWDED_CELLS = 90;
const REST_MS = 130;
const OVERVIEW_PIXELS = 2048;

export class Screen {
  marked = [];
  #canvas;
  #cells;
  #camera;
  #pictures = new Pictures(() => this.#paintSoon());
  #layers = [];
  #isCrowded = false;
  #frame = 0;
  #timer = 0;

  constructor(canvas, cells, camera) {
    this.#canvas = canvas;
    this.#cells = cells;
    this.#camera = camera;
    new ResizeObserver(() => {
      const density = Math.min(devicePixelRatio, 2);
      canvas.width = canvas.clientWidth * density;
      canvas.height = canvas.clientHeight * density;
      this.#paint();
    }).observe(canvas);
  }

  get #view() {
    const { x, y, zoom } = this.#camera;
    return { x, y, zoom, density: this.#canvas.width / this.#canvas.clientWidth };
  }

  redraw() {
    this.#canvas.setAttribute("aria-busy", "true");
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (!this.#isCrowded) return this.#paint();
      this.#sketch();
      clearTimeout(this.#timer);
      this.#timer = 0;
      this.#paintSoon();
    });
  }

  #paintSoon() {
    this.#timer ||= setTimeout(() => {
      this.#timer = 0;
      this.#paint();
    }, REST_MS);
  }

  #paint() {
    const [canvas, view, pictures] = [this.#canvas, this.#view, this.#pictures];
    const drawn = paint(
      canvas,
      view,
      this.#cells,
      (...what) => pictures.want(...what),
      this.marked,
    );
    pictures.fetchWanted();
    canvas.setAttribute("aria-busy", String(pictures.busy));
    this.#isCrowded = drawn > CROWDED_CELLS;
    if (!this.#isCrowded) return;
    const copy = new OffscreenCanvas(canvas.width, canvas.height);
    copy.getContext("2d", { alpha: false }).drawImage(canvas, 0, 0);
    this.#layers = [this.#overview(), { image: copy, view }];
  }

  /** The whole map, small, for the ground that a move uncovers. */
  #overview() {
    const [old] = this.#layers;
    const { arrived, busy } = this.#pictures;
    if (old && (busy || old.arrived === arrived)) return old;
    const { clientWidth, clientHeight } = this.#canvas;
    const { x, y, zoom } = this.#camera.whole;
    const density = OVERVIEW_PIXELS / Math.max(clientWidth, clientHeight);
    const view = { x, y, zoom: zoom * 0.85, density };
    const image = new OffscreenCanvas(clientWidth * density, clientHeight * density);
    paint(image, view, this.#cells, (_, name, pixels) => this.#pictures.get(name, pixels));
    return { image, view, arrived };
  }

  #sketch() {
    const pen = seaOn(this.#canvas, this.#view);
    for (const { image, view } of this.#layers) {
      const scale = view.zoom * view.density;
      const [width, height] = [image.width / scale, image.height / scale];
      pen.drawImage(image, view.x - width / 2, view.y - height / 2, width, height);
    }
  }
}
