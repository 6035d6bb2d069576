"""The application: one arena's API, pages and background jobs."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from starlette.middleware.sessions import SessionMiddleware

from buildoff.arena.core import Arena
from buildoff.web import api, pages
from buildoff.web.assets import Assets
from buildoff.web.batching import Batches
from buildoff.web.errors import handle_errors
from buildoff.web.guards import Guards
from buildoff.web.limiting import RateLimit
from buildoff.web.mcp.route import router as mcp_router
from buildoff.web.metrics import Observed, new_registry
from buildoff.web.providers import providers_of
from buildoff.worker.local import background_jobs

COOKIE_SECONDS = 400 * 24 * 3600  # The longest that browsers keep one.


def create_app(arena: Arena, *, jobs: bool = True) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            if jobs and not arena.settings.queue:
                stack.enter_context(background_jobs(arena))
            yield

    # FastAPI's own docs pages load scripts from another host, so /docs is ours.
    app = FastAPI(
        title="buildoff",
        version=version("buildoff"),
        lifespan=lifespan,
        openapi_url=None,
    )
    app.state.arena = arena
    app.state.providers = providers_of(arena.settings)
    app.state.rate_limit = RateLimit(arena)
    app.state.batches = Batches(arena.db)
    app.state.metrics = new_registry(arena)
    for router in (mcp_router, *api.ROUTERS, *pages.ROUTERS):
        app.include_router(router)
    app.mount("/static", Assets())
    handle_errors(app)
    app.add_middleware(
        SessionMiddleware,
        secret_key=arena.keyed_hash("cookies"),
        # Cookies cross ports, so two arenas on one host need different names.
        session_cookie=f"buildoff_{arena.keyed_hash('cookie name')[:8]}",
        max_age=COOKIE_SECONDS,
        https_only=(arena.settings.public_url or "").startswith("https:"),
    )
    app.add_middleware(Guards, public_url=arena.settings.public_url)
    app.add_middleware(Observed, registry=app.state.metrics)
    return app
