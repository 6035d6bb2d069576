import pytest
from support.arenas import field_of, vote_once, voter
from support.studies import as_toml, command

from buildoff.arena.packs import Pack
from buildoff.errors import BadInput
from buildoff.validation import validate

TEMPLATE = {
    "id": "pet",
    "title": "The {animal}",
    "prompt": "A {animal} made of {stuff}.",
    "variations": 4,
    "choices": {"animal": ["cat", "dog", "owl", "{stuff}"], "stuff": ["ice", "tin", "hay"]},
}


def prompts(**changes):
    return [brief.prompt for brief in Pack(name="pets", tasks=[TEMPLATE], **changes).briefs()]


def test_a_seed_always_gives_the_same_variations_and_rotations_never_repeat_one():
    assert prompts(seed=1) == prompts(seed=1) != prompts(seed=2)
    drawn = [prompt for rotation in range(3) for prompt in prompts(rotation=rotation)]
    assert len(set(drawn)) == 12
    assert "A {stuff} made of tin." in drawn


def test_braces_in_a_plain_task_are_only_braces():
    plain = {"id": "sign", "prompt": "A sign that says {hello}."}
    assert Pack(name="signs", tasks=[plain]).briefs()[0].prompt == plain["prompt"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"variations": 13}, "can give 12 variations"),
        ({"variations": None}, "both choices and variations"),
        ({"prompt": "A {animal} of {stuf}."}, "no words for the blank {stuf}"),
        ({"prompt": "A {animal}."}, "no blank {stuff}"),
    ],
)
def test_a_template_that_cannot_be_filled_says_why(changes, message):
    with pytest.raises(BadInput, match=message):
        validate(Pack, {"name": "pets", "tasks": [{**TEMPLATE, **changes}]}, "pets.toml")


def test_rotating_deals_new_variations_until_there_are_none(arena, client, tmp_path):
    def dealt():
        listed = client.get("/api/v1/tasks").json()["tasks"]
        return {task["id"] for task in listed if task["id"].startswith(("pet", "bowl"))}

    tasks = [{**TEMPLATE, "variations": 5}, {"id": "bowl", "prompt": "A bowl."}]
    (tmp_path / "pets.toml").write_text(as_toml({"name": "pets", "tasks": tasks}))
    command(arena, "tasks", "add", tmp_path / "pets.toml")
    assert command(arena, "tasks", "rotate", "pets").json["version"] == 2
    assert dealt() == {"bowl", *(f"pet-{number}" for number in range(6, 11))}
    assert "more choices" in command(arena, "tasks", "rotate", "pets").err
    assert "no template" in command(arena, "tasks", "rotate", "starter").err


def test_coverage_counts_runs_and_votes_and_shows_the_empty_cells(arena):
    field_of(arena, ("alpha", "beta", "gamma"), ("dragon", "herons-catch"))
    for number in range(6):
        vote_once(arena, voter(arena, number))
    found = command(arena, "tasks", "coverage", "structured").json
    assert [(row["runs"], row["votes"]) for row in found["system"]] == [(2, 4)] * 3
    assert {"family": "creatures", "runs": 6, "artifacts": 6, "votes": 6} in found["family"]
    assert sorted(row["votes"] for row in found["task"]) == [0] * 8 + [3, 3]
    assert len(found["cell"]) == 30
