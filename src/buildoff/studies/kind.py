"""A study's rules, laid over another kind of board.

The other kind says how its artifacts are shown and voted on. `assembly` joins the two by
inheritance, so that `super()` is that kind.
"""

from collections.abc import Iterable, Iterator, Mapping, Set
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Connection, select

from buildoff.arena.ballots import Ballot
from buildoff.arena.boards import Board, get_board
from buildoff.arena.core import Arena
from buildoff.arena.entries import Artifact, enter
from buildoff.arena.kinds import BoardKind
from buildoff.arena.pairs import Candidate
from buildoff.arena.runs import Run, RunRequest
from buildoff.arena.standings import Standings
from buildoff.arena.systems import System
from buildoff.arena.tasks import Task
from buildoff.arena.voters import Voter
from buildoff.arena.votes import Answer
from buildoff.errors import BadInput
from buildoff.rules.contract import Contract
from buildoff.store.tables import artifacts, studies
from buildoff.studies import slots
from buildoff.studies.records import Study, study_on

if TYPE_CHECKING:
    import polars as pl

    from buildoff.studies.file import StudyFile
    from buildoff.studies.participants import Participant

LOOK = "look"


class StudyKind(BoardKind):
    """The modules that rate are imported where they are used, since every command loads this."""

    publishes_names = False
    names_after_votes = False

    def page(self, board: Board) -> str:
        return f"/studies/{board.name}"

    def contract_for(self, file: "StudyFile") -> Contract:
        return file.contract.contract(file.track)

    # Runs

    def assign(
        self,
        arena: Arena,
        tx: Connection,
        board: Board,
        system: System,
        request: RunRequest,
        operator: bool,
    ) -> Task:
        study = study_on(tx, board)
        if study.phase(board, arena.clock()) != "building":
            raise BadInput(f'"{board.name}" takes no more runs.', code="no_slot", status=409)
        return slots.take_slot(tx, study, board, system, request, operator)

    def run_to_resume(
        self, tx: Connection, board: Board, system: System, request: RunRequest
    ) -> Run | None:
        stopped = slots.stopped_run_for(tx, study_on(tx, board), system, request)
        return stopped if stopped and self.may_resume(tx, board, stopped) else None

    def may_resume(self, tx: Connection, board: Board, run: Run) -> bool:
        study = study_on(tx, board)
        is_open = study.runs_closed_at is None and not study.stopped
        return is_open and run.resumed < study.protocol.resumes

    def run_ended(
        self, arena: Arena, tx: Connection, board: Board, run: Run, artifact: Artifact | None
    ) -> None:
        """Every artifact is entered, so that nobody chooses among them, and none is listed."""
        if artifact:
            enter(arena, tx, artifact)
        slots.close_runs_if_done(arena, tx, study_on(tx, board))

    # Ballots and votes

    def invites_voters(self, board: Board) -> bool:
        return False

    def admit(self, arena: Arena, tx: Connection, board: Board, voter: Voter) -> None:
        from buildoff.studies.dealing import take_back_ballots, thanks

        study, participant = _joined(tx, board, voter.hash)
        phase = study.phase(board, arena.clock())
        if phase in ("building", "waiting"):
            message = "Voting in this study has not opened yet. Use your link again later."
            raise BadInput(message, code="no_ballot", status=404)
        if phase != "voting" or participant.is_done(study.protocol.voters):
            raise thanks(study, participant)
        take_back_ballots(arena, tx, participant, voter.hash)

    def candidates(
        self, arena: Arena, tx: Connection, board: Board, voter: Voter, barred: Set[int]
    ) -> Iterator[Candidate]:
        from buildoff.studies.dealing import study_candidates

        study, participant = _joined(tx, board, voter.hash)
        return study_candidates(arena, tx, study, board, participant, barred)

    def why_no_ballot(self, tx: Connection, board: Board) -> str:
        return "Answer the ballot that you have."

    def prompt_on(self, tx: Connection, board: Board, ballot: Ballot, task: Task) -> str:
        from buildoff.studies.attention import instruction
        from buildoff.studies.dealing import note_ballot

        instructed = note_ballot(tx, *_joined(tx, board, ballot.voter), ballot)
        return instruction(board.contract.kind, instructed) if instructed else task.prompt

    def read_answer(
        self, arena: Arena, tx: Connection, ballot: Ballot, body: dict[str, Any]
    ) -> Answer:
        board = get_board(tx, ballot.board_id)
        study, participant = _joined(tx, board, ballot.voter)
        rules, now = study.protocol, arena.clock()
        if study.phase(board, now) != "voting" or participant.is_done(rules.voters):
            raise BadInput("No more votes are needed from you.", code="board_closed", status=409)
        # The next ballot is dealt early, and comes on screen only after the last vote.
        least = rules.rendering.least_seconds
        if least and now - max(ballot.dealt_at, participant.voted_at or 0) < least:
            message = f"Take at least {least:g} s to look at both, then vote again."
            raise BadInput(message, code="review_too_short")
        return super().read_answer(arena, tx, ballot, body)

    def after_vote(
        self, arena: Arena, tx: Connection, board: Board, ballot: Ballot, voter: Voter, vote: Answer
    ) -> None:
        from buildoff.studies.dealing import note_vote

        super().after_vote(arena, tx, board, ballot, voter, vote)
        study, participant = _joined(tx, board, voter.hash)
        note_vote(arena, tx, study, board, participant, ballot, vote)

    def counts(self, tx: Connection, ballot: Ballot) -> bool:
        from buildoff.studies.dealing import instructed_on

        return instructed_on(tx, ballot) is None

    def why_unnamed(self, tx: Connection, board: Board, ballot: Ballot) -> str | None:
        released = study_on(tx, board).released_at is not None
        return None if released else "A study names nothing until its release."

    def withheld(self) -> ColumnElement[bool]:
        released = select(studies.c.board_id).where(studies.c.released_at.is_not(None))
        return artifacts.c.board_id.not_in(released)

    # Ratings

    def vote_fates(self, tx: Connection, board: Board) -> Mapping[str, int]:
        from buildoff.studies.collecting import stated_fates

        return stated_fates(tx, study_on(tx, board), board)

    def observations(self, tx: Connection, board: Board) -> "pl.DataFrame":
        import polars as pl

        from buildoff.rules.claims import course_of
        from buildoff.studies.collecting import read_collection

        study = study_on(tx, board)
        if study.released_at is None:
            raise BadInput(
                f'"{board.name}" is a study, whose votes stay sealed until its release. '
                f"`buildoff studies status {board.name}` shows its progress.",
                code="sealed",
                status=403,
            )
        table = course_of(read_collection(tx, study, board, study.released_at)).current.table
        return table.with_columns(simulated=pl.lit(False))

    def standings(self, arena: Arena, board: Board) -> Standings:
        from buildoff.studies.standings import study_standings

        with arena.db.read() as tx:
            return study_standings(tx, study_on(tx, board), board)

    def evidence(self, arena: Arena, board: Board) -> str:
        from buildoff.rating.report import render_sections
        from buildoff.studies.standings import released_findings

        with arena.db.read() as tx:
            findings = released_findings(tx, study_on(tx, board))
        return str(render_sections(findings.analysis)) if findings else ""

    def due_jobs(self, arena: Arena, tx: Connection, board: Board) -> Iterable[str]:
        from buildoff.studies.collecting import look_is_due

        due = [LOOK] if look_is_due(tx, study_on(tx, board), board) else []
        return [*due, *super().due_jobs(arena, tx, board)]

    def run_job(self, arena: Arena, board: Board, name: str) -> None:
        from buildoff.studies.collecting import settle

        if name == LOOK:
            settle(arena, board.name)
        else:
            super().run_job(arena, board, name)


def _joined(tx: Connection, board: Board, voter_hash: str) -> tuple[Study, "Participant"]:
    from buildoff.studies.participants import participant_for

    participant = participant_for(tx, board.id, voter_hash)
    if participant is None:
        message = "This study is for invited voters. Open the link that you were sent."
        raise BadInput(message, code="join_first", status=403)
    return study_on(tx, board), participant
