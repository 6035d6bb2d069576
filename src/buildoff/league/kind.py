"""Buildscape as a kind of board."""

from collections.abc import Iterable, Iterator, Mapping, Set
from typing import TYPE_CHECKING

from sqlalchemy import ColumnElement, Connection, insert, select

from buildoff.arena.ballots import Ballot
from buildoff.arena.boards import TRACK_TITLES, Board, create_board
from buildoff.arena.core import Arena
from buildoff.arena.entries import Artifact, get_artifact
from buildoff.arena.gallery import thumbnail
from buildoff.arena.kinds import BoardKind
from buildoff.arena.pairs import Candidate, boards_with_pairs
from buildoff.arena.runs import Run, RunRequest
from buildoff.arena.systems import System
from buildoff.arena.tasks import Task, get_task
from buildoff.arena.terms import Terms
from buildoff.arena.voters import Voter
from buildoff.arena.votes import Answer
from buildoff.errors import BadInput
from buildoff.league import voting
from buildoff.league.challenges import why_no_challenge
from buildoff.league.contest import settle, settle_due_lots
from buildoff.league.duels import IS_PENDING
from buildoff.league.lots import BOARD, get_lot, lot_of
from buildoff.store.tables import artifacts, duels

if TYPE_CHECKING:
    import polars as pl

    from buildoff.arena.standings import Standings

PICTURES_AT_ONCE = 16


def set_up_league(arena: Arena, tx: Connection) -> None:
    contract, title = Terms().contract("buildscape"), TRACK_TITLES["buildscape"]
    create_board(
        arena, tx, BOARD, kind="league", track="buildscape", contract=contract, title=title
    )


class League(BoardKind):
    publishes_names = True
    voters_choose_tasks = True

    def assign(
        self,
        arena: Arena,
        tx: Connection,
        board: Board,
        system: System,
        request: RunRequest,
        operator: bool,
    ) -> Task:
        if not (wanted := request.lot or request.task):
            raise BadInput(
                'On Buildscape a system chooses its lot: send {"lot": ID}. '
                "GET /api/v1/lots lists them, and POST founds one.",
                code="lot_needed",
            )
        lot = get_lot(tx, wanted)
        if refusal := why_no_challenge(tx, lot, system.id):
            raise BadInput(refusal[1], code=refusal[0], status=409)
        return get_task(tx, lot.task_id)

    def may_resume(self, tx: Connection, board: Board, run: Run) -> bool:
        return why_no_challenge(tx, lot_of(tx, run.task_id), run.system_id) is None

    def run_ended(
        self, arena: Arena, tx: Connection, board: Board, run: Run, artifact: Artifact | None
    ) -> None:
        if artifact:
            challenge = {"task_id": run.task_id, "challenger_id": artifact.id, "status": "queued"}
            tx.execute(insert(duels), challenge)
            settle(arena, tx, board, run.task_id)

    def admit(self, arena: Arena, tx: Connection, board: Board, voter: Voter) -> None:
        voting.withdraw_stale_ballots(arena, tx, board, voter)

    def candidates(
        self, arena: Arena, tx: Connection, board: Board, voter: Voter, barred: Set[int]
    ) -> Iterator[Candidate]:
        return voting.duel_candidates(arena, tx, voter, barred)

    def why_no_ballot(self, tx: Connection, board: Board) -> str:
        if board.id in boards_with_pairs(tx):
            return "You have seen every open duel that you may vote on."
        return "No duel is open. One opens when a system finishes a build on a lot that is held."

    def after_vote(
        self, arena: Arena, tx: Connection, board: Board, ballot: Ballot, voter: Voter, vote: Answer
    ) -> None:
        voting.record_duel_vote(arena, tx, ballot, voter, vote)
        settle(arena, tx, board, ballot.task_id)

    def counts(self, tx: Connection, ballot: Ballot) -> bool:
        return voting.counts_toward_duel(tx, ballot)

    def why_unnamed(self, tx: Connection, board: Board, ballot: Ballot) -> str | None:
        if voting.is_sealed(tx, ballot.task_id, ballot.left_id, ballot.right_id):
            return "Names are shown once no duel is open on this lot. Its page has the results."
        return None

    def withheld(self) -> ColumnElement[bool]:
        return artifacts.c.id.in_(select(duels.c.challenger_id).where(IS_PENDING))

    def after_hiding(self, arena: Arena, tx: Connection, board: Board, task_id: int) -> None:
        settle(arena, tx, board, task_id)

    def observations(self, tx: Connection, board: Board) -> "pl.DataFrame":
        from buildoff.league.record import rated_duels

        return rated_duels(tx, board)

    def vote_fates(self, tx: Connection, board: Board) -> Mapping[str, int]:
        from buildoff.league.record import duel_vote_fates

        return duel_vote_fates(tx)

    def standings(self, arena: Arena, board: Board) -> "Standings":
        from buildoff.league.record import league_standings

        return league_standings(arena, board)

    def tend(self, arena: Arena, board: Board) -> None:
        settle_due_lots(arena, board)

    def due_jobs(self, arena: Arena, tx: Connection, board: Board) -> Iterable[str]:
        """Pictures are drawn ahead, so that the map's first visitor does not wait for them."""
        undrawn = artifacts.c.board_id == board.id, artifacts.c.thumbnail.is_(None)
        ids = tx.scalars(select(artifacts.c.id).where(*undrawn).limit(PICTURES_AT_ONCE))
        return [str(artifact_id) for artifact_id in ids]

    def run_job(self, arena: Arena, board: Board, name: str) -> None:
        with arena.db.read() as tx:
            artifact = get_artifact(tx, int(name))
        thumbnail(arena, artifact)
