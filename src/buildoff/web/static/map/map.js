// The world map of lots.

import { Camera } from "./camera.js";
import { CELL, layOut, neighbour } from "./layout.js";
import { Screen } from "./screen.js";

const element = (id) => document.getElementById(id);
const [canvas, caption] = [element("map"), element("caption")];
const STATUSES = { vacant: "Vacant", held: "Held", contested: "A duel is on" };
const DIRECTIONS = new Map([
  ["ArrowLeft", [-1, 0]],
  ["ArrowRight", [1, 0]],
  ["ArrowUp", [0, -1]],
  ["ArrowDown", [0, 1]],
]);
const ZOOM_KEYS = new Map([
  ["+", "zoom-in"],
  ["=", "zoom-in"],
  ["-", "zoom-out"],
  ["0", "zoom-all"],
]);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

class WorldMap {
  #selected = null;
  #hovered = null;

  constructor(lots) {
    this.cells = layOut(lots);
    this.plots = this.cells.filter((cell) => cell.lot);
    const [xs, ys] = ["x", "y"].map((axis) => this.plots.map((cell) => cell[axis]));
    const [left, right] = [Math.min(...xs) - CELL * 1.2, Math.max(...xs) + CELL * 1.2];
    const [top, bottom] = [Math.min(...ys) - CELL * 0.8, Math.max(...ys) + CELL * 0.6];
    this.camera = new Camera(canvas, { left, top, right, bottom }, () => this.#redraw());
    this.screen = new Screen(canvas, this.cells, this.camera);
    const { whole } = this.camera;
    const linked = this.plots.find((cell) => `#${cell.lot.id}` === location.hash);
    this.camera.set(linked ?? (whole.zoom < 0.6 ? { x: 0, y: 0, zoom: 0.6 } : whole));
    this.#select(linked);
    this.#listen();
  }

  #listen() {
    const { camera } = this;
    camera.listen({ tapped: (at) => this.#tap(at), hovered: (at) => this.#hover(at) });
    canvas.addEventListener("keydown", (event) => this.#press(event));
    element("zoom-in").onclick = () => camera.flyTo({ zoom: camera.zoom * 1.6 });
    element("zoom-out").onclick = () => camera.flyTo({ zoom: camera.zoom / 1.6 });
    element("zoom-all").onclick = () => camera.flyTo(camera.whole);
  }

  #redraw() {
    this.screen.marked = [this.#selected, this.#hovered];
    this.screen.redraw();
  }

  #nearest({ x, y }, within = Number.POSITIVE_INFINITY) {
    // A build stands above the middle of its plot.
    const distance = (cell) => Math.hypot(cell.x - x, (cell.y - 25 - y) * 1.4);
    const best = this.plots.reduce((one, other) => (distance(other) < distance(one) ? other : one));
    return distance(best) < within ? best : null;
  }

  #hover(at) {
    const cell = this.#nearest(at, CELL * 0.55);
    if (cell === this.#hovered) return;
    this.#hovered = cell;
    canvas.classList.toggle("pointing", Boolean(cell));
    this.#redraw();
  }

  #tap(at) {
    const cell = this.#nearest(at, CELL * 0.55);
    if (cell && cell === this.#selected) element("visit").click();
    else this.#select(cell);
  }

  #press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [direction, from] = [DIRECTIONS.get(event.key), this.#selected];
    if (direction) {
      const to = from
        ? (neighbour(this.plots, from, direction) ?? from)
        : this.#nearest(this.camera);
      this.#select(to);
      this.camera.flyTo(to);
    } else if (ZOOM_KEYS.has(event.key)) element(ZOOM_KEYS.get(event.key)).click();
    else if (event.key === "Enter" && from) element("visit").click();
    else if (event.key === "Escape") this.#select(null);
    else return;
    event.preventDefault();
  }

  #select(cell) {
    this.#selected = cell;
    this.#redraw();
    element("lot-links").hidden = !cell;
    if (!cell) {
      const duels = this.plots.filter(({ lot }) => lot.status === "contested").length;
      caption.textContent = `${counted(this.plots.length, "lot")}, ${counted(duels, "duel")} open`;
      return;
    }
    const { id, title, status } = cell.lot;
    const name = Object.assign(document.createElement("strong"), { textContent: title });
    caption.replaceChildren(name, STATUSES[status]);
    element("visit").href = `/lots/${id}`;
    element("vote").href = `/vote/buildscape?lot=${id}`;
    element("vote").hidden = status !== "contested";
  }
}

try {
  const { lots } = await (await fetch("/api/v1/lots")).json();
  new WorldMap(lots);
} catch (error) {
  caption.textContent = "The map could not be loaded. Try again, or use the list of lots.";
  throw error;
}
