// Builds' pictures, fetched only for what is in view and from the middle outward.

const AT_ONCE = 6;
const SMALL = 160;
const TINY = 40;
const MOST_LARGE = 120;

export class Pictures {
  #small = new Map();
  #large = new Map();
  #wanted = [];
  #loading = 0;
  #changed;

  constructor(changed) {
    this.#changed = changed;
  }

  get busy() {
    return this.#loading > 0;
  }

  /** The best that has arrived for drawing at `pixels` wide, if any has. */
  get(lot, name, pixels, distance) {
    const [small, large] = [this.#small.get(name), this.#large.get(name)];
    const needsLarge = pixels > SMALL * 1.25;
    if (small === undefined) this.#wanted.push({ lot, name, distance, large: false });
    else if (needsLarge && large === undefined) {
      this.#wanted.push({ lot, name, distance: distance + 1e6, large: true });
    }
    return (needsLarge && large?.full) || (pixels <= TINY * 1.25 ? small?.tiny : small?.full);
  }

  /** Starts on what the last frame lacked, and forgets the rest: the view may move on. */
  fetchWanted() {
    const wanted = this.#wanted.sort((one, other) => one.distance - other.distance);
    this.#wanted = [];
    for (const want of wanted.slice(0, AT_ONCE - this.#loading)) this.#load(want);
  }

  async #load({ lot, name, large }) {
    const store = large ? this.#large : this.#small;
    store.set(name, null);
    this.#loading++;
    try {
      const response = await fetch(`/api/v1/lots/${lot.id}/pictures/${name}.webp?large=${large}`);
      const full = await createImageBitmap(await response.blob());
      const shrunk = { resizeWidth: TINY, resizeHeight: TINY, resizeQuality: "medium" };
      store.set(name, { full, tiny: large ? null : await createImageBitmap(full, shrunk) });
    } catch {
      // The lot has changed since the map was loaded, so it is drawn bare.
    }
    if (this.#large.size > MOST_LARGE) this.#large.delete(this.#large.keys().next().value);
    this.#loading--;
    this.#changed();
  }
}
