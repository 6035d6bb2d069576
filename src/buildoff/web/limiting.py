"""The rate limit for one address, counted in Redis if there is one, and in this process if not."""

import logging
import math
import time

from limits import parse
from limits.errors import StorageError
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.exceptions import HTTPException

from buildoff.arena.core import Arena
from buildoff.errors import needs_extra

# Async routes wait for Redis on the event loop, so a silent one is given up quickly.
REDIS_TIMEOUT_SECONDS = 0.25
REDIS_REST_SECONDS = 5.0

log = logging.getLogger(__name__)


class RateLimit:
    def __init__(self, arena: Arena) -> None:
        self._rate = parse(arena.settings.rate_limit)
        self._local = FixedWindowRateLimiter(MemoryStorage())
        url = arena.settings.redis_url
        self._shared = _in_redis(url.get_secret_value()) if url else None
        self._shared_again_at = 0.0

    def spend(self, action: str, address: str) -> None:
        """`address` is a salted hash, so Redis holds no address either."""
        if wait := self._wait(action, address):
            raise HTTPException(
                429,
                f"Too many {action} from this address (the limit is {self._rate}). "
                f"Try again in {wait} s.",
                {"Retry-After": str(wait)},
            )

    def _wait(self, *key: str) -> int:
        if self._shared and time.monotonic() >= self._shared_again_at:
            try:
                return self._count(self._shared, *key)
            except StorageError as error:
                self._shared_again_at = time.monotonic() + REDIS_REST_SECONDS
                log.warning("Redis failed, so this process counts alone: %s", error.storage_error)
        return self._count(self._local, *key)

    def _count(self, limiter: FixedWindowRateLimiter, *key: str) -> int:
        if limiter.hit(self._rate, *key):
            return 0
        reset = limiter.get_window_stats(self._rate, *key).reset_time
        return max(1, math.ceil(reset - time.time()))


def _in_redis(url: str) -> FixedWindowRateLimiter:
    with needs_extra("scale", "A rate limit in Redis"):
        from redis import ConnectionPool

    pool = ConnectionPool.from_url(
        url, socket_timeout=REDIS_TIMEOUT_SECONDS, socket_connect_timeout=REDIS_TIMEOUT_SECONDS
    )
    storage = RedisStorage(url, connection_pool=pool, key_prefix="buildoff", wrap_exceptions=True)
    return FixedWindowRateLimiter(storage)
