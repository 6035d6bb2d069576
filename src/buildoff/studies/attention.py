"""Attention checks: ballots that look like any other, but whose brief asks for a certain answer."""

from random import Random
from typing import get_args

from buildoff.rules.collection import Instructed
from buildoff.rules.contract import ArtifactKind
from buildoff.rules.protocol import Frozen

EARLY_SHARE = 2 / 3
"""The checks come in this part of the cap, since a study can stop in the middle of a sitting."""
_ASKED: dict[ArtifactKind, dict[str, str]] = {
    "voxel": {"left": "choose A", "right": "choose B", "tie": "choose a tie"},
    "game": {
        "left": "play both, then move the first slider toward A",
        "right": "play both, then move the first slider toward B",
        "tie": "play both, then put the first slider in the very middle",
    },
}


def check_due(frozen: Frozen, participant_id: int, ballots: int, checks: int) -> Instructed | None:
    """What the next ballot asks for, after this many ordinary `ballots` and `checks`.

    The answers go round all three, so that no constant answer passes.
    """
    rules, rng = frozen.protocol.voters, Random(f"{frozen.salt} {participant_id}")
    if checks >= rules.checks:
        return None
    answers: list[Instructed] = rng.sample(get_args(Instructed), 3)
    offset = [rng.random() for _ in range(rules.checks)][checks]
    place = int((checks + offset) / rules.checks * EARLY_SHARE * rules.cap)
    return answers[checks % 3] if ballots >= place else None


def instruction(kind: ArtifactKind, instructed: str) -> str:
    return (
        f"This ballot checks that you read each brief. For these two, {_ASKED[kind][instructed]}."
    )
