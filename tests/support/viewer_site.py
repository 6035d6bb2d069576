"""A loopback page with two viewers, under as strict a content security policy as the site's."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import buildoff

STATIC = Path(buildoff.__file__).parent / "web" / "static"

PAGE = """<!doctype html><meta name="viewport" content="width=device-width">
<link rel="stylesheet" href="/page.css"><script type="module" src="/page.js"></script>
<canvas id="a"></canvas><canvas id="b"></canvas>"""

STYLE = "body { margin: 0 } canvas { float: left; width: 50vw; height: 100vh; outline: 0 }"

# Counts what is alive on the GPU from outside the viewer, by wrapping WebGL itself.
SCRIPT = """
import * as viewer from "/static/viewer/viewer.js";
const gl = WebGL2RenderingContext.prototype;
const after = (owner, name, listener) => {
  const original = owner[name];
  owner[name] = function (...given) {
    const result = original.apply(this, given);
    listener(result, ...given);
    return result;
  };
};
const gpu = { objects: new Set(), contexts: new Set(), draws: 0 };
for (const kind of ["Buffer", "Texture", "Framebuffer", "Renderbuffer", "VertexArray", "Program"]) {
  after(gl, `create${kind}`, (made) => gpu.objects.add(made));
  after(gl, `delete${kind}`, (_, given) => gpu.objects.delete(given));
}
after(gl, "drawElements", () => gpu.draws++);
after(HTMLCanvasElement.prototype, "getContext", (context) => gpu.contexts.add(context));
const canvases = [...document.querySelectorAll("canvas")];
const [a, b] = canvases.map((canvas) => new viewer.Viewer(canvas));
async function afterFrames(count) {
  while (count--) await new Promise(requestAnimationFrame);
}
async function showPair(...urls) {
  const models = await Promise.all(urls.map((url) => viewer.loadBuild(url)));
  models.forEach((model, side) => [a, b][side].show(model));
  while (!models.every((_, side) => canvases[side].dataset.ready)) await afterFrames(1);
}
Object.assign(window, viewer, { a, b, canvases, gpu, afterFrames, showPair });
"""


class Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        if path.startswith("/static/"):
            return str(STATIC / path.removeprefix("/static/"))
        return super().translate_path(path)

    def end_headers(self):
        self.send_header("Content-Security-Policy", "default-src 'self'")
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def viewer_site(folder):
    """Serves the page and whatever else is put in `folder`, and gives its address."""
    files = {"index.html": PAGE, "page.css": STYLE, "page.js": SCRIPT, "favicon.ico": ""}
    for name, text in files.items():
        (folder / name).write_text(text)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
