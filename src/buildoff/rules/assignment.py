"""Which system the built-in harness gives each slot to, drawn from the protocol's salt."""

from dataclasses import dataclass

from buildoff.hashing import json_sha256
from buildoff.rules.protocol import Frozen


@dataclass(frozen=True)
class Assigned:
    replicate: int
    task: str
    system: str
    seed: int


def block(frozen: Frozen, task: str, replicate: int) -> list[Assigned]:
    """A randomized complete block: a task's slots have their seeds and their order, and every
    system gets one of them by lot."""

    def draw(what: object) -> str:
        return json_sha256([frozen.salt, task, replicate, what])

    order = enumerate(sorted(frozen.protocol.systems, key=draw))
    return [Assigned(replicate, task, system, int(draw(n), 16) % 2**31) for n, system in order]


def assignment(frozen: Frozen) -> list[Assigned]:
    protocol = frozen.protocol
    blocks = ((task.id, n) for n in range(1, protocol.runs + 1) for task in protocol.tasks)
    return [slot for task, replicate in blocks for slot in block(frozen, task, replicate)]


def is_assigned(frozen: Frozen, system: str, task: str | None, seed: int | None) -> bool:
    replicates = range(1, frozen.protocol.runs + 1)
    slots = (slot for replicate in replicates for slot in block(frozen, task or "", replicate))
    return task is not None and any((s.system, s.seed) == (system, seed) for s in slots)
