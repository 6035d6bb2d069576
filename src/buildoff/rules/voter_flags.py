"""Voters whom a moderator should look at. A flag is evidence, and excludes nobody.

Each rule takes votes that state a preference: `voter`, `left`, `right`, `share` and `seconds`.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import bdtr, expit, log_expit, logit, logsumexp

MIN_TIMED_VOTES = 10
FAST_SECONDS = 1.0
ONE_SIDE_SHARE = 0.9
ONE_SIDE_CHANCE = 0.001
MIN_FAVOURS = 4
MIN_EXCESS = 0.2
MIN_BELIEF = 0.8

# A voter's liking for one system, in log-odds: honest tastes lie near 0 and a promoter's near 4.
_LIKINGS = np.linspace(-3, 6, 19)
_TASTES = np.stack([-0.5 * (_LIKINGS / 0.8) ** 2, -0.5 * (_LIKINGS - 4) ** 2])
_TASTES -= logsumexp(_TASTES, axis=1, keepdims=True)
_PAIR_PRIOR_VOTES = 20

Floats = NDArray[np.float64]
Codes = NDArray[np.int64]


@dataclass(frozen=True)
class Flag:
    voter: str
    rule: Literal["fast", "one_side", "favours", "own_system"]
    evidence: str


def too_fast(votes: pl.DataFrame) -> list[Flag]:
    timed = votes.group_by("voter").agg(pl.col("seconds").count().alias("n"), pl.median("seconds"))
    found = timed.filter(pl.col("n") >= MIN_TIMED_VOTES, pl.col("seconds") < FAST_SECONDS)
    return [
        Flag(voter, "fast", f"Took a median of {seconds:.1f} s over {count:,} votes.")
        for voter, count, seconds in found.iter_rows()
    ]


def one_sided(votes: pl.DataFrame) -> list[Flag]:
    """Sides are random, so an attentive voter's choices are tosses of a fair coin."""
    share = pl.col("share")
    sides = votes.group_by("voter").agg(left=(share > 0.5).sum(), right=(share < 0.5).sum())
    left, right = (sides[side].to_numpy().astype(int) for side in ("left", "right"))
    fewer, both = np.minimum(left, right), left + right
    found = (both - fewer >= ONE_SIDE_SHARE * both) & (2 * bdtr(fewer, both, 0.5) < ONE_SIDE_CHANCE)
    return [
        Flag(voter, "one_side", f"Chose the left side {left:,} times and the right {right:,}.")
        for voter, left, right in sides.filter(found).iter_rows()
    ]


def favouring(votes: pl.DataFrame) -> list[Flag]:
    """Those who give one system far more than other voters give it against the same opponents.

    A system's voters are fitted as a mixture of honest tastes and promoters. The members of a
    ring thereby give each other away, though no one of them has voted enough to stand out alone.
    """
    if votes.is_empty():
        return []
    cells = _Cells(votes)
    belief = np.zeros(len(cells.fans))
    # Likely promoters are left out of what "other voters" give, which is then worked out again.
    for _ in range(3):
        expected = cells.expected(trust=1 - belief)
        belief = _belief(cells.evidence(expected), cells.system_of_fan)
    count, given, usual = map(cells.by_fan, (cells.count, cells.given, expected * cells.count))
    found = (belief >= MIN_BELIEF) & (count >= MIN_FAVOURS) & (given - usual >= MIN_EXCESS * count)
    rows = cells.fans.with_columns(count=count, given=given / count, usual=usual / count)
    return [
        Flag(
            voter, "favours", f"Gave {system} {own:.0%} in {n:,.0f} votes; others give {rest:.0%}."
        )
        for voter, system, n, own, rest in rows.filter(found).iter_rows()
    ]


class _Cells:
    """What each voter gave each system against each opponent. A fan is a voter with a system."""

    def __init__(self, votes: pl.DataFrame) -> None:
        both = pl.concat(
            [
                votes.select("voter", system="left", opponent="right", share="share"),
                votes.select("voter", system="right", opponent="left", share=1 - pl.col("share")),
            ]
        )
        keys = ("voter", "system", "opponent")
        cells = both.group_by(keys).agg(count=pl.len(), given=pl.sum("share")).sort(keys)
        self.count: Floats = cells["count"].to_numpy().astype(float)
        self.given: Floats = cells["given"].to_numpy()
        self.system, self.opponent = (_codes(cells, key) for key in ("system", "opponent"))
        self.fan, self.pair = _codes(cells, "voter", "system"), _codes(cells, "system", "opponent")
        self._starts = np.flatnonzero(np.diff(self.fan, prepend=-1))
        self.fans, self.system_of_fan = cells[self._starts, :2], self.system[self._starts]

    def by_fan(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self._starts)

    def expected(self, trust: Floats) -> Floats:
        """Each cell's share as the other voters have it. A thin pair leans on overall records."""
        count, given = self.count * trust[self.fan], self.given * trust[self.fan]
        counts, givens = np.bincount(self.system, count), np.bincount(self.system, given)
        own_count, own_given = self.by_fan(count)[self.fan], self.by_fan(given)[self.fan]
        system = (givens[self.system] - own_given + 1) / (counts[self.system] - own_count + 2)
        opponent = (givens[self.opponent] - count + given + 1) / (counts[self.opponent] - count + 2)
        # Each record is against an average opponent, whom the other system then replaces.
        systems = len(counts)
        overall = expit((logit(system) - logit(opponent)) * (systems - 1) / systems)
        pair_given = np.bincount(self.pair, given)[self.pair] - given
        pair_count = np.bincount(self.pair, count)[self.pair] - count
        share: Floats = (pair_given + _PAIR_PRIOR_VOTES * overall) / (
            pair_count + _PAIR_PRIOR_VOTES
        )
        return share

    def evidence(self, expected: Floats) -> Floats:
        """For each fan, the log of how much likelier the votes are from a promoter."""
        odds = logit(expected)
        fits = [
            self.by_fan(self.count * log_expit(-odds - liking) + self.given * (odds + liking))
            for liking in _LIKINGS
        ]
        honest, promoter = (logsumexp(fits + taste[:, None], axis=0) for taste in _TASTES)
        return np.asarray(promoter - honest)


def _codes(cells: pl.DataFrame, *columns: str) -> Codes:
    return cells.select(pl.struct(columns).rank("dense")).to_series().to_numpy().astype(int) - 1


def _belief(evidence: Floats, system: Codes) -> Floats:
    """The chance that each fan is a promoter, with each system's share of them fitted by EM."""
    fans = np.bincount(system)
    share = np.full(len(fans), 0.01)
    for _ in range(30):
        belief: Floats = expit(evidence + logit(share)[system])
        # Drawn toward 1 in 1,000, so that it takes evidence to suspect anybody.
        share = np.minimum((np.bincount(system, belief) + 0.02) / (fans + 20), 0.3)
    return belief
