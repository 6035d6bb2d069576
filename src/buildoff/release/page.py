"""A release's index page. It has no script, and refers only to files beside it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from buildoff.rating.report import render_sections, words
from buildoff.release import layout, wording
from buildoff.release.layout import Facts, RunRecord
from buildoff.release.remarks import count_remarks, remark_sentences, remarks_on
from buildoff.rules.findings import Findings
from buildoff.rules.protocol import Frozen

_STYLES = (
    ("buildoff.rating.report", "page.css"),
    ("buildoff.rating.report", "report.css"),
    ("buildoff.release", "release.css"),
)


def render_index(
    frozen: Frozen, facts: Facts, runs: Sequence[RunRecord], findings: Findings
) -> str:
    place = {row.system: place for place, row in enumerate(findings.analysis.ratings)}
    by_task = defaultdict(list)
    for run in sorted(runs, key=lambda run: (place.get(run.system, len(place)), run.system)):
        by_task[run.task].append(run)
    styles = "\n".join((files(package) / name).read_text("utf-8") for package, name in _STYLES)
    return (
        _templates()
        .get_template("index.html")
        .render(
            frozen=frozen,
            protocol=frozen.protocol,
            facts=facts,
            findings=findings,
            analysis=findings.analysis,
            place=place,
            runs=by_task,
            remarks=remark_sentences(count_remarks((run, run.audit) for run in runs)),
            sections=render_sections(findings.analysis),
            styles=Markup(styles),
        )
    )


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("buildoff.release"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(words=words, wording=wording, layout=layout, remarks_on=remarks_on)
    templates.filters.update(
        whole=words.whole, signed=words.signed, counted=words.counted, moment=wording.moment
    )
    return templates
