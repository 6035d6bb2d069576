"""What differs between kinds of board. The defaults are the controlled tracks' rules."""

from collections.abc import Iterable, Iterator, Mapping, Set
from typing import TYPE_CHECKING, Any, ClassVar

from sqlalchemy import ColumnElement, Connection, false

from buildoff.arena.ballots import Ballot, Side
from buildoff.arena.boards import Board
from buildoff.arena.core import Arena
from buildoff.arena.entries import Artifact, enter, set_listed
from buildoff.arena.pairs import Candidate, boards_with_pairs, candidates_of, least_covered_pairs
from buildoff.arena.roster import roster_of
from buildoff.arena.runs import Run, RunRequest
from buildoff.arena.systems import System
from buildoff.arena.tasks import Task, named_task, next_task
from buildoff.arena.voters import Voter
from buildoff.arena.votes import Answer, read_choice
from buildoff.errors import BadInput
from buildoff.store.tables import artifacts

if TYPE_CHECKING:
    import polars as pl

    from buildoff.arena.standings import Standings


class BoardKind:
    """A hook that is given a transaction runs inside its operation, with the board locked."""

    publishes_names: ClassVar[bool] = False
    """Whether makers are public by design. A named artifact is then dealt last and its vote is
    flagged; otherwise it is never dealt to that voter again."""

    names_after_votes: ClassVar[bool] = True
    """Whether the voting page offers to say who made the two."""

    voters_choose_tasks: ClassVar[bool] = False
    """Whether a voter may ask for a ballot on a task of their choice."""

    def page(self, board: Board) -> str:
        """The path of the board's main page."""
        return f"/boards/{board.name}"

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
        """The task for a new run, or a refusal."""
        if request.lot or system.track != board.track:
            raise BadInput(
                f'"{board.name}" is a board of the {board.track} track and has no lots; '
                f"{system.label} was declared for {system.track}.",
                code="wrong_track",
                status=403,
            )
        if request.task:
            return named_task(tx, board, request.task, challenges=operator)
        return next_task(tx, board, system.id)

    def run_started(self, arena: Arena, tx: Connection, board: Board, run: Run) -> None:
        pass

    def run_to_resume(
        self, tx: Connection, board: Board, system: System, request: RunRequest
    ) -> Run | None:
        """The stopped run that a request without a key goes on with, in place of a new one."""
        return None

    def may_resume(self, tx: Connection, board: Board, run: Run) -> bool:
        return True

    def run_ended(
        self, arena: Arena, tx: Connection, board: Board, run: Run, artifact: Artifact | None
    ) -> None:
        """Only a finished run has an artifact."""
        if artifact:
            enter(arena, tx, artifact)
            set_listed(tx, True, artifacts.c.id == artifact.id)

    # Ballots and votes

    def invites_voters(self, board: Board) -> bool:
        """Whether the voting page offers this board to whoever comes by."""
        return board.status == "open"

    def admit(self, arena: Arena, tx: Connection, board: Board, voter: Voter) -> None:
        """Refuses a voter who may not be dealt a ballot here."""

    def candidates(
        self, arena: Arena, tx: Connection, board: Board, voter: Voter, barred: Set[int]
    ) -> Iterator[Candidate]:
        """Best first. The dealer takes the first that the voter has not seen."""
        roster = roster_of(arena, tx, board)
        return candidates_of(arena, roster, least_covered_pairs(tx, board.id), barred)

    def why_no_ballot(self, tx: Connection, board: Board) -> str:
        if board.id in boards_with_pairs(tx):
            return f"You have seen every pair on {board.title} that is still blind to you."
        return (
            f"{board.title} has no pair to compare yet. "
            "Two systems must each finish a run of the same task."
        )

    def prompt_on(self, tx: Connection, board: Board, ballot: Ballot, task: Task) -> str:
        """What the voter reads. It is asked each time that the ballot is dealt."""
        return task.prompt

    def artifact_url(self, arena: Arena, ballot: Ballot, side: Side) -> str:
        """It must say nothing about the artifact, and differ for each ballot."""
        return f"/api/v1/ballots/{ballot.id}/builds/{side}"

    def read_answer(
        self, arena: Arena, tx: Connection, ballot: Ballot, body: dict[str, Any]
    ) -> Answer:
        return read_choice(body)

    def after_vote(
        self, arena: Arena, tx: Connection, board: Board, ballot: Ballot, voter: Voter, vote: Answer
    ) -> None:
        pass

    def counts(self, tx: Connection, ballot: Ballot) -> bool:
        """Whether the board's own rules count the vote that was just cast on this ballot."""
        return True

    def why_unnamed(self, tx: Connection, board: Board, ballot: Ballot) -> str | None:
        """Why a ballot's makers stay hidden even after its vote, if they do."""
        return None

    def withheld(self) -> ColumnElement[bool]:
        """The artifacts whose very existence must not show against their maker's name yet."""
        return false()

    def after_hiding(self, arena: Arena, tx: Connection, board: Board, task_id: int) -> None:
        """A moderator has hidden or restored the task, or an artifact that was made for it."""

    # Ratings

    def observations(self, tx: Connection, board: Board) -> "pl.DataFrame":
        """The vote table that the board is rated from."""
        from buildoff.arena.observations import counted_votes

        return counted_votes(tx, board)

    def vote_fates(self, tx: Connection, board: Board) -> Mapping[str, int]:
        """How many votes reach the ratings, as `counted`, and how many do not for each reason that
        is this kind's own."""
        outcomes = self.observations(tx, board)["outcome"]
        return {"counted": int((~outcomes.is_in(["skip", "both_broken"])).sum())}

    def standings(self, arena: Arena, board: Board) -> "Standings":
        """What the public may know of the ratings, with the board's gate applied."""
        from buildoff.arena.standings import fit_standings

        return fit_standings(arena, board)

    def evidence(self, arena: Arena, board: Board) -> str:
        """The views behind the standings, as HTML. Empty while there is nothing to show."""
        from buildoff.arena.evidence import render_evidence

        return render_evidence(arena, board)

    def tend(self, arena: Arena, board: Board) -> None:
        """Work that falls due with time. It is called often, and must be safe to repeat."""

    def due_jobs(self, arena: Arena, tx: Connection, board: Board) -> Iterable[str]:
        """Names for the slow work that the data shows to be undone, such as unchecked builds.

        It is asked every second, of draft boards too, and `tx` only reads.
        """
        return ()

    def run_job(self, arena: Arena, board: Board, name: str) -> None:
        """Does one of `due_jobs` in another process. It must be safe to repeat, and must record
        its result: a job that raises is due again, and is tried after a rest."""
        raise NotImplementedError

    def blobs_within(self, arena: Arena, artifact: Artifact) -> Iterable[str]:
        """The blobs that the artifact's own blob names, as a manifest does, for `doctor`."""
        return ()
