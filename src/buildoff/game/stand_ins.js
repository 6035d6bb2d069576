// Runs before a game's own code, and stands in for what a sandboxed page is refused.
// It is served on one line, so every comment here has a line to itself.
(() => {
  // The frame's name outlives a reload, and the page around it hands it to a restarted game.
  const PREFIX = "storage:";
  const saved = name.startsWith(PREFIX) ? JSON.parse(name.slice(PREFIX.length)) : [];

  function storage(entries, changed) {
    const items = new Map(entries);
    const change = (action) => {
      action();
      changed?.(items);
    };
    const methods = {
      getItem: (key) => items.get(String(key)) ?? null,
      setItem: (key, value) => change(() => items.set(String(key), String(value))),
      removeItem: (key) => change(() => items.delete(String(key))),
      clear: () => change(() => items.clear()),
      key: (index) => [...items.keys()][index] ?? null,
    };
    const described = (value) => ({ value, writable: true, enumerable: true, configurable: true });
    return new Proxy(methods, {
      get: (_, key) => (key === "length" ? items.size : (methods[key] ?? items.get(key))),
      set: (_, key, value) => !methods.setItem(key, value),
      deleteProperty: (_, key) => !methods.removeItem(key),
      has: (_, key) => items.has(key) || key in methods,
      ownKeys: () => [...items.keys()],
      getOwnPropertyDescriptor: (_, key) =>
        items.has(key) ? described(items.get(key)) : undefined,
    });
  }

  let saving = false;
  function save(items) {
    if (saving) return;
    saving = true;
    queueMicrotask(() => {
      saving = false;
      const state = PREFIX + JSON.stringify([...items]);
      window.name = state;
      if (parent !== window) parent.postMessage(state, "*");
    });
  }

  const define = (owner, key, value) => Object.defineProperty(owner, key, { value });
  define(window, "localStorage", storage(saved, save));
  define(window, "sessionStorage", storage([]));
  Object.defineProperty(document, "cookie", { get: () => "", set() {} });
  for (const key of ["RTCPeerConnection", "webkitRTCPeerConnection"]) delete window[key];
  // A frame of the game's own would start afresh, with WebRTC and without any of this.
  const frames = document.getElementsByTagName("iframe");
  const removeFrames = () => {
    while (frames.length) frames[0].remove();
  };
  new MutationObserver(removeFrames).observe(document, { childList: true, subtree: true });

  // As the server does for the page's own tags: a hinted host is contacted despite the policy.
  const link = HTMLLinkElement.prototype;
  link.setAttribute = function (key, value) {
    const plain = String(value).replace(/preconnect|dns-prefetch/gi, "no-hint");
    Element.prototype.setAttribute.call(this, key, /^rel$/i.test(key) ? plain : value);
  };
  Object.defineProperty(link, "rel", {
    ...Object.getOwnPropertyDescriptor(link, "rel"),
    set(value) {
      this.setAttribute("rel", value);
    },
  });

  // The game's own pictures and sounds count as foreign, and could not be read without this.
  for (const { prototype } of [HTMLImageElement, HTMLMediaElement]) {
    const source = Object.getOwnPropertyDescriptor(prototype, "src");
    Object.defineProperty(prototype, "src", {
      ...source,
      set(url) {
        this.crossOrigin ??= "anonymous";
        source.set.call(this, url);
      },
    });
  }

  // Only a worker without an address of its own may start, so one of those loads the real one.
  window.Worker = class extends Worker {
    constructor(url, options) {
      const { href, protocol } = new URL(url, document.baseURI);
      const quoted = JSON.stringify(href);
      const code = options?.type === "module" ? `import ${quoted}` : `importScripts(${quoted})`;
      const loader = `data:text/javascript,${encodeURIComponent(code)}`;
      super(protocol.startsWith("http") ? loader : url, options);
    }
  };

  // A key that the game leaves alone would scroll the page around it. This listener goes last,
  // because some engines ignore a key whose default has been prevented.
  function holdStill(event) {
    const scrolls = event.type === "keypress" ? event.key === " " : /^Arrow/.test(event.key);
    const fits = document.scrollingElement?.scrollHeight <= innerHeight + 40;
    const types = event.target.closest?.("input, textarea, select, button, [contenteditable]");
    if (scrolls && fits && !types) event.preventDefault();
  }
  for (const type of ["keydown", "keypress"]) {
    const first = (event) => {
      // Shift+Tab always leads out of the game.
      if (event.key === "Tab" && event.shiftKey) return event.stopImmediatePropagation();
      removeEventListener(type, holdStill);
      addEventListener(type, holdStill);
    };
    addEventListener(type, first, true);
  }
  document.currentScript.remove();
})();
