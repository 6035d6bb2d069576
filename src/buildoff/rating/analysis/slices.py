"""Ratings on one task or one family at a time."""

import math
from dataclasses import replace

import numpy as np

from buildoff.rating.analysis.listing import affordable
from buildoff.rating.analysis.records import Slice, SliceRating
from buildoff.rating.arrays import ordered, total
from buildoff.rating.comparisons import Comparisons
from buildoff.rating.estimate import Estimate, estimate, workable
from buildoff.rating.fit import ANCHOR, POINTS, fit
from buildoff.rating.graph import Graph
from buildoff.rating.options import Method
from buildoff.rating.result import shown

MAX_SLICES = 500
LEAST_SLICES = 12
POINT_WORK = 5e7
INTERVAL_WORK = 2e6


def slices(found: Estimate, column: str) -> tuple[tuple[Slice, ...], list[str]]:
    """Those with most votes first, and notes on what a large board leaves out."""
    votes, labels = found.votes, found.votes.labels.get(column)
    if labels is None or not len(votes):
        return (), []
    sizes = total(labels.codes, votes.count, len(labels.names))
    limit, with_intervals = (
        min(max(affordable(work, 0, votes.size), LEAST_SLICES), MAX_SLICES)
        for work in (POINT_WORK, INTERVAL_WORK)
    )
    order, in_order = ordered(labels.codes)
    headline = dict(zip(votes.systems, found.theta.tolist(), strict=True))
    made = []
    for place, code in enumerate(np.argsort(-sizes, kind="stable")[:limit].tolist()):
        part = votes.only(order[slice(*np.searchsorted(in_order, [code, code + 1]))]).compact()
        centre = float(np.mean([headline[system] for system in part.systems]))
        made.append(_slice(found, labels.names[code], part, centre, place < with_intervals))
    notes = [
        f"Estimates by {column} {what} the {count:,} with most votes, of {len(sizes):,}."
        for what, count in (("cover", limit), ("have intervals for", with_intervals))
        if len(sizes) > count
    ]
    return tuple(made), notes


def _slice(found: Estimate, name: str, votes: Comparisons, centre: float, intervals: bool) -> Slice:
    options = workable(votes, replace(found.options, method=Method.CROSSED))
    if intervals:
        own = estimate(votes, options)[0]
        theta, graph, scope, widths = own.theta, own.graph, own.reach.scope, own.half_widths
    else:
        theta, scope, widths = fit(votes.points, options.prior), None, np.full(votes.size, np.nan)
        graph = Graph.of(votes.points, np.arange(votes.size))
    ratings = ANCHOR + POINTS * (theta - theta.mean() + centre)
    numbers = np.array([ratings, ratings - POINTS * widths, ratings + POINTS * widths]).T.tolist()
    games = votes.games.sum(axis=1).tolist()
    rows = [
        SliceRating(system, shown(rating), _known(low), _known(high), round(count), flag)
        for system, (rating, low, high), count, flag in zip(
            votes.systems, numbers, games, graph.flags, strict=True
        )
    ]
    rows.sort(key=lambda row: -row.rating)
    return Slice(name, round(votes.count.sum()), scope, tuple(rows))


def _known(value: float) -> float | None:
    return None if math.isnan(value) else shown(value)
