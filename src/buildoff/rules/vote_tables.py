"""A study's votes as vote tables: the one that is rated, and those that put it to the test."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any

import polars as pl

from buildoff.rules.collection import Collection, RunSummary, Vote
from buildoff.rules.stopping import COUNTED, FAILED_CHECKS, NO_PREFERENCE, Cut, fates

_TEXTS = "left right outcome task family voter left_artifact right_artifact ballot"
_SCHEMA = pl.Schema(dict.fromkeys(_TEXTS.split(), pl.String))
_SCHEMA["time"] = pl.Datetime("ms", "UTC")
_WORDS = {1.0: "left", 0.0: "right", 0.5: "tie"}
IS_COUNTED = ~pl.col("outcome").is_in(["skip", "both_broken"])


def vote_table(collection: Collection, cut: Cut) -> pl.DataFrame:
    """The counted votes and the skips, with a column for each stratum."""
    protocol, run = collection.protocol, collection.run
    fated = zip(collection.votes, fates(collection, cut), strict=True)
    kept = [vote for vote, fate in fated if fate in (COUNTED, NO_PREFERENCE)]
    table = _table(collection, ((run[v.left], run[v.right], _outcome(v), v) for v in kept))
    answers = {voter.id: voter.answers for voter in collection.voters}
    strata = {
        stratum_column(one.id): pl.Series(
            [answers[v.voter].get(one.id) for v in kept], dtype=pl.String
        )
        for one in protocol.voters.strata
    }
    about = {"board": protocol.name, "track": protocol.track, "contract": protocol.contract.sha256}
    return table.with_columns(**strata, **{name: pl.lit(text) for name, text in about.items()})


def stratum_column(stratum_id: str) -> str:
    return f"stratum_{stratum_id}"


def with_excluded_voters(collection: Collection, cut: Cut) -> pl.DataFrame | None:
    """Undoes the exclusions that were somebody's decision, if there were any."""
    by_rule = {voter: why for voter, why in cut.excluded.items() if why == FAILED_CHECKS}
    if len(by_rule) == len(cut.excluded):
        return None
    return vote_table(collection, replace(cut, excluded=by_rule))


def without_early_exits(collection: Collection, table: pl.DataFrame) -> pl.DataFrame | None:
    early = [vote.ballot for vote in collection.votes if vote.early_exit and vote.share is not None]
    kept = table.filter(~pl.col("ballot").is_in(early))
    return kept if len(kept) < len(table) else None


def with_failures_as_losses(collection: Collection, table: pl.DataFrame) -> pl.DataFrame | None:
    """Each slot without an artifact loses as many votes as its task's artifacts got on average,
    and an artifact that was hidden from the voters loses those that it is short of that.

    The losses go round the rivals' artifacts, and borrow the voters and times of real votes.
    """
    counted = set(table.filter(IS_COUNTED)["ballot"])
    cast = [vote for vote in collection.votes if vote.ballot in counted]
    if not (failures := _failures(collection, cast)):
        return None
    votes: dict[str, list[Vote]] = defaultdict(list)
    made: dict[str, list[RunSummary]] = defaultdict(list)
    for vote in cast:
        votes[collection.run[vote.left].task].append(vote)
    for run in collection.usable_runs:
        made[run.task].append(run)
    losses = []
    got = Counter(run for vote in cast for run in (vote.left, vote.right))
    for id_, system, task in failures:
        rivals = [run for run in made[task] if run.system != system]
        if rivals and votes[task]:
            absent = rivals[0].model_copy(update={"id": id_, "system": system})
            count = max(1, round(2 * len(votes[task]) / len(made[task]))) - got[id_]
            spread = (votes[task][n * len(votes[task]) // count] for n in range(count))
            turns = zip(cycle(rivals), spread)
            losses += [(rival, absent, "left", vote) for rival, vote in turns]
    return pl.concat([table.select(_SCHEMA.names()), _table(collection, losses)])


def _failures(collection: Collection, cast: Sequence[Vote]) -> list[tuple[str, str, str]]:
    """Each with a run's id, its system and its task. Hiding changes no look that came before it."""
    empty = enumerate(collection.failed_slots().elements())
    return [(f"failed-{number}", *slot) for number, slot in empty] + [
        (run.id, run.system, run.task)
        for run in collection.usable_runs
        if cast and run.hidden_at and run.hidden_at < cast[-1].cast_at
    ]


def _outcome(vote: Vote) -> str:
    if vote.share is None:
        return "both_broken" if vote.choice == "both_broken" else "skip"
    return _WORDS.get(vote.share, repr(vote.share))


def _table(
    collection: Collection, rows: Iterable[tuple[RunSummary, RunSummary, str, Vote]]
) -> pl.DataFrame:
    family = {task.id: task.family for task in collection.protocol.tasks}
    made: list[tuple[Any, ...]] = [
        (a.system, b.system, outcome, a.task, family[a.task], v.voter, a.id, b.id, v.ballot, time)
        for a, b, outcome, v in rows
        for time in [round(v.cast_at.timestamp() * 1000)]
    ]
    columns = zip(*made, strict=True) if made else ([] for _ in _SCHEMA)
    return pl.DataFrame(dict(zip(_SCHEMA, columns, strict=True)), _SCHEMA)
