import pytest

from buildoff.arena.terms import Terms
from buildoff.rules.contract import Budgets, lock
from buildoff.voxel.space import DEFAULT_PALETTE

CONTRACT = Terms().contract("structured")
USUAL = {"task_id": "dragon", "prompt": "A dragon.", "track": "structured", "contract": CONTRACT}


def under(**terms):
    return {"contract": Terms(**terms).contract("structured")}


DIFFERENCES = {
    "task": {"task_id": "wyvern"},
    "prompt": {"prompt": "A dragon. "},
    "track": {"track": "open"},
    "tools": {"contract": CONTRACT.model_copy(update={"tool_schema_sha256": "0" * 64})},
    "bounds": under(size=(64, 63, 64)),
    "colour mode": under(color_mode="rgb"),
    "palette": under(palette={**DEFAULT_PALETTE, "red": "#ff0000"}),
    **{name: under(budgets={name: 4_321}) for name in Budgets.model_fields},
}


@pytest.mark.parametrize("difference", DIFFERENCES)
def test_each_field_changes_the_lock(difference):
    assert lock(**{**USUAL, **DIFFERENCES[difference]}) != lock(**USUAL)


def test_the_order_of_a_palette_does_not():
    backwards = dict(reversed(DEFAULT_PALETTE.items()))
    assert lock(**{**USUAL, **under(palette=backwards)}) == lock(**USUAL)
