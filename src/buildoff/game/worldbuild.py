"""The run folders of WorldBuild Bench's harness: `result.json`, `screenshots/`, `workspace/`."""

import json
from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from buildoff.errors import BadInput
from buildoff.game.bundle import media_type
from buildoff.game.packing import Selection, index_of, select_files
from buildoff.game.submissions import Making, Status, Submission, read_brief
from buildoff.game.trees import File, Folder
from buildoff.validation import MAX_DOCUMENT_BYTES, Line, validate

BUILD_GATES = {"loads", "webgl_canvas", "renders"}
Amount = Annotated[float | None, Field(ge=0, lt=1e12, allow_inf_nan=False)]
Label = Annotated[Line | None, BeforeValidator(lambda text: text or None)]
Count = Annotated[int | None, Field(ge=0, lt=2**48)]


class _Model(BaseModel):
    id: Line
    name: Label = None
    provider: Label = None


class _Agent(BaseModel):
    tokens_in: Count = None
    tokens_out: Count = None
    cost_usd: Amount = None


class _Budgets(BaseModel):
    max_wall_mins: Amount = None


class _Code(BaseModel):
    files: Count = None
    lines: Count = None


class _Gate(BaseModel):
    id: str
    passed: bool | None = Field(None, alias="pass")


class _Gates(BaseModel):
    items: list[_Gate] = []


class _Result(BaseModel):
    """The harness's `playability` and `world_coherence` are not read: they are no scores."""

    task: Line
    model: _Model
    wall_clock_s: Amount = None
    budgets: _Budgets | None = None
    agent: _Agent | None = None
    code: _Code | None = None
    gates: _Gates | None = None


def is_run(folder: Folder) -> bool:
    if index_of(folder):
        return False
    has_log = folder.file("result.json") or folder.file("transcript.jsonl")
    workspace = folder.folders.get("workspace")
    return bool(has_log or (workspace and workspace.file("TASK.md")))


def read_run(folder: Folder, result_file: File) -> Submission:
    result = _read_result(result_file)
    workspace = folder.folders.get("workspace", Folder("workspace"))
    game = replace(workspace, folders={n: f for n, f in workspace.folders.items() if n != "skills"})
    page = index_of(game)
    pictures = folder.folders.get("screenshots", Folder("screenshots")).files
    agent, code = result.agent or _Agent(), result.code or _Code()
    return Submission(
        task=result.task,
        model=result.model.id,
        source=folder.name,
        brief=read_brief(workspace.file("TASK.md")),
        selection=select_files(game, page) if page else Selection({}, []),
        harness="WorldBuild Bench",
        making=Making(
            model_name=result.model.name,
            provider=result.model.provider,
            status=_status(result, has_page=page is not None),
            duration_s=result.wall_clock_s,
            code_files=code.files,
            code_lines=code.lines,
            **agent.model_dump(),
        ),
        screenshots=tuple(pictures[n] for n in sorted(pictures) if "image/" in media_type(n)),
    )


def _read_result(file: File) -> _Result:
    if file.size > MAX_DOCUMENT_BYTES:
        raise BadInput(f"{file.path} is larger than the limit of {MAX_DOCUMENT_BYTES >> 20} MiB.")
    try:
        document = json.loads(file.read())
    except (ValueError, RecursionError) as error:
        raise BadInput(
            f"{file.path} is not valid JSON: {error}. Mend it, or remove the run's folder."
        ) from None
    return validate(_Result, document, file.path)


def _status(result: _Result, has_page: bool) -> Status:
    if has_page and result.gates is None:
        return "not checked"
    passed = {gate.id for gate in (result.gates or _Gates()).items if gate.passed}
    if has_page and passed >= BUILD_GATES:
        return "pass"
    minutes = result.budgets.max_wall_mins if result.budgets else None
    return "timeout" if minutes and (result.wall_clock_s or 0) >= 60 * minutes else "fail"
