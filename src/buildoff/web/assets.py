"""Scripts, styles and icons."""

from importlib.resources import files

from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from buildoff.web.access import anyone


class _Revalidated(StaticFiles):
    """Cached but checked on each use, so that an upgrade never mixes old modules with new."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


class Assets(GZipMiddleware):
    access = staticmethod(anyone)
    """A mount has no parameters, so this is where it states its rule."""

    def __init__(self) -> None:
        super().__init__(
            _Revalidated(directory=str(files("buildoff.web") / "static")), compresslevel=5
        )
