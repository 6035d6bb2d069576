import pytest
from support.arenas import board_named, field_of, vote_once, voter
from support.commands import buildoff

from buildoff.arena.packs import Pack, add_pack
from buildoff.arena.tasks import Brief
from buildoff.errors import BadInput
from buildoff.validation import validate


def test_a_challenge_stays_one_task_across_versions_of_its_pack(arena):
    """Its ballots would otherwise count as several tasks, and so as more evidence."""
    briefs = [{"id": name, "prompt": f"A {name}.", "challenge": True} for name in ("hut", "barn")]
    for version in (1, 2, 3):
        with arena.db.write() as tx:
            add_pack(arena, tx, Pack(name="mine", version=version, tasks=briefs))
        field_of(arena, tasks=["hut", "barn"])
    for number in range(12):
        vote_once(arena, voter(arena, number))
    standings = arena.kind(board := board_named(arena)).standings(arena, board)
    assert {standings.tasks, *(row.tasks for row in standings.ratings)} == {2}


def test_adding_a_pack_says_which_boards_cannot_deal_a_task(tmp_path):
    pack = tmp_path / "pack.toml"
    pack.write_text(
        'name = "mine"\n[[tasks]]\nid = "road"\nprompt = "A road."\n'
        "keep_empty = { lane = [[0, 0, 0], [64, 5, 5]] }\n"
    )
    buildoff("boards", "set", "open", "--size", 65, "--data", tmp_path / "arena")
    said = buildoff("tasks", "add", pack, "--data", tmp_path / "arena").err
    assert "structured does not deal road" in said
    assert "open does not" not in said


def test_a_pasted_no_break_space_is_a_space_and_an_unseen_character_is_named():
    assert Brief(id="a", prompt="b", title="Dock\u00a0crane").title == "Dock crane"
    with pytest.raises(BadInput, match=r"U\+200B"):
        validate(Brief, {"id": "a", "prompt": "b", "title": "Dock\u200bcrane"}, "pack")
