import json
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
from support.arenas import (
    Builder,
    bearer,
    box,
    declare,
    field_of,
    finish_run,
    pass_time,
    vote_once,
    voter,
)
from support.commands import buildoff
from support.league import (
    answer_for,
    ask_of_duels,
    contest,
    decide,
    duel_vote,
    history,
    new_lot,
    state,
    table,
)

from buildoff.arena.dealer import deal
from buildoff.arena.endings import EndRequest, current_run
from buildoff.arena.voters import voter_for
from buildoff.arena.votes import cast
from buildoff.assembly import open_arena
from buildoff.errors import BadInput
from buildoff.rules.duels import DuelRecord, is_provisional
from buildoff.worker.jobs import due_jobs, run_job, tend

HOUR = 3_600


def refusal(work, *arguments, **options):
    with pytest.raises(BadInput) as caught:
        work(*arguments, **options)
    return caught.value.code


def test_the_first_build_to_finish_holds_the_lot_whoever_started_first(arena):
    lot = new_lot(arena)
    slow = Builder(arena, declare(arena, "slow"), lot=lot)
    assert state(arena, lot).status == "vacant"
    finish_run(arena, declare(arena, "quick"), lot=lot)
    assert (state(arena, lot).status, state(arena, lot).holder) == ("held", "quick@1")
    slow.fill()
    slow.call("finish")
    assert (state(arena, lot).status, state(arena, lot).holder) == ("contested", "quick@1")


@pytest.mark.parametrize("track", ["structured", "open", "buildscape"])
def test_any_track_gets_the_same_brief_and_open_harness_tools(arena, track):
    run = Builder(arena, declare(arena, track=track), lot=new_lot(arena, "A  mill.\nExactly."))
    assert run.briefing["task"]["prompt"] == "A  mill.\nExactly."
    assert {"render", "script"} <= {tool["name"] for tool in run.briefing["tools"]}
    run.fill()
    assert run.call("render")["ok"]


@pytest.mark.parametrize(
    ("votes", "outcome", "holder"),
    [
        ("beta beta alpha", "challenger", "beta@1"),
        ("beta tie tie", "challenger", "beta@1"),
        ("alpha alpha beta", "holder", "alpha@1"),
        ("alpha beta tie", "draw", "alpha@1"),
        ("tie tie tie", "draw", "alpha@1"),
    ],
)
def test_three_votes_resolve_a_duel_and_skips_do_not(arena, votes, outcome, holder):
    lot, _ = contest(arena)
    first, second, third = votes.split()
    receipts = decide(arena, "skip", first, "skip", second)
    assert [receipt.counted for receipt in receipts] == [False, True, False, True]
    assert state(arena, lot).duel.votes == 2
    assert duel_vote(arena, "last", third).reveal is not None
    assert (state(arena, lot).status, state(arena, lot).holder) == ("held", holder)
    assert history(arena, lot)[0].outcome == outcome


def test_anonymous_voters_count_once_for_each_address(arena):
    lot, _ = contest(arena)
    cookies = [voter_for(arena, str(number), "one address") for number in range(4)]
    assert [duel_vote(arena, who, "beta").counted for who in cookies] == [True] + [False] * 3
    assert state(arena, lot).duel.votes == 1


def test_a_duel_where_the_vote_would_not_count_is_dealt_last(arena):
    lots = [contest(arena, prompt=f"Brief {number}")[0] for number in range(3)]
    for lot in lots[:2]:
        duel_vote(arena, voter_for(arena, "first", "home"), "beta", lot)
    assert deal(arena, "buildscape", voter_for(arena, "second", "home")).task.name == lots[2]


def test_a_voter_who_holds_two_ballots_still_gets_the_lot_that_they_ask_for(arena):
    lots = {contest(arena, prompt=f"Brief {number}")[0] for number in range(3)}
    [other] = lots - {deal(arena, "buildscape", voter(arena)).task.name for _ in range(2)}
    assert deal(arena, "buildscape", voter(arena), task=other).task.name == other


