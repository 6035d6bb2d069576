"""How evenly the votes are spread over voters, and how well voters agree."""

import math

import numpy as np

from buildoff.rating.analysis.records import Concentration, Reliability
from buildoff.rating.arrays import Codes, Floats, crossed, distinct, total
from buildoff.rating.comparisons import Comparisons
from buildoff.rating.result import shown


def concentration(votes: Comparisons) -> Concentration | None:
    voters = votes.codes("voter")
    if voters is None or not len(votes):
        return None
    cast = np.sort(np.bincount(voters, votes.count))[::-1]
    running = cast.cumsum()
    return Concentration(
        voters=len(cast),
        effective_voters=shown(running[-1] ** 2 / (cast @ cast)),
        heaviest_share=shown(cast[0] / running[-1]),
        heaviest_tenth_share=shown(running[math.ceil(len(cast) / 10) - 1] / running[-1]),
        voters_for_half=int(np.searchsorted(running, running[-1] / 2)) + 1,
    )


def reliability(votes: Comparisons) -> Reliability | None:
    """Krippendorff's alpha, with a pair of artifacts as the unit.

    Which artifact of a pair counts as first is arbitrary, so chance agreement is worked out over
    both orders. A voter who saw a pair twice counts once, with their mean share.
    """
    voters, pairs = votes.codes("voter"), _artifact_pairs(votes)
    if voters is None or pairs is None or not len(votes):
        return None
    voter_count = int(voters.max()) + 1
    answers, of_vote = distinct(pairs * voter_count + voters)
    lean = np.where(votes.left < votes.right, votes.share - 0.5, 0.5 - votes.share)
    lean = np.bincount(of_vote, lean * votes.count) / np.bincount(of_vote, votes.count)
    unit = answers // voter_count
    shared = np.bincount(unit)[unit] > 1
    if not shared.any():
        return None
    units, unit = distinct(unit[shared])
    lean = lean[shared].round(12)
    choices = np.array([lean > 0, lean == 0, lean < 0], dtype=float)
    disagreement, nominal = _alpha(unit, choices, choices[::-1])
    return Reliability(
        alpha=_alpha(unit, lean[None], -lean[None])[1],
        nominal_alpha=nominal,
        agreement=shown(1 - disagreement),
        pairs=len(units),
        votes=len(unit),
    )


def _artifact_pairs(votes: Comparisons) -> Codes | None:
    """Without artifact columns, each system is taken to have one artifact a task."""
    task = votes.codes("task")
    sides = votes.artifacts or (None if task is None else (task, task))
    if sides is None:
        return None
    in_order = votes.left < votes.right
    left, right = sides[0] * votes.size + votes.left, sides[1] * votes.size + votes.right
    first, second = np.where(in_order, left, right), np.where(in_order, right, left)
    return crossed(distinct(first)[1], distinct(second)[1])


def _alpha(unit: Codes, values: Floats, mirrored: Floats) -> tuple[float, float | None]:
    """The observed disagreement and alpha, for `values` of shape (dimensions, answers).

    Distance is half the squared Euclidean one, which is 0 or 1 for one-hot choices.
    """
    sizes = np.bincount(unit)
    means = np.array([total(unit, row, len(sizes)) / sizes for row in values])
    within = ((values - means[:, unit]) ** 2).sum(axis=0)
    observed = float(np.mean(within * (sizes / (sizes - 1))[unit]))
    expected = float(np.hstack([values, mirrored]).var(axis=1, ddof=1).sum())
    return observed, shown(1 - observed / expected) if expected > 0 else None
