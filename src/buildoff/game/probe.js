// Runs in the headless browser only, and notes what a game draws on and what it fails to load.
(() => {
  const seen = { surface: null, blocked: [], lostScripts: [] };
  const note = (list, url) => list.length < 200 && !list.includes(url) && list.push(url);
  Object.defineProperty(window, "__buildoff", { value: seen });

  function watch({ prototype }, surface, names) {
    for (const name of names.filter((name) => name in prototype)) {
      const original = prototype[name];
      prototype[name] = function (...given) {
        if (seen.surface !== "webgl") seen.surface = surface;
        prototype[name] = original;
        return original.apply(this, given);
      };
    }
  }
  const draws = ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced"];
  watch(WebGLRenderingContext, "webgl", draws);
  watch(WebGL2RenderingContext, "webgl", draws);
  const paints = ["fill", "fillRect", "fillText", "stroke", "strokeRect", "drawImage"];
  watch(CanvasRenderingContext2D, "canvas", [...paints, "putImageData"]);

  addEventListener("securitypolicyviolation", (event) => note(seen.blocked, event.blockedURI));
  addEventListener(
    "error",
    ({ target }) => target.tagName === "SCRIPT" && note(seen.lostScripts, target.src || "a module"),
    true,
  );
})();
