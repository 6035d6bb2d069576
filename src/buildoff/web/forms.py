"""What the pages with forms share. `guards` refuses any that another site sends."""

from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import Path, Response
from fastapi.responses import RedirectResponse

from buildoff.errors import BadInput
from buildoff.web.access import Visit
from buildoff.web.templating import render

RowId = Annotated[int, Path(ge=1, lt=2**31)]


def see_other(path: str) -> RedirectResponse:
    return RedirectResponse(path, 303)


def refused_form(
    visit: Visit, error: BadInput, template: str, entered: Mapping[str, str], **context: Any
) -> Response:
    """The form again, with the reason and everything that was typed."""
    response = render(visit, template, problem=str(error), entered=entered, **context)
    response.status_code = error.status
    return response
