import json
import math

import pytest
from sqlalchemy import insert, select
from sqlalchemy.exc import IntegrityError
from support.arenas import Builder, board_named, field_of, vote_once, voter

import buildoff
from buildoff.arena.dealer import deal
from buildoff.arena.endings import EndRequest, current_run
from buildoff.arena.views import due_views, read_view, refresh_view
from buildoff.store.tables import votes


def rows(arena, board="structured"):
    content = read_view(arena, board_named(arena, board), "standings").content
    return {row["system"]: row for row in json.loads(content)["ratings"]}


def test_a_rating_appears_at_five_comparisons_and_skips_do_not_count(arena):
    field_of(arena)
    for number in range(4):
        vote_once(arena, voter(arena, number), prefer="beta")
    vote_once(arena, voter(arena, "skipper"), choice="skip")
    assert [(name, row["rating"]) for name, row in rows(arena).items()] == [
        ("alpha@1", None),
        ("beta@1", None),
    ]
    vote_once(arena, voter(arena, "last"), choice="tie")
    best, other = rows(arena).values()
    assert best["system"] == "beta@1"
    assert [best[name] for name in ("wins", "losses", "ties", "skips", "tasks")] == [4, 0, 1, 1, 1]
    assert best["rating"] + other["rating"] == pytest.approx(2000)
    share = 1 / (1 + 10 ** ((other["rating"] - best["rating"]) / 400))
    half_width = 1.96 * 400 / math.log(10) / math.sqrt(5 * share * (1 - share))
    assert best["diagnostic_half_width"] == pytest.approx(half_width)


def test_the_tracks_are_fitted_and_centred_apart(arena):
    field_of(arena)
    field_of(arena, ["gamma", "delta"], track="open")
    for number in range(6):
        vote_once(arena, voter(arena, number), prefer="alpha")
        vote_once(arena, voter(arena, number), board="open")
    assert list(rows(arena)) == ["alpha@1", "beta@1"]
    assert [row["rating"] for row in rows(arena, "open").values()] == pytest.approx([1000, 1000])


def test_the_completion_rate_leaves_out_a_provider_s_failures(arena):
    alpha, _ = field_of(arena)
    for reason in ("abandoned", "provider_error"):
        current_run(arena, Builder(arena, alpha).id, alpha, EndRequest(reason=reason))
    assert rows(arena)["alpha@1"]["completion_rate"] == 0.5
    assert rows(arena)["alpha@1"]["terminations"]["provider_error"] == 1


def test_the_observations_rate_as_the_board_does(arena):
    field_of(arena, "abc", ["dragon", "two-seasons"])
    for number in range(24):
        vote_once(arena, voter(arena, number % 5), prefer="abc"[number % 2], choice="left")
    board = board_named(arena)
    with arena.db.read() as tx:
        table = arena.kind(board).observations(tx, board)
    rated = dict(buildoff.rate(table).table.select("system", "rating").rows())
    assert rated == {name: row["rating"] for name, row in rows(arena).items()}
    assert set(table["task"]) == {"dragon", "challenge-9"}


def test_a_view_is_due_only_after_a_change(arena):
    field_of(arena)
    vote_once(arena, voter(arena))
    board_id, later = board_named(arena).id, arena.clock() + 1000

    def is_due():
        with arena.db.read() as tx:
            return (board_id, "standings") in due_views(tx, later)

    assert is_due()
    refresh_view(arena, board_id, "standings")
    assert not is_due()
    vote_once(arena, voter(arena, "other"))
    assert is_due()


def test_the_database_itself_refuses_a_second_vote_on_a_pair(arena):
    field_of(arena)
    vote_once(arena, voter(arena))
    spare = deal(arena, "structured", voter(arena, "other")).ballot
    with arena.db.read() as tx:
        again = {**tx.execute(select(votes)).one()._mapping, "id": 99, "ballot_id": spare.id}
    with pytest.raises(IntegrityError, match="matchup"), arena.db.write() as tx:
        tx.execute(insert(votes), again)


def test_only_a_demo_arena_takes_simulated_voters(arena):
    with pytest.raises(ValueError, match="demo"):
        voter(arena, simulated=True)
