"""Each gate, failed by a collection that differs from a sound one in just that way."""

from dataclasses import replace

import pytest
from support.arenas import board_named
from support.studies import Trial

from buildoff.assembly import open_arena
from buildoff.rules.claims import Look
from buildoff.rules.publication import unmet_gates
from buildoff.rules.stopping import Cut
from buildoff.studies.collecting import read_collection


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    gates = {"runs": 2, "tasks": 4, "voter_share": 0.3, "side_advantage": 150}
    with open_arena(tmp_path_factory.mktemp("gates")) as arena:
        arena.rng.seed(0)
        arena.db.stop_syncing()
        trial = Trial(arena, gates=gates, stopping={"votes": 192}).build().collect(8)
        with arena.db.read() as tx:
            return read_collection(tx, trial.study, board_named(arena, "trial"), arena.clock())


def look_at(collection):
    return Look(collection, Cut(len(collection.votes), 0.95, {}, last=True))


def votes(change):
    """`change` gets a vote with its two runs, and gives new fields, or None to drop it."""

    def changed(collection):
        run = collection.run
        made = ((vote, change(vote, run[vote.left], run[vote.right])) for vote in collection.votes)
        kept = [vote.model_copy(update=fields) for vote, fields in made if fields is not None]
        return replace(collection, votes=kept)

    return changed


def runs(**fields):
    return lambda whole: replace(whole, runs=[run.model_copy(update=fields) for run in whole.runs])


def alpha_on_the_left(vote, left, right):
    swapped = {"left": right.id, "right": left.id, "share": 1 - vote.share}
    return swapped if right.system == "alpha@1" else {}


def alpha_always_wins(vote, left, right):
    return {"share": {left.system: 1.0, right.system: 0.0}.get("alpha@1", vote.share)}


def test_the_sound_collection_meets_every_gate_and_claims_an_order(sound):
    assert unmet_gates(look_at(sound).checks) == []
    assert look_at(sound).claims


@pytest.mark.parametrize(
    ("spoil", "check"),
    [
        (runs(lock="another contract's"), "mismatched"),
        (votes(lambda vote, left, _: {"named": left.task == "hut"}), "mismatched"),
        (votes(alpha_on_the_left), "side_imbalance"),
        (votes(lambda vote, left, _: {} if left.task == "hut" else {"share": 1}), "side_advantage"),
        (votes(alpha_always_wins), "groups"),
        (votes(alpha_always_wins), "unbounded"),
        (votes(lambda vote, left, _: None if left.task == "hut" else {}), "tasks"),
        (votes(lambda vote, left, _: {} if left.task == "hut" else None), "task_share"),
        (runs(seed=1), "replicated_share"),
        (lambda whole: replace(whole, votes=whole.votes[:48]), "voter_share"),
    ],
)
def test_a_gate_that_is_unmet_leaves_no_claim(sound, spoil, check):
    look = look_at(spoil(sound))
    assert check in [one.id for one in look.checks if not one.met]
    assert look.claims == []


def test_an_order_that_failed_runs_would_reverse_fails_the_sensitivity_gate(sound):
    """Every system has twenty slots, and the others fill them with runs that get no votes."""
    protocol = sound.protocol.model_copy(update={"runs": 20})
    rivals = [run for run in sound.runs if run.system != "alpha@1"]
    more = [run.model_copy(update={"id": f"{run.id}-{n}"}) for run in rivals for n in range(9)]
    look = look_at(replace(sound, protocol=protocol, runs=[*sound.runs, *more]))
    assert unmet_gates(look.checks) == ["sensitivity"]


def test_an_order_that_rests_on_early_exits_is_not_claimed(sound):
    def hasty(vote, left, right):
        return {"detail": {"early_exit": "alpha@1" in (left.system, right.system)}}

    assert "alpha@1" in {claim.better for claim in look_at(sound).claims}
    assert "alpha@1" not in {claim.better for claim in look_at(votes(hasty)(sound)).claims}
    assert look_at(votes(lambda *_: {"detail": {"early_exit": True}})(sound)).claims == []
