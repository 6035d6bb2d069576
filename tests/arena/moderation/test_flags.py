import runpy
from pathlib import Path

import pytest
from support.arenas import declare, field_of, finish_run, makers, pass_time, voter
from support.commands import buildoff
from support.league import contest, decide, duel_vote, join

from buildoff.arena.dealer import deal
from buildoff.arena.moderation.scrutiny import flag_voters
from buildoff.arena.votes import cast

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "voter_flags.py"))
World, League = BENCHMARK["World"], BENCHMARK["League"]


@pytest.mark.parametrize(
    "world",
    [World(), World(rank=0), World(ring=60), World(ring=0, taste=1.0), League(), League(ring=0)],
)
def test_a_simulated_ring_is_flagged_and_under_two_percent_of_honest_voters_are(world):
    ring, honest = BENCHMARK["trials"](world, range(5)).mean(axis=0)
    assert ring >= 0.8 or not world.ring
    assert honest < 0.02


def test_a_ring_that_settles_its_systems_duels_alone_is_flagged_and_a_passer_by_is_not(arena):
    for _ in range(6):
        contest(arena, ("holder", "promoted"))
        decide(arena, "promoted", "promoted", "promoted")
        pass_time(arena, 3_600)
    # In one visit, these also see and choose nothing but one system.
    for _ in range(16):
        contest(arena, ("one", "other"))
        for name in "abc":
            duel_vote(arena, name, "other")
    contest(arena, ("holder", "promoted"))
    decide(arena, "promoted", "promoted", "promoted")
    rules = {one.voter: {flag.rule for flag in one.flags} for one in flag_voters(arena)}
    following = {who for who, broken in rules.items() if "follows" in broken}
    assert following == {voter(arena, number).hash for number in range(3)}


def test_each_kind_of_cheat_is_flagged_from_real_ballots_and_nobody_is_excluded(arena, visitor):
    order = ("worst", "middling", "best")
    field_of(arena, order, runs=3)
    now = [arena.clock()]
    arena.clock = lambda: now[0]

    def take_part(name, count, choose, seconds=5):
        who = voter(arena, name)
        # Like the page, which asks for the next ballot while one is on screen.
        ballot = deal(arena, "structured", who).ballot
        for _ in range(count):
            following = deal(arena, "structured", who, ballot.id).ballot
            now[0] += seconds
            cast(arena, ballot.id, who, {"choice": choose(*makers(arena, ballot))})
            ballot = following
        return who.hash

    def honestly(left, right):
        return "left" if order.index(left) > order.index(right) else "right"

    def promoting(left, right):
        return {left: "left", right: "right"}.get("worst") or honestly(left, right)

    for number in range(12):
        take_part(number, 12, honestly)
    hasty, lazy = take_part("hasty", 12, honestly, 0.7), take_part("lazy", 14, lambda *_: "left")
    ring = [take_part(f"ring {number}", 12, promoting) for number in range(2)]
    flags = {one.voter: {flag.rule for flag in one.flags} for one in flag_voters(arena)}
    assert flags.keys() == {hasty, lazy, *ring}
    assert [flags[one] for one in (hasty, *ring)] == [{"fast"}, {"favours"}, {"favours"}]
    assert "one_side" in flags[lazy]
    page = join(arena, visitor(), "Boss", "operator").get("/moderation/votes").text
    assert page.count('value="exclude"') == 4
    assert "Chose worst@1" in buildoff("moderation", "flags", "--data", arena.settings.data).out


def test_an_owner_who_voted_on_their_own_before_signing_in_is_flagged(arena, visitor):
    owner, private = join(arena, visitor(), "Ada"), visitor()
    field_of(arena, ["rival"])
    finish_run(arena, declare(arena, "own", owner_id=owner.account.id))
    ballot = private.post("/api/v1/boards/structured/ballots").json()["id"]
    private.post(f"/api/v1/ballots/{ballot}/vote", json={"choice": "left"})
    assert flag_voters(arena) == []
    private.post("/sign-in", data={"key": owner.key})
    [found] = flag_voters(arena)
    assert (found.account, found.flags[0].rule) == ("Ada", "own_system")
