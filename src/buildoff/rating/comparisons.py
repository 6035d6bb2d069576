"""The counted votes as integer arrays, and their totals by pair of systems."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from buildoff.errors import BadInput
from buildoff.rating.arrays import Codes, Floats, Mask, crossed, distinct, total, unique
from buildoff.rating.design import MAX_SYSTEMS

LABEL_COLUMNS = ("voter", "task", "family")


@dataclass(frozen=True)
class Labels:
    """A column as positions in its sorted names, so that the order of rows leaves no trace."""

    names: pl.Series
    codes: Codes

    @classmethod
    def of(cls, column: pl.Series) -> "Labels":
        if not isinstance(column.dtype, pl.Categorical):
            column = column.cast(pl.Categorical(pl.Categories.random()))
        stored = column.to_physical()
        physical = stored.to_numpy().astype(np.int64)
        found = unique(physical)
        names = pl.Series(found).cast(stored.dtype).cat.to(column.dtype).cast(pl.String)
        order = names.arg_sort()
        positions = np.zeros(int(found.max(initial=0)) + 1, dtype=np.int64)
        positions[found[order.to_numpy()]] = np.arange(len(found))
        return cls(names.gather(order), positions.take(physical))

    @classmethod
    def of_sides(cls, left: pl.Series, right: pl.Series) -> "Labels":
        """The codes of the left column, followed by those of the right."""
        if left.dtype != right.dtype:
            left, right = left.cast(pl.String), right.cast(pl.String)
        return cls.of(pl.concat([left, right]))


@dataclass(frozen=True)
class Comparisons:
    """One item for each row of counted votes. `share` is the left side's.

    `skips[i, j]` counts the uncounted votes with i on the left and j on the right.
    """

    systems: tuple[str, ...]
    left: Codes
    right: Codes
    share: Floats
    count: Floats
    labels: Mapping[str, Labels]
    artifacts: tuple[Codes, Codes] | None
    skips: Floats

    @classmethod
    def of(cls, table: pl.DataFrame) -> "Comparisons":
        """From the table of `read_votes`."""
        systems = Labels.of_sides(table["left"], table["right"])
        size = len(systems.names)
        if size > MAX_SYSTEMS:
            raise BadInput(
                f"The votes name {size:,} systems, and at most {MAX_SYSTEMS:,} can be rated "
                "together. Check that the left and right columns hold systems, not artifacts."
            )
        left, right = np.split(systems.codes, 2)
        count = table["count"].cast(pl.Float64).to_numpy()
        skipped = table["share"].is_null().to_numpy()
        skips = total(left[skipped] * size + right[skipped], count[skipped], size * size)
        if skipped.any():
            table = table.filter(~skipped)
            left, right, count = left[~skipped], right[~skipped], count[~skipped]
        labels = {name: Labels.of(table[name]) for name in LABEL_COLUMNS if name in table}
        return cls(
            tuple(systems.names),
            left,
            right,
            table["share"].to_numpy(),
            count,
            labels,
            _artifacts(table, labels.get("task")),
            skips.reshape(size, size),
        )

    def __len__(self) -> int:
        return len(self.left)

    @property
    def size(self) -> int:
        return len(self.systems)

    def codes(self, column: str) -> Codes | None:
        return self.labels[column].codes if column in self.labels else None

    def only(self, rows: Mask | Codes) -> "Comparisons":
        """Some of the rows, with every system and label keeping its code."""
        return replace(
            self,
            left=self.left[rows],
            right=self.right[rows],
            share=self.share[rows],
            count=self.count[rows],
            labels={k: Labels(v.names, v.codes[rows]) for k, v in self.labels.items()},
            artifacts=self.artifacts and (self.artifacts[0][rows], self.artifacts[1][rows]),
        )

    def compact(self) -> "Comparisons":
        """Without the systems that have no comparison here."""
        present, codes = distinct(np.concatenate([self.left, self.right]))
        return replace(
            self,
            systems=tuple(self.systems[code] for code in present.tolist()),
            left=codes[: len(self)],
            right=codes[len(self) :],
            skips=self.skips[np.ix_(present, present)],
        )

    @cached_property
    def pair(self) -> Codes:
        return self.left * self.size + self.right

    def by_sides(self, values: Floats) -> Floats:
        """Sums in a matrix whose row is the left system and whose column is the right one."""
        return total(self.pair, values, self.size**2).reshape(self.size, self.size)

    def by_pair(self, values: Floats) -> Floats:
        """Sums for each pair, whichever side each system took."""
        sums = self.by_sides(values)
        return sums + sums.T

    @cached_property
    def games(self) -> Floats:
        return self.by_pair(self.count)

    @cached_property
    def points(self) -> Floats:
        """`points[i, j]` is the sum of i's shares against j."""
        won = self.count * self.share
        return self.by_sides(won) + self.by_sides(self.count - won).T

    @cached_property
    def wins(self) -> Floats:
        """`wins[i, j]` counts the votes that gave i more than half against j."""
        on_left = self.by_sides(self.count * (self.share > 0.5))
        return on_left + self.by_sides(self.count * (self.share < 0.5)).T

    @property
    def ties(self) -> Floats:
        return self.games - self.wins - self.wins.T


def _artifacts(table: pl.DataFrame, tasks: Labels | None) -> tuple[Codes, Codes] | None:
    """Codes that tell a system's artifacts apart, since a label may recur on each task."""
    if "left_artifact" not in table:
        return None
    codes = Labels.of_sides(table["left_artifact"], table["right_artifact"]).codes
    if tasks is not None:
        codes = crossed(np.tile(tasks.codes, 2), codes)
    return codes[: len(table)], codes[len(table) :]
