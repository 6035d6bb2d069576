"""Another host on loopback, which notes whatever reaches it."""

import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        found = self.server.files.get(self.path)
        is_redirect = isinstance(found, tuple)
        body = b"" if found is None or is_redirect else found.encode()
        self.send_response(302 if is_redirect else 404 if found is None else 200)
        if is_redirect:
            self.send_header("Location", found[0])
        kind = "text/css" if self.path.endswith(".css") else "application/javascript"
        self.send_header("Content-Type", kind)
        self.send_header("Access-Control-Allow-Origin", "*")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class _Host(ThreadingHTTPServer):
    connections = 0

    def verify_request(self, *_):
        self.connections += 1
        return True

    def handle_error(self, *_):
        pass

    def datagrams(self):
        with suppress(BlockingIOError):
            return self.udp.recv(2_000)


@contextmanager
def other_host(files=()):
    """`files` has a path's text, or a tuple with where it redirects to."""
    with _Host(("127.0.0.1", 0), _Handler) as host, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        host.files, host.requests, host.udp = dict(files), [], udp
        host.name = f"127.0.0.1:{host.server_port}"
        host.url = f"http://{host.name}"
        threading.Thread(target=host.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()


def reaching_script(host):
    """Every usual way for a page to contact `host`. `tries` has the ones that give a promise."""
    ice = f"""new RTCPeerConnection({{iceServers: [
      {{urls: 'stun:127.0.0.1:{host.udp.getsockname()[1]}'}},
      {{urls: 'turn:{host.name}?transport=tcp', username: 'a', credential: 'b'}}]}})"""
    call = f"const c = {ice}; c.createDataChannel('a'); c.setLocalDescription();"
    return f"""
      const there = "{host.url}/x";
      const add = (tag, facts) =>
        document.body.append(Object.assign(document.createElement(tag), facts));
      const tries = {{}};
      const attempt = (name, action) => (tries[name] = (async () => action())());
      attempt("fetch", () => fetch(there, {{mode: "no-cors"}}));
      attempt("import", () => import(there));
      attempt("socket", () => new Promise((onopen, onerror) =>
        Object.assign(new WebSocket("ws://{host.name}"), {{onopen, onerror}})));
      attempt("webrtc", () => {{ {call} }});
      navigator.sendBeacon(there);
      for (const tag of ["img", "script", "iframe", "audio", "embed"]) add(tag, {{src: there}});
      for (const rel of ["stylesheet", "prefetch", "preconnect"]) add("link", {{rel, href: there}});
      add("iframe", {{srcdoc: `<script>{call}<\\/script>`}});
      new Worker(URL.createObjectURL(new Blob([`fetch("${{there}}")`])));
      window.open(there);
      for (const promise of Object.values(tries)) promise.catch(() => {{}});
    """
