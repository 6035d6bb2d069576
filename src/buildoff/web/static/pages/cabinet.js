// One game's place on a page. A game that is not in play has no frame, so it cannot run.

const WIDTH = 1280;
const HEIGHT = 720;
const MAX_STORAGE_CHARACTERS = 5_000_000;

export class Cabinet {
  #root;
  #screen;
  #url = null;
  #frame = null;
  #storage = "";

  /** `starting()` is called before the game starts. */
  constructor(root, starting = () => {}) {
    this.#root = root;
    this.#screen = root.querySelector(".screen");
    const actions = {
      start: () => {
        starting();
        this.#start();
      },
      enlarge: () => this.#screen.requestFullscreen().finally(() => this.#frame?.focus()),
      stop: () => this.stop(),
    };
    for (const button of root.querySelectorAll("[data-do]")) {
      button.addEventListener("click", actions[button.dataset.do]);
    }
    new ResizeObserver(() => this.#fit()).observe(this.#screen);
    addEventListener("message", (event) => this.#keepStorage(event));
  }

  get hasFocus() {
    const pageHasFocus = document.hasFocus() && !document.hidden;
    return pageHasFocus && this.#frame !== null && document.activeElement === this.#frame;
  }

  insert(url) {
    this.stop();
    this.#url = url;
    this.#storage = "";
  }

  stop() {
    this.#frame?.remove();
    this.#frame = null;
    this.#root.classList.remove("playing");
  }

  #start() {
    if (!this.#url) return;
    this.stop();
    const frame = document.createElement("iframe");
    frame.setAttribute("sandbox", this.#screen.dataset.sandbox);
    Object.assign(frame, {
      allow: "autoplay *; fullscreen *; gamepad *",
      title: this.#screen.dataset.title,
      name: this.#storage,
      width: WIDTH,
      height: HEIGHT,
      src: this.#url,
    });
    frame.addEventListener("load", () => frame.focus({ preventScroll: true }), { once: true });
    this.#frame = frame;
    this.#screen.append(frame);
    this.#root.classList.add("playing");
    this.#fit();
    this.#root.scrollIntoView({ block: "nearest" });
  }

  #fit() {
    const { clientWidth, clientHeight } = this.#screen;
    const scale = Math.min(clientWidth / WIDTH, clientHeight / HEIGHT);
    this.#screen.style.setProperty("--scale", scale);
  }

  /** The game's `localStorage`, as text that is only ever handed back to the same game. */
  #keepStorage({ source, data }) {
    if (!this.#frame || source !== this.#frame.contentWindow || typeof data !== "string") return;
    if (data.startsWith("storage:") && data.length <= MAX_STORAGE_CHARACTERS) this.#storage = data;
  }
}
