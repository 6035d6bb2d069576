"""The average effect of each component that the built-in harness assigned at random.

It is the average marginal component effect (Hainmueller, Hopkins and Yamamoto 2014): how far a
build with one level is preferred to a build with another, over the design's other components.
The levels take the systems' place in the vote table, so that the engine's intervals also allow
for a level that suits some tasks or some voters better than others.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from buildoff.errors import BadInput
from buildoff.rules.claims import rate_at
from buildoff.rules.protocol import Entrant, Intervals

SELF_SUBMITTED = (
    "These systems were submitted whole, so their components were not assigned at random. "
    "No effect of a model, a prompt or a tool can be told from their ratings."
)
_MARK = "level "
"""Keeps a level that is called `1` or `left` from being read as an outcome."""


@dataclass(frozen=True)
class ComponentEffect:
    """What `level` is worth over `against`, in rating points. A factor's intervals hold jointly."""

    factor: str
    level: str
    against: str
    points: float
    low: float | None
    high: float | None
    comparisons: int


def component_effects(
    pool: Sequence[Entrant], table: pl.DataFrame, intervals: Intervals, level: float
) -> list[ComponentEffect]:
    if not all(entrant.components for entrant in pool):
        raise BadInput(SELF_SUBMITTED, code="not_randomized")
    effects = []
    for factor in pool[0].components:
        levels = {entrant.system: _MARK + entrant.components[factor] for entrant in pool}
        pairs = rate_at(_by_level(table, levels), intervals, level).differences()
        pairs = pairs.with_columns(pl.col("system", "opponent").str.strip_prefix(_MARK))
        columns = ("system", "opponent", "difference", "joint_low", "joint_high", "comparisons")
        effects += [ComponentEffect(factor, *row) for row in pairs.select(columns).iter_rows()]
    return effects


def _by_level(table: pl.DataFrame, levels: Mapping[str, str]) -> pl.DataFrame:
    renamed = table.with_columns(
        pl.col("left", "right").replace_strict(levels, return_dtype=pl.String)
    )
    return renamed.filter(pl.col("left") != pl.col("right"))
