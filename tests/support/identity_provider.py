"""An OpenID provider on loopback, which also answers as GitHub Enterprise Server does."""

import base64
import hashlib
import json
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import ECKey
from pydantic import SecretStr

CLIENT_ID, CLIENT_SECRET = "arena", "a client secret"


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = ECKey.generate_key("P-256", {"kid": "one"})
        self.grants = {}
        self.reset()

    def reset(self):
        self.subject, self.name = 1001, "ada"
        self.signing_key, self.wrong_claims, self.sends_id_token = self.key, {}, True

    def id_token(self, nonce):
        claims = {
            "iss": self.url,
            "aud": CLIENT_ID,
            "sub": str(self.subject),
            "preferred_username": self.name,
            "nonce": nonce,
            "iat": int(time.time()),
            "exp": int(time.time()) + 300,
        }
        header = {"alg": "ES256", "kid": "one"}
        return jwt.encode(header, claims | self.wrong_claims, self.signing_key)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, url = self.server, urlsplit(self.path)
        if url.path.endswith("/authorize"):
            asked, code = dict(parse_qsl(url.query)), secrets.token_hex(8)
            provider.grants[code] = asked
            back = f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
            self._answer(302, {}, Location=back)
        elif url.path == "/jwks":
            self._answer(200, {"keys": [provider.key.as_dict(private=False)]})
        elif url.path == "/api/v3/user" and self.headers["Authorization"] == "Bearer granted":
            self._answer(200, {"id": provider.subject, "login": provider.name})
        elif url.path == "/.well-known/openid-configuration":
            paths = {
                "authorization_endpoint": "authorize",
                "token_endpoint": "token",
                "jwks_uri": "jwks",
            }
            found = {name: f"{provider.url}/{path}" for name, path in paths.items()}
            algorithms = {"id_token_signing_alg_values_supported": ["ES256"]}
            self._answer(200, {"issuer": provider.url, **found, **algorithms})
        else:
            self._answer(404, {})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        asked = self.server.grants.pop(form.get("code"), None)
        basic = base64.b64decode(self.headers.get("Authorization", "")[6:]).decode()
        sent = dict(parse_qsl("secret=" + basic.partition(":")[2])).get("secret")
        digest = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
        proof = base64.urlsafe_b64encode(digest).rstrip(b"=").decode()
        is_client = form.get("client_secret", sent) == CLIENT_SECRET
        if not (asked and is_client and proof == asked["code_challenge"]):
            return self._answer(400, {"error": "invalid_grant"})
        token = {"access_token": "granted", "token_type": "bearer"}
        if "nonce" in asked and self.server.sends_id_token:
            token["id_token"] = self.server.id_token(asked["nonce"])
        return self._answer(200, token)

    def _answer(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def identity_provider():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()


def settings_for(provider):
    secret = SecretStr(CLIENT_SECRET)
    return {
        "oidc_issuer": provider.url,
        "oidc_client_id": CLIENT_ID,
        "oidc_client_secret": secret,
        "github_url": provider.url,
        "github_client_id": CLIENT_ID,
        "github_client_secret": secret,
    }
