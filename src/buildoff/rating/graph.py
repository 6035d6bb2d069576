"""Which systems the real wins connect (Ford 1957). The virtual opponent is no edge at all."""

from dataclasses import dataclass

import numpy as np

from buildoff.rating.arrays import Codes, Floats, Mask, total


@dataclass(frozen=True)
class Graph:
    """`component` numbers the strongly connected components from 0, largest first.

    `main` marks the largest one, unless another is just as large and as much compared, or it
    is a lone system. Only its members get an interval for their own rating.
    """

    component: Codes
    main: Mask
    flags: tuple[str | None, ...]

    @classmethod
    def of(cls, points: Floats, order: Codes) -> "Graph":
        """Among components of one size, the one whose system comes first in `order` is first."""
        found = components(points > 0)
        count = int(found.max(initial=-1)) + 1
        sizes = np.bincount(found, minlength=count)
        games = total(found, (points * (found[:, None] == found)).sum(axis=1), count).round()
        first_place = np.full(count, len(order))
        np.minimum.at(first_place, found[order], np.arange(len(order)))
        ranked = np.lexsort((first_place, -games, -sizes))
        component = np.argsort(ranked)[found]
        leaders = [(sizes[c], games[c]) for c in ranked[:2]]
        clear = count > 0 and leaders[0][0] > 1 and len(set(leaders)) == len(leaders)
        main = (component == 0) & clear
        flags = map(_flag, main, points.sum(axis=1) > 0, points.sum(axis=0) > 0)
        return cls(component, main, tuple(flags))

    @property
    def together(self) -> Mask:
        """The pairs that can be ordered at all."""
        same: Mask = self.component[:, None] == self.component
        return same


def components(edges: Mask) -> Codes:
    """Labels the strongly connected components of a directed graph."""
    # The usual case is settled without SciPy, whose import takes longer than the whole fit.
    if not len(edges) or (_reaches_all(edges) and _reaches_all(edges.T)):
        return np.zeros(len(edges), dtype=np.int64)
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    graph = csr_array(edges.astype(np.float64))
    return connected_components(graph, connection="strong")[1].astype(np.int64)


def _reaches_all(edges: Mask) -> bool:
    reached = np.arange(len(edges)) == 0
    frontier = reached
    while frontier.any():
        frontier = edges[frontier].any(axis=0) & ~reached
        reached = reached | frontier
    return bool(reached.all())


def _flag(main: bool, gained: bool, conceded: bool) -> str | None:
    if main:
        return None
    if gained:
        return "disconnected" if conceded else "undefeated"
    return "winless" if conceded else "isolated"
