"""Arrays by system code, as the records that name the systems."""

import numpy as np

from buildoff.rating.analysis.records import Claim, Claims, Point
from buildoff.rating.arrays import Floats, Mask
from buildoff.rating.estimate import Estimate
from buildoff.rating.fit import ANCHOR, POINTS, centred
from buildoff.rating.result import shown

CLAIMS_SHOWN = 50


def claims(found: Estimate, pairs: Mask) -> Claims:
    """`pairs[i, j]` marks the claim that i is better than j."""
    names, order = found.votes.systems, found.order
    places = np.argwhere(pairs[order][:, order])
    listed = order[places[:CLAIMS_SHOWN]].tolist()
    return Claims(len(places), tuple(Claim(names[one], names[other]) for one, other in listed))


def reversals(found: Estimate, theta: Floats) -> Claims:
    """The confirmed claims whose systems change places under other log-strengths."""
    return claims(found, found.confirmed & (theta[:, None] < theta))


def points(found: Estimate, theta: Floats) -> tuple[Point, ...]:
    """In the headline's order."""
    ratings = ANCHOR + POINTS * centred(theta, found.votes.games)
    return tuple(Point(found.votes.systems[code], shown(ratings[code])) for code in found.order)


def affordable(work: float, rows: int, systems: int) -> int:
    """How many fits with intervals take as long as one of `work` votes.

    Budgets are counted and never timed, so that the same votes always give the same record.
    """
    return int(work / (rows + systems**3 / 100 + 10_000))
