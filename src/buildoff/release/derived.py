"""The files that follow from the logs. The writer and `verify` both make them here."""

from collections.abc import Sequence
from dataclasses import asdict

import polars as pl

from buildoff.rating.writing import csv_text
from buildoff.release import layout
from buildoff.release.layout import Facts, RunRecord
from buildoff.release.page import render_index
from buildoff.rules.claims import Look
from buildoff.rules.findings import Findings
from buildoff.rules.protocol import Frozen
from buildoff.rules.stopping import COUNTED, fates
from buildoff.validation import Strict


class Results(Strict):
    collection_sha256: str
    findings: Findings


def vote_files(look: Look) -> dict[str, bytes]:
    """Every vote is in one of the two, and a skip is in both."""
    fated = enumerate(zip(look.collection.votes, fates(look.collection, look.cut), strict=True), 1)
    rows = [(n, vote.ballot, vote.voter, fate) for n, (vote, fate) in fated if fate != COUNTED]
    schema = {"vote": int, "ballot": str, "voter": str, "reason": str}
    return {
        layout.VOTE_TABLE: csv_text(look.table).encode(),
        layout.UNCOUNTED_TABLE: csv_text(pl.DataFrame(rows, schema, orient="row")).encode(),
    }


def report_files(
    frozen: Frozen, facts: Facts, runs: Sequence[RunRecord], findings: Findings
) -> dict[str, bytes]:
    """These only restate the findings, so they are the same to the byte on any machine."""
    rows = [asdict(row) for row in findings.analysis.ratings]
    table = pl.DataFrame(rows or {"system": []}, infer_schema_length=None)
    return {
        layout.RATINGS_TABLE: csv_text(table).encode(),
        layout.INDEX: render_index(frozen, facts, runs, findings).encode(),
    }
