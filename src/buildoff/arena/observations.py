"""A board's votes as a vote table, which is what gets rated and exported."""

from collections.abc import Mapping
from typing import Any

import polars as pl
from sqlalchemy import ColumnElement, Connection, Select, select

from buildoff.arena.boards import Board
from buildoff.arena.systems import LABEL
from buildoff.arena.tasks import find_tasks
from buildoff.arena.voters import is_excluded
from buildoff.store.tables import artifacts, systems, tasks, votes

SIZE_COVARIATES = {"voxel": "blocks", "game": "code_lines"}
_BATCH = 50_000


def read_frame(tx: Connection, query: Select[Any], schema: dict[str, Any]) -> pl.DataFrame:
    """In batches, so that a million rows never exist as Python objects at once."""
    batches = tx.execute(query.execution_options(yield_per=_BATCH)).partitions()
    frames = (
        pl.DataFrame(dict(zip(schema, zip(*rows, strict=True), strict=True)), schema)
        for rows in batches
    )
    return pl.concat([pl.DataFrame(schema=schema), *frames])


def counted_votes(
    tx: Connection, board: Board, more: Mapping[str, tuple[ColumnElement[Any], Any]] | None = None
) -> pl.DataFrame:
    """Every vote but those of excluded voters. `more` adds columns, with their types."""
    columns = {
        "ballot": (votes.c.ballot_id, pl.String),
        "voter": (votes.c.voter, pl.String),
        "left_id": (votes.c.left_id, pl.Int64),
        "right_id": (votes.c.right_id, pl.Int64),
        "choice": (votes.c.choice, pl.String),
        "share": (votes.c.share, pl.Float64),
        "seconds": (votes.c.cast_at, pl.Float64),
        "named": (votes.c.named, pl.Boolean),
        "simulated": (votes.c.simulated, pl.Boolean),
        **(more or {}),
    }
    query = select(*(column for column, _ in columns.values()))
    query = query.where(votes.c.board_id == board.id, ~is_excluded(votes.c.voter))
    schema = {name: dtype for name, (_, dtype) in columns.items()}
    return as_vote_table(tx, board, read_frame(tx, query.order_by(votes.c.id), schema))


def as_vote_table(tx: Connection, board: Board, raw: pl.DataFrame) -> pl.DataFrame:
    """Turns `left_id`, `right_id`, `choice`, `share` and `seconds` into a vote table's columns.

    Any other column of `raw` is kept.
    """
    made, size = _artifacts(tx, board), SIZE_COVARIATES[board.contract.kind]
    joined = raw.lazy()
    for side in ("left", "right"):
        names = {"system": side, "artifact": f"{side}_artifact", "size": f"{side}_{size}"}
        facts = made if side == "left" else made.drop("task", "family")
        joined = joined.join(
            facts.rename(names).lazy(), left_on=f"{side}_id", right_on="id", maintain_order="left"
        )
    share, choice = pl.col("share"), pl.col("choice")
    words = share.replace_strict({1.0: "left", 0.0: "right", 0.5: "tie"}, default=share.cast(str))
    unstated = pl.when(choice == "both_broken").then(choice).otherwise(pl.lit("skip"))
    used = ("left", "right", "task", "left_id", "right_id", "choice", "share", "seconds")
    return joined.select(
        "left",
        "right",
        pl.when(share.is_null()).then(unstated).otherwise(words).alias("outcome"),
        "task",
        pl.exclude(used),
        time=(pl.col("seconds") * 1000).cast(pl.Int64).cast(pl.Datetime("ms", "UTC")),
        board=pl.lit(board.name),
        track=pl.lit(board.track),
        contract=pl.lit(board.contract.sha256),
    ).collect()


def _artifacts(tx: Connection, board: Board) -> pl.DataFrame:
    on_board = artifacts.c.board_id == board.id
    briefs = find_tasks(tx, tasks.c.id.in_(select(artifacts.c.task_id).where(on_board)))
    task_by_id = {task.id: (task.label, task.family) for task in briefs}
    query = select(
        artifacts.c.id, LABEL, artifacts.c.public_id, artifacts.c.size, artifacts.c.task_id
    )
    found = tx.execute(query.join(systems).where(on_board))
    schema = {"id": int, "system": str, "artifact": str, "size": int, "task": str, "family": str}
    rows = [(*row[:-1], *task_by_id[row.task_id]) for row in found]
    return pl.DataFrame(rows, schema, orient="row")
