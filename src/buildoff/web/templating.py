"""Pages from templates. Every value is escaped unless it is marked as our own markup."""

import json
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from buildoff.arena.boards import TRACK_TITLES
from buildoff.web.access import Visit

templates = Environment(
    loader=PackageLoader("buildoff.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters.update(
    number=lambda value: f"{value:,.0f}",
    percent=lambda share: f"{share:.0%}",
    moment=lambda seconds: f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC",
    compact=lambda value: json.dumps(value, ensure_ascii=False),
    counted=lambda number, noun: f"{number:,} {noun}{'' if number == 1 else 's'}",
    track=TRACK_TITLES.get,
    system_path=lambda label: f"/systems/{quote(label, safe='@')}",
)


def page_router() -> APIRouter:
    return APIRouter(include_in_schema=False, default_response_class=HTMLResponse)


def render(visit: Visit, template: str, **context: Any) -> HTMLResponse:
    page = templates.get_template(template)
    return HTMLResponse(page.render(visit=visit, arena=visit.arena, **context))
