"""Requests to an arena, repeated when the failure may pass."""

import random
from time import sleep
from typing import Any

import httpx2

from buildoff.errors import BadInput

PREFIX = "/api/v1"
LONGEST_WAIT_SECONDS = 60


class Unreachable(ConnectionError):
    """The arena did not answer. A request with the same key is safe to send later."""


class Transport:
    def __init__(self, url: str, token: str, *, retries: int, timeout: float) -> None:
        if not url.lower().startswith(("http://", "https://")):
            raise BadInput("Give the arena's URL with its scheme, such as http://127.0.0.1:8000.")
        token = token.strip()
        if not (token and token.isascii() and token.isprintable()):
            raise BadInput("This is not a token. Get one with `buildoff systems add`.")
        self.url = url.rstrip("/").removesuffix(PREFIX).removesuffix("/mcp")
        self.retries, self.timeout = retries, timeout
        headers = {"Authorization": f"Bearer {token}"}
        try:
            self._http = httpx2.Client(base_url=self.url + PREFIX, headers=headers, timeout=timeout)
        except httpx2.InvalidURL as error:
            raise BadInput(f"The arena's URL cannot be read: {error}.") from None

    def request(self, method: str, path: str, *, key: str | None = None, **options: Any) -> Any:
        """The JSON answer. Only for requests that may arrive twice: by nature, or by `key`."""
        if key:
            options["headers"] = {**options.get("headers", {}), "Idempotency-Key": key}
        for attempt in range(self.retries + 1):
            wait = 0.25 * 2**attempt * random.uniform(1, 1.5)
            try:
                response = self._http.request(method, path, **options)
            except httpx2.TransportError as error:
                problem = str(error) or type(error).__name__
            else:
                asked = response.headers.get("retry-after", "")
                if not response.is_server_error and not (response.status_code == 429 and asked):
                    return self._read(response)
                problem = f"it answered {response.status_code}"
                wait = int(asked) if asked.isdecimal() else wait
            if attempt < self.retries:
                sleep(min(wait, LONGEST_WAIT_SECONDS))
        raise Unreachable(f"The arena at {self.url} cannot be reached: {problem}.")

    def _read(self, response: httpx2.Response) -> Any:
        status = response.status_code
        try:
            body = response.json()
            if response.is_success:
                return body
            message, code = body["message"], body["code"]
        except (ValueError, KeyError, TypeError):
            moved = (
                f" It points to {response.headers['location']}." if response.next_request else ""
            )
            message = f"{self.url} answered {status}, and not as an arena. Check the URL.{moved}"
            code = "not_an_arena"
        raise BadInput(message, code=code, status=status)

    def close(self) -> None:
        self._http.close()
