"""Votes grouped by what they share, and the sums of squares of each grouping.

A cell is one system's part of one cluster, such as a system's votes on one task. Its share is
its part of that system's information.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from buildoff.rating.arrays import (
    Codes,
    Floats,
    first_of_run,
    ordered,
    ratio,
    total,
)
from buildoff.rating.fit import laplacian
from buildoff.rating.linear import Linear

BLOCK_SLOTS = 1 << 19
# A matrix product does about this many multiplications in the time of one scattered addition.
DENSE_ADVANTAGE = 400


@dataclass(frozen=True)
class Cells:
    """One item for each cell, in order of cluster and then system."""

    linear: Linear
    cluster: Codes
    system: Codes
    residual: Floats
    weight: Floats

    @classmethod
    def of(cls, linear: Linear, on_left: Codes, on_right: Codes | None = None) -> "Cells":
        """From each vote's cluster. An artifact is a cluster on one side of the vote only."""
        votes, bits = linear.votes, linear.votes.size.bit_length()
        keys = np.empty((2, len(votes)), dtype=np.int64)
        np.left_shift(on_left, bits, out=keys[0])
        np.left_shift(on_left if on_right is None else on_right, bits, out=keys[1])
        keys[0] |= votes.left
        keys[1] |= votes.right
        sums = _sums_in_slots if keys.max(initial=0) < keys.size else _sums_by_sorting
        found, residual, weight = sums(linear, keys)
        return cls(linear, found >> bits, found & ((1 << bits) - 1), residual, weight)

    def by_system(self, values: Floats) -> Floats:
        return total(self.system, values, self.linear.votes.size)

    @cached_property
    def share(self) -> Floats:
        return self.weight / self.linear.information.take(self.system)

    @cached_property
    def concentration(self) -> Floats:
        """Each system's sum of squared shares: one over its effective number of cells."""
        return self.by_system(self.share**2)

    @cached_property
    def moments(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Each system's sums of its shares to the powers 2, 3, 4 and 5."""
        power, sums = self.share**2, []
        for _ in range(3):
            power *= self.share
            sums.append(self.by_system(power))
        return self.concentration, sums[0], sums[1], sums[2]

    @cached_property
    def squares(self) -> Floats:
        return self.by_system(self.residual**2)

    @cached_property
    def meat(self) -> Floats:
        """The sum over clusters of the outer product of the systems' scores."""
        size = self.linear.votes.size
        starts = np.flatnonzero(first_of_run(self.cluster))
        lengths = np.diff(starts, append=len(self.cluster))
        wide = lengths**2 * DENSE_ADVANTAGE > size**2 + 80 * size
        above = self._narrow_products(starts[~wide], lengths[~wide])
        meat = self._wide_products(starts[wide], lengths[wide]) + above + above.T
        np.fill_diagonal(meat, self.squares)
        return meat

    def _wide_products(self, starts: Codes, lengths: Codes) -> Floats:
        size = self.linear.votes.size
        products = np.zeros((size, size))
        rows = max(BLOCK_SLOTS // size, size)
        for first in range(0, len(starts), rows):
            start, length = starts[first : first + rows], lengths[first : first + rows]
            cells = np.repeat(start - np.cumsum(length) + length, length) + np.arange(length.sum())
            block = np.zeros((len(start), size))
            slots = np.repeat(np.arange(len(start)) * size, length) + self.system[cells]
            block.ravel()[slots] = self.residual[cells]
            products += block.T @ block
        return products

    def _narrow_products(self, starts: Codes, lengths: Codes) -> Floats:
        """The products above the diagonal, for all clusters of one length at a time."""
        size = self.linear.votes.size
        products = np.zeros(size * size)
        for length in np.flatnonzero(np.bincount(lengths)):
            cells = starts[lengths == length] + np.arange(length)[:, None]
            system, residual = self.system[cells], self.residual[cells]
            for place in range(length - 1):
                slots = system[place] * size + system[place + 1 :]
                np.add.at(
                    products, slots.ravel(), (residual[place] * residual[place + 1 :]).ravel()
                )
        return products.reshape(size, size)


def _sums_in_slots(linear: Linear, keys: Codes) -> tuple[Codes, Floats, Floats]:
    """The distinct keys of both sides, with each one's residual and weight."""
    slots = int(keys.max(initial=0)) + 1
    residual = total(keys[0], linear.residual, slots) - total(keys[1], linear.residual, slots)
    weight = total(keys[0], linear.weight, slots) + total(keys[1], linear.weight, slots)
    found = np.flatnonzero(weight > 0)
    return found, residual[found], weight[found]


def _sums_by_sorting(linear: Linear, keys: Codes) -> tuple[Codes, Floats, Floats]:
    order, in_order = ordered(keys.ravel())
    first = first_of_run(in_order)
    found = in_order[first]
    cell = np.cumsum(first, out=in_order)
    residual = np.concatenate([linear.residual, -linear.residual]).take(order)
    residual = total(cell, residual, len(found) + 1)[1:]
    return found, residual, total(cell, linear.weight.take(order, mode="wrap"), len(found) + 1)[1:]


class SingleVotes:
    """The grouping in which every vote stands alone, worked out from the totals by pair."""

    def __init__(self, linear: Linear) -> None:
        share = ratio(linear.vote_weights, linear.information[:, None])
        sums = [(linear.votes.games * share**power).sum(axis=1) for power in (2, 3, 4, 5)]
        self.moments = sums[0], sums[1], sums[2], sums[3]
        self.concentration: Floats = sums[0]
        self.meat = laplacian(linear.pair_squares)
        self.squares: Floats = self.meat.diagonal()


Grouping = Cells | SingleVotes
