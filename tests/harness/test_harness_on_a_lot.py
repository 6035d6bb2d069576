from support.harness import one_run
from support.league import new_lot, state


def test_the_built_in_harness_can_take_a_lot(arena, fake):
    lot = new_lot(arena, "A windmill in a gale.")
    assert one_run(arena, fake, "--board", "buildscape", tasks=lot)["termination"] == "finished"
    assert "A windmill in a gale." in fake.requests[0].text
    assert state(arena, lot).status == "held"