def test_challengers_queue_and_face_whoever_holds_the_lot_by_then(arena):
    lot, _ = contest(arena, ("alpha", "beta", "gamma"))
    assert state(arena, lot).queued == 1
    decide(arena, "beta", "beta", "beta")
    assert (state(arena, lot).status, state(arena, lot).holder) == ("contested", "beta@1")
    decide(arena, "gamma", "beta", "gamma")
    assert [(event.holder, event.challenger) for event in history(arena, lot)] == [
        ("beta@1", "gamma@1"),
        ("alpha@1", "beta@1"),
        (None, "alpha@1"),
    ]


def test_a_system_has_one_open_challenge_a_lot(arena):
    lot, _ = contest(arena, ("alpha", "beta", "gamma"))
    assert refusal(Builder, arena, declare(arena, "alpha"), lot=lot) == "already_holder"
    Builder(arena, declare(arena, "delta"), lot=lot)
    for name in ("beta", "gamma", "delta"):
        assert refusal(Builder, arena, declare(arena, name), lot=lot) == "challenge_open"
    Builder(arena, declare(arena, "beta"), lot=new_lot(arena))
    decide(arena, "alpha", "alpha", "alpha")
    Builder(arena, declare(arena, "beta"), lot=lot)


def test_resuming_is_no_way_to_a_second_challenge(arena):
    lot, system = new_lot(arena), declare(arena)
    stopped = Builder(arena, system, key="first", lot=lot)
    current_run(arena, stopped.id, system, EndRequest(reason="interrupted"))
    Builder(arena, system, lot=lot)
    assert Builder(arena, system, key="first", lot=lot).briefing["termination"] == "interrupted"


def test_a_run_must_name_a_lot_that_exists(arena):
    system = declare(arena, track="buildscape")
    assert refusal(Builder, arena, system) == "lot_needed"
    for wrong in ("lot-1", "dragon", "lot-" + "9" * 30):
        assert refusal(Builder, arena, system, lot=wrong) == "not_found"


def test_a_duel_short_of_votes_expires_unrated_and_the_queue_moves(arena):
    lot, _ = contest(arena, ("alpha", "beta", "gamma"))
    decide(arena, "beta", "beta")
    pass_time(arena, 71 * HOUR)
    tend(arena)
    assert state(arena, lot).queued == 1
    pass_time(arena, 2 * HOUR)
    tend(arena)
    now = state(arena, lot)
    assert (now.holder, now.queued, now.duel.votes) == ("alpha@1", 0, 0)
    assert history(arena, lot)[0].status == "expired"
    assert table(arena)["beta"].comparisons == 0


def test_the_operator_can_ask_for_more_votes_and_a_least_time(arena):
    options = "--votes", 4, "--min-hours", 2, "--data", arena.settings.data, "--format", "json"
    assert buildoff("league", "terms", *options).json["votes"] == 4
    lot, _ = contest(arena)
    ask_of_duels(arena)  # An open duel keeps the terms that it opened under.
    decide(arena, "beta", "beta", "alpha", "alpha", "alpha")
    tend(arena)
    assert state(arena, lot).duel.votes_needed == 4
    pass_time(arena, 2 * HOUR)
    tend(arena)
    assert history(arena, lot)[0].outcome == "holder"
    assert buildoff("league", "terms", "--votes", 2, "--data", arena.settings.data).status == 2


