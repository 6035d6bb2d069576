"""Voters whom a moderator should look at. A flag is evidence, and excludes nobody.

Each rule takes votes that state a preference: `voter`, `left`, `right`, `share`, the `seconds`
that each took, and when it was `cast_at`.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import bdtr, bdtrc, expit, log_expit, logit, softmax

MIN_TIMED_VOTES = 10
FAST_SECONDS = 1.0
ONE_SIDE_SHARE = 0.9
ONE_SIDE_CHANCE = 0.001
MIN_FAVOURS = 4
MIN_EXCESS = 0.2
MIN_BELIEF = 0.5
VISIT_GAP_SECONDS = 1_800
FOLLOWING_SHARE = 0.8
FOLLOWING_CHANCE = 0.001

# A voter's liking for one system, in log-odds. Honest tastes lie around 0.
_LIKINGS = np.linspace(-4, 6, 21)
_TASTE_SPREADS = (0.5, 0.8, 1.2)
_PROMOTERS_LIKING = 3.5
_PAIR_PRIOR_VOTES = 20

Floats = NDArray[np.float64]
Codes = NDArray[np.int64]


@dataclass(frozen=True)
class Flag:
    voter: str
    rule: Literal["fast", "one_side", "favours", "follows", "own_system"]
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


def following(votes: pl.DataFrame) -> list[Flag]:
    """Those who keep coming back to choose one system, and do little else.

    Three voters can settle all of a system's duels, which leaves no others to compare them with.
    Visits are counted and not votes, since all the duels of one visit may well share a challenger.
    """
    votes, flags = votes.sort("cast_at"), []
    words = "Did little but choose {} on {:,} of {:,} visits, while it was on {:.0%} of ballots."
    for (system,), followers in _followers(votes).group_by("system"):
        is_on = ((votes["left"] == system) | (votes["right"] == system)).to_numpy()
        ballots_before = np.r_[0, is_on.cumsum()]
        for voter, _, devoted, visits, first, last in followers.iter_rows():
            share = (ballots_before[last + 1] - ballots_before[first]) / (last + 1 - first)
            if bdtrc(devoted - 1, visits, share) < FOLLOWING_CHANCE:
                flags.append(Flag(voter, "follows", words.format(system, devoted, visits, share)))
    return flags


def _followers(votes: pl.DataFrame) -> pl.DataFrame:
    """Voter, system, visits devoted to it, all visits, and the rows of the first and last vote."""
    share, row = pl.col("share"), pl.col("row")
    is_back = pl.col("cast_at").diff().fill_null(0) > VISIT_GAP_SECONDS
    chosen = pl.when(share > 0.5).then("left").when(share < 0.5).then("right")
    each = votes.with_row_index("row").select(
        "voter", row.cast(pl.Int64), visit=is_back.cum_sum().over("voter"), system=chosen
    )
    spans = each.group_by("voter").agg(visits=pl.max("visit") + 1, first=row.min(), last=row.max())
    return (
        each.group_by("voter", "visit", "system")
        .len()
        .filter(pl.col("len") >= FOLLOWING_SHARE * pl.sum("len").over("voter", "visit"))
        .drop_nulls("system")
        .group_by("voter", "system")
        .len("devoted")
        .join(spans, on="voter")
        .filter(pl.col("devoted") >= FOLLOWING_SHARE * pl.col("visits"))
    )


def favouring(votes: pl.DataFrame) -> list[Flag]:
    """Those who choose one system far more often than others do against the same opponents.

    A system's voters are fitted as a mixture of honest tastes and promoters. The members of a
    ring thereby give each other away, though no one of them has voted enough to stand out alone.
    """
    if votes.is_empty():
        return []
    cells = _Cells(votes)
    belief = np.zeros(len(cells.fans))
    # Likely promoters are left out of what "others" choose, which is then worked out again.
    for _ in range(3):
        expected = cells.expected(trust=1 - belief)
        belief = _belief(cells.likelihoods(expected), cells.system_of_fan)
    count, chosen, usual = map(cells.by_fan, (cells.count, cells.chosen, expected * cells.count))
    found = (belief >= MIN_BELIEF) & (count >= MIN_FAVOURS) & (chosen - usual >= MIN_EXCESS * count)
    rows = cells.fans.with_columns(count=count, chosen=chosen, usual=usual)
    words = "Chose {0} in {2:,.0f} of its {1:,.0f} ballots, where others would in {3:,.1f}."
    return [Flag(row[0], "favours", words.format(*row[1:])) for row in rows.filter(found).rows()]


class _Cells:
    """How often each voter chose each system over each opponent. A fan is a voter with a system."""

    def __init__(self, votes: pl.DataFrame) -> None:
        share = pl.col("share")
        both = pl.concat(
            [
                votes.select("voter", system="left", opponent="right", chosen=share > 0.5),
                votes.select("voter", system="right", opponent="left", chosen=share < 0.5),
            ]
        )
        keys = ("voter", "system", "opponent")
        cells = both.group_by(keys).agg(pl.len(), pl.sum("chosen")).sort(keys)
        self.count: Floats = cells["len"].to_numpy().astype(float)
        self.chosen: Floats = cells["chosen"].to_numpy().astype(float)
        self.system, self.opponent = (_codes(cells, key) for key in ("system", "opponent"))
        self.fan, self.pair = _codes(cells, "voter", "system"), _codes(cells, "system", "opponent")
        self._starts = np.flatnonzero(np.diff(self.fan, prepend=-1))
        self.fans, self.system_of_fan = cells[self._starts, :2], self.system[self._starts]

    def by_fan(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self._starts)

    def expected(self, trust: Floats) -> Floats:
        """Each cell's rate among the other voters. A thin pair leans on the two overall records."""
        count, chosen = self.count * trust[self.fan], self.chosen * trust[self.fan]

        def rate(group: Codes, within: Codes, prior: Floats | float, weight: float) -> Floats:
            hits, total = (
                np.bincount(group, values)[group] - np.bincount(within, values)[within]
                for values in (chosen, count)
            )
            return (hits + weight * prior) / (total + weight)

        cell = np.arange(len(count))
        wins, losses = rate(self.system, self.fan, 0.5, 2), rate(self.opponent, cell, 0.5, 2)
        average = logit((chosen.sum() + 1) / (count.sum() + 2))
        # Each record is against everybody else, so with few systems the two say the same thing.
        systems = self.system.max() + 1
        odds = average + (logit(wins) + logit(losses) - 2 * average) * (systems - 1) / systems
        return rate(self.pair, cell, expit(odds), _PAIR_PRIOR_VOTES)

    def likelihoods(self, expected: Floats) -> Floats:
        """Of each fan's choices at each liking, (likings, fans), with each fan's best as 1."""
        odds = logit(expected)
        logs = [
            self.by_fan(self.count * log_expit(-odds - liking) + self.chosen * (odds + liking))
            for liking in _LIKINGS
        ]
        return np.asarray(np.exp(logs - np.max(logs, axis=0)))


