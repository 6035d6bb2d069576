"""The built-in harness in a study: the systems that its file describes, and their random slots."""

from collections.abc import Mapping

from buildoff.arena.core import Arena
from buildoff.arena.systems import Declaration
from buildoff.client import Offer
from buildoff.errors import BadInput
from buildoff.harness.crafts import craft_for
from buildoff.harness.planning import Slot, Stage
from buildoff.harness.spec import SystemSpec
from buildoff.harness.staging import local_stage
from buildoff.hashing import json_sha256
from buildoff.rules.assignment import assignment
from buildoff.rules.contract import Contract
from buildoff.studies.file import StudyFile
from buildoff.studies.freezing import HarnessSystem
from buildoff.studies.records import get_study
from buildoff.validation import validate
from buildoff.voxel.toolsets import tool_set


def _specs(file: StudyFile) -> list[tuple[SystemSpec, dict[str, str]]]:
    return [
        (validate(SystemSpec, settings, _where(number, levels)), levels)
        for number, (settings, levels) in enumerate(file.harness_systems())
    ]


def _where(number: int, levels: Mapping[str, str]) -> str:
    parts = (f"components.{factor}.{level}" for factor, level in levels.items())
    return " with ".join(parts) or f"models[{number}]"


def systems_of(file: StudyFile, contract: Contract) -> list[HarnessSystem]:
    if not (specs := _specs(file)):
        return []
    tools = tool_set(file.track).schemas if contract.kind == "voxel" else []
    terms = {"track": file.track, "contract": contract, "tools": tools}
    craft = craft_for(Offer(board=file.name, serial=0, tasks=[], challenges=0, **terms))
    return [
        HarnessSystem(validate(Declaration, spec.declaration(file.track, craft), file.name), levels)
        for spec, levels in specs
    ]


def study_slots(arena: Arena, file: StudyFile) -> tuple[Stage, list[Slot]]:
    """The file says how the models are reached, and the frozen protocol says everything else."""
    with arena.db.read() as tx:
        study, board = get_study(tx, file.name)
    if not (specs := [spec for spec, _ in _specs(file)]):
        raise BadInput(f'"{file.name}" has no [[models]] or [components] for the harness to run.')
    stage = local_stage(arena, board.name, specs, dry=True)
    for entrant in stage.entrants:
        if entrant.host is None or entrant.label not in study.protocol.systems:
            raise BadInput(
                f"{entrant.label} is not as it was frozen. Put its settings back, or freeze a new "
                "version."
            )
    entrants = {entrant.label: entrant for entrant in stage.entrants}
    made = {
        (label, run.key): run
        for label, entrant in entrants.items()
        for run in (entrant.host.runs(board.name) if entrant.host else ())
    }
    slots = []
    for one in assignment(study.frozen):
        if one.system in entrants:
            key = f"study-{board.id}-{json_sha256([one.task, one.replicate])[:32]}"
            earlier = made.get((one.system, key))
            slots.append(
                Slot(entrants[one.system], one.task, one.replicate, one.seed, key, earlier)
            )
    return stage, slots
