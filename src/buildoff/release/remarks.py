"""What may have kept an artifact from a fair, blind vote. Each is disclosed, and none is a gate."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from buildoff.rules.collection import RunSummary

_BROKEN = ("fail", "timeout")

Remarks = dict[str, dict[str, int]]
"""By remark and system, the number of artifacts."""


def remarks_on(run: RunSummary, checked: Mapping[str, Any]) -> list[str]:
    """`checked` holds what a game's checks found, under the names of a run's audit record."""
    holds = {
        "hidden by a moderator": run.hidden_at,
        "may name its maker": checked.get("mentions"),
        "needs files from other hosts": checked.get("outside"),
        "failed the build check": checked.get("build_check", {}).get("status") in _BROKEN,
    }
    return [remark for remark, found in holds.items() if found]


def count_remarks(runs: Iterable[tuple[RunSummary, Mapping[str, Any]]]) -> Remarks:
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for run, checked in runs:
        for remark in remarks_on(run, checked):
            found[remark][run.system] += 1
    return {remark: dict(sorted(found[remark].items())) for remark in sorted(found)}


def remark_sentences(remarks: Remarks) -> list[str]:
    return [
        f"{remark.capitalize()}: {', '.join(f'{n:,} by {who}' for who, n in counts.items())}."
        for remark, counts in remarks.items()
    ]
