import hashlib
import json
import tomllib

import pytest
from support.arenas import declare, finish_run
from support.studies import NAMES, SECRETS, TODAY, Trial, as_toml, command, document, refusal

from buildoff.studies.file import read_study
from buildoff.studies.records import get_study, stored
from buildoff.studies.starters import starter


def frozen(arena, tmp_path, *options, **changes):
    for name in NAMES:
        declare(arena, name)
    (tmp_path / "trial.toml").write_text(as_toml(document(**changes)))
    return command(arena, "studies", "freeze", tmp_path / "trial.toml", *options)


def test_freezing_gives_the_outlook_and_a_salted_hash_that_is_the_document_s(arena, tmp_path):
    result = frozen(arena, tmp_path).json
    assert (result["runs"], result["votes"], result["votes_per_voter"]) == (24, 144, 18)
    assert result["detectable_gap"] > result["gap_with_endless_votes"] > 0
    with arena.db.read() as tx:
        text = stored(tx, get_study(tx, "trial")[0].id, "document")
    assert hashlib.sha256(text.encode()).hexdigest() == result["protocol_sha256"]
    assert len(json.loads(text)["salt"]) == 64
    assert frozen(arena, tmp_path).json == result


def test_a_dry_run_keeps_nothing_and_looks_cost_power(arena, tmp_path):
    looks = {"rule": "looks", "votes": None, "looks": [48, 96, 144], "goal": "winner"}
    fixed, looking = (frozen(arena, tmp_path, "--dry-run", stopping=s).json for s in ({}, looks))
    assert looking["detectable_gap"] > fixed["detectable_gap"]
    assert looking["gaps_at_looks"] == sorted(looking["gaps_at_looks"], reverse=True)
    assert fixed["protocol_sha256"] is None
    assert command(arena, "studies", "list").json == {"studies": []}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"systems": ["alpha@1"]}, "two systems or more"),
        ({"systems": ["alpha@1", "delta@1"]}, 'no system "delta@1"'),
        ({"systems": ["alpha@1", "beta@1", "alpha@1"]}, '"alpha@1" is there twice'),
        ({"track": "open"}, "never pooled"),
        ({"tasks": []}, "no task"),
        ({"gates": {"tasks": 5}}, "gates.tasks can be 4 at most"),
        ({"gates": {"voter_share": 0.1}}, "gates.voter_share must be at least 0.17"),
        ({"gates": {"voters": None}}, "gates.voters: Field required"),
        ({"stopping": {"votes": 500}}, "cannot cast 500 votes"),
        ({"stopping": {"rule": "date"}}, "takes no votes"),
        ({"stopping": {"rule": "looks", "votes": None, "looks": [9, 9], "goal": "winner"}}, "more"),
        ({"voters": {"cap": 49}}, "48 pairs of artifacts"),
        ({"voters": {"checks": 2, "may_fail": 2}}, "nobody could fail"),
        ({"window": {"opens": "2001-01-01", "closes": "2001-01-02"}}, "has passed"),
        ({"window": {"closes": "2999-01-01T10:00:00"}}, "timezone"),
        ({"intervals": {"method": "sandwich"}}, "has only the scope voters"),
        ({"packs": [{"name": "starter"}]}, "outside the contract's arena"),
        ({"packs": [{"name": "starter", "weights": {"two-seasons": 2}}]}, "no task"),
        ({"components": {"model": {"a": {}, "b": {}}}}, "self-submitted"),
        ({"version": 2}, "must be 1"),
        ({"name": "open"}, "already a board"),
    ],
)
def test_a_study_that_could_not_work_is_refused(arena, tmp_path, changes, message):
    finished = frozen(arena, tmp_path, **changes)
    assert (finished.status, message in finished.err) == (2, True), finished.err
    assert command(arena, "studies", "list").json == {"studies": []}


@pytest.mark.parametrize("options", [[], ["--games"]])
@pytest.mark.parametrize("systems", [2, 12])
def test_the_starter_freezes_as_it_is_written_and_so_does_a_second(
    arena, tmp_path, systems, options
):
    for number in range(systems):
        declare(arena, f'system "{number}" ü', "open")
    for file in (tmp_path / "first.toml", tmp_path / "second.toml"):
        assert command(arena, "studies", "new", file, "--track", "open", *options).status == 0
        assert len(command(arena, "studies", "freeze", file).json["systems"]) == systems
    assert command(arena, "studies", "new", file).status == 2


def test_a_change_needs_a_new_version_and_keeps_the_runs_until_a_voter_joins(arena):
    trial = Trial(arena).build()
    assert "differs in: gates" in str(refusal(trial.freeze, gates={"voters": 3}))
    second = trial.freeze(gates={"voters": 3}, version=2, changes="More voters.")
    assert (second.protocol.changed, trial.status().phase) == (("gates",), "voting")

    trial.vote("ada", 5)
    third = trial.freeze(version=3, changes="Fewer again.")
    history = [(one.sha256, one.runs, one.votes) for one in third.protocol.earlier]
    assert history == [(trial.study.sha256, 24, 0), (second.sha256, 24, 5)]
    assert (trial.status().runs["not_started"], trial.status().votes) == (24, {})
    assert "replaced" in command(arena, "studies", "release", "trial-v2", "-o", "unused").err


def test_another_contract_never_shares_a_board_with_the_earlier_runs(arena):
    trial = Trial(arena).build(each=1)
    trial.freeze(contract={"size": 20}, version=2, changes="More room.")
    assert trial.status().runs["not_started"] == 24


def test_a_brief_that_is_known_or_reserved_cannot_be_held_out(arena):
    trial = Trial(arena)
    assert f'holds the brief "{SECRETS[0]}" out' in str(refusal(trial.freeze, name="other"))
    finish_run(arena, trial.systems["alpha"])
    known = [{"id": "x", "family": "x", "prompt": "A hut.", "held_out": True}]
    tasks = [*known, {"id": "y", "family": "y", "prompt": "A yurt."}]
    changes = {"name": "other", "tasks": tasks}
    assert "already public" in str(refusal(trial.freeze, **changes))


def test_a_file_s_name_need_not_be_a_board_s(arena, tmp_path):
    command(arena, "studies", "new", tmp_path / "Spring 2030.toml")
    assert read_study(tmp_path / "Spring 2030.toml").name == "Spring-2030"


def test_the_starter_of_a_large_field_gives_each_system_votes_on_most_of_its_runs():
    systems = [f"s{number}@1" for number in range(20)]
    written = tomllib.loads(starter("wide", "game", "open", systems, TODAY, set()))
    assert 2 * written["stopping"]["votes"] / 20 >= 32
    assert written["stopping"]["votes"] <= 10 * written["voters"]["cap"]
