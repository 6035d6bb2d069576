"""Fills the templates. Every value is escaped, and the sections hold no style or script."""

from collections.abc import Collection, Mapping
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from buildoff.rating.analysis.records import Analysis
from buildoff.rating.report import drawing, words
from buildoff.rating.report.visible import Visible

if TYPE_CHECKING:
    from jinja2 import Environment


def render_sections(
    analysis: Analysis | Mapping[str, Any], hidden: Collection[str] = frozenset()
) -> Markup:
    """A `<div class="report">` of sections with h2 headings, for a page that loads report.css.

    `analysis` is the record or its parsed JSON. A `hidden` system shows its observed record, but
    no rating, and nothing that a rating could be read from.
    """
    if not isinstance(analysis, Analysis):
        from pydantic import TypeAdapter

        analysis = TypeAdapter(Analysis).validate_python(analysis)
    template = _templates().get_template("sections.html")
    return Markup(template.render(analysis=analysis, visible=Visible(analysis, frozenset(hidden))))


def render_page(analysis: Analysis, source: str) -> str:
    """One self-contained page. `source` names the vote file."""
    styles = [(files(__package__) / name).read_text("utf-8") for name in ("page.css", "report.css")]
    template = _templates().get_template("page.html")
    return template.render(
        analysis=analysis,
        source=source,
        sections=render_sections(analysis),
        styles=Markup("\n".join(styles)),
    )


@cache
def _templates() -> "Environment":
    # Imported here, since the terminal shares this package's sentences but needs no templates.
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(words=words, drawing=drawing)
    templates.filters.update(
        whole=words.whole, signed=words.signed, percent=words.percent, counted=words.counted
    )
    return templates