def test_a_duel_resolves_once_whatever_arrives_together(arena):
    lot, _ = contest(arena, ("alpha", "beta", "gamma"))
    voters = [voter(arena, number) for number in range(12)]
    ballots = [deal(arena, "buildscape", who).ballot for who in voters]
    answers = [answer_for(arena, ballot, "beta") for ballot in ballots]
    # A second connection pool and lock, as another process would have.
    with open_arena(arena.settings) as other, ThreadPoolExecutor(14) as pool:
        tending = [pool.submit(tend, one) for one in (arena, other)]
        receipts = list(
            pool.map(cast, [arena, other] * 6, [b.id for b in ballots], voters, answers)
        )
        assert [job.result() for job in tending] == [None, None]
    assert sum(receipt.counted for receipt in receipts) == 3
    assert [event.status for event in history(arena, lot)] == ["resolved", "claimed"]
    assert (table(arena)["beta"].wins, state(arena, lot).duel.votes) == (1, 0)


def test_a_ballot_whose_duel_has_closed_is_not_dealt_again(arena):
    contest(arena, ("alpha", "beta", "gamma"))
    stale = deal(arena, "buildscape", voter(arena, "slow")).ballot
    decide(arena, "beta", "beta", "beta")
    dealt = {deal(arena, "buildscape", voter(arena, "slow")).ballot.id for _ in range(3)}
    assert len(dealt) == 1
    assert stale.id not in dealt


def test_a_duel_is_one_observation_fitted_apart_from_the_other_boards(arena, tmp_path):
    ask_of_duels(arena, votes=9)
    contest(arena)
    decide(arena, *["beta"] * 9)
    field_of(arena)
    for number in range(6):
        vote_once(arena, voter(arena, number), prefer="alpha")
    rows = table(arena)
    assert [(row.wins, row.losses, row.lots_held) for row in rows.values()] == [
        (1, 0, 1),
        (0, 1, 0),
    ]
    assert rows["beta"].provisional
    data, file = ("--data", arena.settings.data, "--format", "json"), tmp_path / "duels.csv"
    assert buildoff("votes", "export", "buildscape", "-o", file, *data).json["rows"] == 1
    refitted = buildoff("rate", file, "--format", "json").json["ratings"][0]
    assert refitted["rating"] == pytest.approx(rows["beta"].rating)
    assert "lots held" in buildoff("boards", "show", "buildscape", *data[:2]).out


@pytest.mark.parametrize(("duels", "lots"), list(product((4, 5), (2, 3))))
def test_the_gate_is_five_duels_across_three_lots(duels, lots):
    assert is_provisional(DuelRecord(duels, lots)) == ((duels, lots) != (5, 3))


def test_the_board_drops_the_provisional_mark_at_the_gate(arena, client):
    for rivals in (("beta", "gamma"), ("beta", "gamma"), ("beta",)):
        assert getattr(table(arena).get("alpha"), "provisional", True)
        contest(arena, ("alpha", *rivals))
        for _ in rivals:
            decide(arena, "alpha", "alpha", "tie")
    board = client.get("/api/v1/boards/buildscape").json()
    marks = {row["system"]: row["provisional"] for row in board["ratings"]}
    assert marks == {"alpha@1": False, "beta@1": True, "gamma@1": True}
    assert (board["duels"], board["votes_counted"]) == (5, 15)
    page = client.get("/boards/buildscape").text
    assert page.count(">provisional<") == 2
    assert "Systems choose their lots" in page


def test_pictures_are_drawn_ahead_by_a_job(arena):
    contest(arena)
    jobs = [job for job in due_jobs(arena) if job.lane == "checks"]
    assert len(jobs) == 2
    for job in jobs:
        run_job(arena, job)
    assert [job for job in due_jobs(arena) if job.lane == "checks"] == []


def test_a_structured_system_can_render_on_a_lot_over_mcp(arena, client):
    headers = bearer(arena, declare(arena)) | {"Accept": "application/json, text/event-stream"}

    def call(name, **arguments):
        asked = {"name": name, "arguments": arguments}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": asked}
        return client.post("/mcp", json=message, headers=headers).json()["result"]["content"]

    run = json.loads(call("start_run", lot=new_lot(arena))[0]["text"])["id"]
    call("fill", run=run, **box())
    assert "image" in [part["type"] for part in call("render", run=run)]
