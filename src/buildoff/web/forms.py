"""What the pages with forms share. `guards` refuses any that another site sends."""

from typing import Annotated

from fastapi import Path
from fastapi.responses import RedirectResponse

RowId = Annotated[int, Path(ge=1, lt=2**31)]


def see_other(path: str) -> RedirectResponse:
    return RedirectResponse(path, 303)
