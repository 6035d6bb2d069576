// Builds' pictures, fetched only for what is in view and from the middle outward.

const AT_ONCE = 6;
const SMALL = 160;
const TINY = 40;
const SLACK = 1.25;
const MOST_LARGE = 120;

export class Pictures {
  arrived = 0;
  #small = new Map();
  #large = new Map();
  #wanted = [];
  #queue = [];
  #loading = 0;
  #changed;

  constructor(changed) {
    this.#changed = changed;
  }

  get busy() {
    return this.#loading > 0;
  }

  /** The best that has arrived for drawing at `pixels` wide, if any has. */
  get(name, pixels) {
    const small = this.#small.get(name);
    if (pixels <= TINY * SLACK) return small?.tiny;
    return (pixels > SMALL * SLACK && this.#large.get(name)?.full) || small?.full;
  }

  /** Like `get`, and notes what is lacking. */
  want(lot, name, pixels, distance) {
    const large = this.#small.has(name);
    if (!large || (pixels > SMALL * SLACK && !this.#large.has(name))) {
      this.#wanted.push({ lot, name, distance, large });
    }
    return this.get(name, pixels);
  }

  /** Turns to what the last frame lacked, and forgets the rest: the view has moved on. */
  fetchWanted() {
    this.#queue = this.#wanted.sort((a, b) => b.large - a.large || b.distance - a.distance);
    this.#wanted = [];
    this.#fill();
  }

  #fill() {
    while (this.#loading < AT_ONCE && this.#queue.length) this.#load(this.#queue.pop());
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
    this.arrived++;
    this.#fill();
    this.#changed();
  }
}
