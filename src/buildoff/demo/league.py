"""The demo's league: lots that are vacant, held and contested, with some history behind them."""

from buildoff.arena.core import Arena
from buildoff.arena.dealer import deal
from buildoff.arena.runs import RunRequest
from buildoff.arena.votes import cast
from buildoff.demo.builders import BUILDERS
from buildoff.demo.cast import Crowd, build, declare
from buildoff.league.lots import BOARD, Founding, found_lot
from buildoff.rules.duels import MIN_VOTES

# The scripts know four scenes, so each brief asks for one of them. Builders come in this order.
LOTS = (
    ("Dragon's roost", "A dragon, wings spread, guarding this town.", "dragon", "box toy diorama"),
    ("Beacon point", "A lighthouse to bring the boats home.", "lighthouse", "stick diorama winter"),
    ("Market square", "A square where the town can meet.", "village-square", "box stick toy"),
    ("The harbour", "A tall ship coming in under full sail.", "sailing-ship", "box winter toy"),
    ("Old town", "A quiet square with somewhere to sit.", "village-square", "toy stick"),
    ("Wyrm hill", "A dragon that children would want to climb.", "dragon", "box stick"),
    ("North light", "The last lighthouse before the ice.", "lighthouse", "toy winter box"),
    ("Regatta bay", "A ship that looks fast standing still.", "sailing-ship", "winter diorama"),
    ("Hanging gardens", "Terraces of plants, with water running between them.", "", ""),
    ("Clock tower", "A clock tower that can be read from the harbour.", "", ""),
)
STILL_CONTESTED = ("Beacon point", "The harbour", "Market square")


def fill_league(arena: Arena) -> None:
    cast_of = {b.name.removesuffix("-script"): (b, declare(arena, b, "open")) for b in BUILDERS}
    crowd = Crowd(arena, {system.id: b.skill for b, system in cast_of.values()}, MIN_VOTES)
    for title, prompt, scene, names in LOTS:
        lot, entrants = found_lot(arena, Founding(title=title, prompt=prompt)), names.split()
        for place, name in enumerate(entrants, 1):
            builder, system = cast_of[name]
            seed = 10 + lot.number
            build(arena, system, RunRequest(lot=lot.id, seed=seed), builder.calls(scene, seed))
            # These are left one vote short, so that the visitor's own settles them.
            is_left_open = title in STILL_CONTESTED and place == len(entrants)
            for voter in crowd.voters[is_left_open:] if place > 1 else ():
                ballot = deal(arena, BOARD, voter, task=lot.id).ballot
                cast(arena, ballot.id, voter, crowd.choice(ballot))
