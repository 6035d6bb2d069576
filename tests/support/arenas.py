"""Short ways to fill an arena, through its real operations."""

from buildoff.arena.boards import get_board
from buildoff.arena.calls import Call, call_tool
from buildoff.arena.dealer import deal
from buildoff.arena.entries import get_artifact
from buildoff.arena.runs import RunRequest, start_run
from buildoff.arena.systems import Declaration, declare_system, get_system, issue_token
from buildoff.arena.terms import Terms
from buildoff.arena.tracks import change_contract
from buildoff.arena.voters import voter_for
from buildoff.arena.votes import cast


def declare(arena, name="alpha", track="structured", owner_id=None, **more):
    declared = {"model": f"{name}-model", "harness": f"{name}-harness", **more}
    with arena.db.write() as tx:
        return declare_system(arena, tx, Declaration(name=name, track=track, **declared), owner_id)


def token_for(arena, system):
    with arena.db.write() as tx:
        return issue_token(arena, tx, system)


def bearer(arena, system):
    return {"Authorization": f"Bearer {token_for(arena, system)}"}


def box(side=2, color="red"):
    return {"from": [0, 0, 0], "to": [side - 1] * 3, "color": color}


class Builder:
    """One run, driven in this process."""

    def __init__(self, arena, system, key=None, **request):
        self.arena, self.system = arena, system
        self.briefing = start_run(arena, system, RunRequest(**request), key=key, operator=True)
        self.id = self.briefing["id"]

    def call(self, tool, arguments=None, key=None, turn=None):
        call = Call(tool=tool, arguments=arguments or {}, turn=turn)
        return call_tool(self.arena, self.system, self.id, call, key)

    def fill(self, side=2, color="red", **options):
        return self.call("fill", box(side, color), **options)


def finish_run(arena, system, side=2, **request):
    """Returns the run's id. Without a request, it builds the dragon."""
    run = Builder(arena, system, **(request or {"task": "dragon"}))
    run.fill(side)
    assert run.call("finish")["ok"]
    return run.id


def field_of(arena, names=("alpha", "beta"), tasks=("dragon",), runs=1, track="structured"):
    """Systems that have each finished every task."""
    systems = [declare(arena, name, track) for name in names]
    for size, system in enumerate(systems, 2):
        for task in list(tasks) * runs:
            finish_run(arena, system, size, task=task)
    return systems


def board_named(arena, name="structured"):
    with arena.db.read() as tx:
        return get_board(tx, name)


def set_terms(arena, name="structured", **terms):
    board = board_named(arena, name)
    with arena.db.write() as tx:
        return change_contract(arena, tx, board, Terms(**terms).contract(board.track))


def voter(arena, name="voter", **options):
    return voter_for(arena, str(name), f"address of {name}", **options)


def makers(arena, ballot):
    """The names of the left and the right system, which only a test may peek at."""
    with arena.db.read() as tx:
        sides = (get_artifact(tx, id_) for id_ in (ballot.left_id, ballot.right_id))
        return tuple(get_system(tx, artifact.system_id).name for artifact in sides)


def vote_once(arena, who, prefer=None, board="structured", choice="tie"):
    """Deals a ballot and votes on it: for the system `prefer` if it is there."""
    ballot = deal(arena, board, who).ballot
    sides = dict(zip(makers(arena, ballot), ("left", "right"), strict=True))
    cast(arena, ballot.id, who, {"choice": sides.get(prefer, choice)})
    return ballot


def pass_time(arena, seconds):
    clock = arena.clock
    arena.clock = lambda: clock() + seconds
