"""Blobs in S3-style storage. The endpoint and keys come from the usual `AWS_*` variables."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from obstore.exceptions import BaseError
from obstore.store import S3Store

from buildoff.errors import Unavailable


class Bucket:
    def __init__(self, url: str) -> None:
        self._url = url
        # The library's own patience is three minutes, which no request should wait.
        with self._reaching():
            self._store = S3Store.from_url(
                url, retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=10)}
            )

    def __str__(self) -> str:
        return self._url

    def write(self, key: str, content: bytes) -> None:
        with self._reaching():
            self._store.put(key, content)

    def read(self, key: str) -> bytes:
        with self._reaching():
            return bytes(self._store.get(key).bytes())

    def holds(self, key: str) -> bool:
        try:
            with self._reaching():
                self._store.head(key)
        except FileNotFoundError:
            return False
        return True

    def listing(self) -> Iterator[str]:
        with self._reaching():
            for batch in self._store.list(chunk_size=1_000):
                yield from (item["path"] for item in batch)

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except BaseError as error:
            raise Unavailable("The blob storage cannot be reached", error) from error
