"""CPU time of the voxel engine alone. Run: python benchmarks/voxel_engine.py"""

import time

from buildoff.voxel.diagnostics import diagnose
from buildoff.voxel.replay import state_sha256
from buildoff.voxel.site import Limits, Site
from buildoff.voxel.space import Space
from buildoff.voxel.toolsets import tool_set

LIMITS = Limits(blocks_per_call=10**7, total_blocks=10**7, actions=10**4, output_bytes=200_000)


def report(label, work, times=1):
    start = time.process_time()
    for step in range(times):
        work(step)
    print(f"{label:52}{(time.process_time() - start) / times * 1000:9.2f} ms")


def fill(site, low, high, color="red", hollow=False):
    arguments = {"from": low, "to": high, "color": color, "hollow": hollow}
    site.call(tool_set("structured"), "fill", arguments, LIMITS)


def small_calls(side):
    site = Site(Space(size=(side,) * 3))

    def small(step):
        low = [step * prime % (side - 4) for prime in (7, 11, 13)]
        fill(site, low, [value + 3 for value in low], ("red", "blue", "gold")[step // 60 % 3])

    report(f"{side} arena: 64-cell fill, first 1,000", small, 1000)
    report(f"{side} arena: 64-cell fill, next 10,000", small, 10_000)


def large_build(name, side, hollow):
    site = Site(Space(size=(512,) * 3))
    report(f"{name}: fill", lambda _: fill(site, [0] * 3, [side - 1] * 3, hollow=hollow))
    report(f"{name}: snapshot", lambda _: site.snapshot())
    build = site.snapshot()
    report(f"{name}: state hash", lambda _: state_sha256(build))
    report(f"{name}: diagnostics", lambda _: diagnose(build, {}))
    report(f"{name}: inspect", lambda _: site.call(tool_set("open"), "inspect", {}, LIMITS))


if __name__ == "__main__":
    warm = Site(Space())
    fill(warm, [0] * 3, [1] * 3)
    diagnose(warm.snapshot(), {})
    small_calls(64)
    small_calls(512)
    large_build("Solid 100 cube (1 million blocks)", 100, hollow=False)
    large_build("Hollow 512 cube (1.6 million blocks)", 512, hollow=True)