def _codes(cells: pl.DataFrame, *columns: str) -> Codes:
    return np.array(cells.select(pl.struct(columns).rank("dense") - 1).to_series(), np.int64)


def _belief(likelihoods: Floats, system: Codes) -> Floats:
    """The chance that each fan is a promoter, under the spread of tastes that fits the board."""

    def averaged(mean: float, spread: float) -> Floats:
        return np.asarray(softmax(-0.5 * ((_LIKINGS - mean) / spread) ** 2) @ likelihoods)

    promoter = averaged(_PROMOTERS_LIKING, 1)
    fits = (_mixture(averaged(0, spread), promoter, system) for spread in _TASTE_SPREADS)
    return max(fits, key=lambda fit: fit[0])[1]


def _mixture(honest: Floats, promoter: Floats, system: Codes) -> tuple[float, Floats]:
    """The log-likelihood and the beliefs, with each system's share of promoters fitted by EM."""
    fans = np.bincount(system)
    share = np.full(len(fans), 0.02)
    for _ in range(20):
        as_promoter = share[system] * promoter
        either = as_promoter + (1 - share[system]) * honest
        # Drawn toward 1 in 200, and capped so that a voter's own votes must always speak 9 to 1.
        share = np.minimum((np.bincount(system, as_promoter / either) + 0.1) / (fans + 20), 0.1)
    return float(np.log(either).sum()), as_promoter / either
