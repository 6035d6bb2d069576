"""The round JSON. Its rows keep the field names of WorldBuild Bench's."""

from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from buildoff.arena.boards import Board
from buildoff.arena.core import Arena
from buildoff.arena.runs import Run, budgets_of, find_runs
from buildoff.arena.standings import Standing
from buildoff.arena.systems import System, get_system
from buildoff.arena.tasks import Task, tasks_of
from buildoff.arena.views import read_view
from buildoff.game.check import BuildCheck
from buildoff.game.submissions import Making, Status
from buildoff.rounds.games import IS_PUBLIC, Game, games_of
from buildoff.rounds.standings import CategoryRating, Progress, RoundStandings
from buildoff.rules.termination import NOT_THE_SYSTEMS_FAULT
from buildoff.store.tables import runs


class Result(BaseModel):
    id: str
    system: str
    model_slug: str
    model_name: str
    provider: str | None
    track_slug: str
    source: str = Field(description="The run's folder, or its id.")
    status: Status
    build_check: BuildCheck = BuildCheck()
    entry: str = Field("dropped", description="active, inactive or dropped.")
    duration_s: float | None
    cost_usd: float | None
    cost_source: str = Field(description="built-in harness, self-reported, imported or simulated.")
    tokens_in: int | None
    tokens_out: int | None
    code_files: int | None
    code_lines: int | None
    screenshots: list[str] = []
    clip: str | None = None
    play_url: str | None = None
    playability: None = Field(None, description="Always null: no machine scores a game.")
    world_coherence: None = None
    artifact_id: int | None = Field(None, exclude=True)


class Track(BaseModel):
    slug: str
    name: str
    brief: str


class Round(BaseModel):
    slug: str
    title: str
    date: str
    status: str
    notice: str
    contract: dict[str, Any]
    tracks: list[Track]
    results: list[Result]
    votes: dict[str, int]
    gate: Progress
    ratings: list[Standing] = Field(description="`rating` is null until the gate is open.")
    categories: dict[str, list[CategoryRating]]
    notes: list[str]

    @property
    def artifact_ids(self) -> list[int]:
        return [row.artifact_id for row in self.results if row.artifact_id]


def round_report(arena: Arena, board: Board) -> Round:
    """It names every game's maker, so the caller records that for the visitor."""
    standings = RoundStandings.model_validate_json(read_view(arena, board, "standings").content)
    with arena.db.read() as tx:
        briefs = {task.id: task for task in tasks_of(tx, board) if task.public and not task.hidden}
        results = _results(tx, board, briefs)
    shown = {result.track_slug for result in results}
    counts = standings.model_dump().items()
    return Round(
        slug=board.name,
        title=board.title,
        date=f"{datetime.fromtimestamp(board.created_at, UTC):%Y-%m-%d}",
        status=board.status,
        contract=board.contract.as_json(),
        tracks=[
            Track(slug=task.name, name=task.title, brief=task.prompt)
            for task in briefs.values()
            if task.name in shown
        ],
        results=results,
        votes={key.removeprefix("votes_"): n for key, n in counts if key.startswith("votes_")},
        **{key: getattr(standings, key) for key in ("notice", "gate", "ratings", "categories")},
        notes=standings.notes,
    )


def _results(tx: Connection, board: Board, briefs: dict[int, Task]) -> list[Result]:
    counts = runs.c.termination.not_in(NOT_THE_SYSTEMS_FAULT) & runs.c.task_id.in_(briefs)
    ended = {run.id: run for run in find_runs(tx, runs.c.board_id == board.id, counts)}
    results = [
        game_result(board, game, ended.get(game.artifact.run_id or 0))
        for game in games_of(tx, board, IS_PUBLIC)
    ]
    for run in ended.values():
        if run.termination != "finished":
            system = get_system(tx, run.system_id)
            facts = _facts(system, briefs[run.task_id], _making_of(board, run, system))
            facts["status"] = "timeout" if run.termination == "timed_out" else "fail"
            check = BuildCheck(reason=f"The run ended as {run.termination}, with no game.")
            results.append(
                Result(id=run.public_id, source=run.public_id, build_check=check, **facts)
            )
    return sorted(results, key=lambda row: (row.track_slug, row.system.lower()))


def game_result(board: Board, game: Game, run: Run | None = None) -> Result:
    making, artifact = _making_of(board, run, game.system) if run else game.making, game.artifact
    media = f"/api/v1/games/{artifact.public_id}"
    return Result(
        **_facts(game.system, game.task, making)
        | {
            "status": game.status,
            "code_files": making.code_files or artifact.diagnostics["files"],
            "code_lines": making.code_lines or artifact.diagnostics["lines"],
        },
        id=artifact.public_id,
        artifact_id=artifact.id,
        source=game.source,
        build_check=game.build_check,
        entry=game.entry,
        screenshots=[f"{media}/screenshots/{n}.jpg" for n in range(1, len(game.screenshots) + 1)],
        clip=game.clip and f"{media}/clip.webp",
        play_url=f"/rounds/{board.name}/games/{artifact.public_id}" if game.has_page else None,
    )


def _making_of(board: Board, run: Run, system: System) -> Making:
    provider, _, name = system.declaration["model"].partition(":")
    seconds = run.seconds_run(budgets_of(board))
    return Making(
        provider=provider if name else None,
        duration_s=seconds and round(seconds, 1),
        cost_usd=run.usage.get("cost_usd"),
        cost_source=run.usage.get("source", "self-reported"),
        tokens_in=run.usage.get("input_tokens"),
        tokens_out=run.usage.get("output_tokens"),
    )


def _facts(system: System, task: Task, making: Making) -> dict[str, Any]:
    return making.model_dump() | {
        "system": system.label,
        "model_slug": system.name,
        "model_name": making.model_name or system.name,
        "track_slug": task.name,
    }
