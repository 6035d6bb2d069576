"""The rules of a round, as a kind of board."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection

from buildoff.arena.ballots import Ballot, Side
from buildoff.arena.boards import Board
from buildoff.arena.core import Arena
from buildoff.arena.entries import Artifact
from buildoff.arena.kinds import BoardKind
from buildoff.arena.pairs import boards_with_pairs
from buildoff.arena.runs import Run
from buildoff.arena.votes import Answer
from buildoff.rounds.answers import read_game_vote
from buildoff.rounds.checks import check_due_games, checks_are_due
from buildoff.rounds.games import bundle_of
from buildoff.rounds.play import ballot_token, game_url, play_time
from buildoff.rounds.standings import RoundStandings, game_votes, round_standings
from buildoff.rules.rounds import REVEAL_SECONDS, may_reveal

if TYPE_CHECKING:
    import polars as pl


class RoundKind(BoardKind):
    publishes_names = True

    def page(self, board: Board) -> str:
        return f"/rounds/{board.name}"

    def run_ended(
        self, arena: Arena, tx: Connection, board: Board, run: Run, artifact: Artifact | None
    ) -> None:
        """A game waits until the operator publishes it."""

    def why_no_ballot(self, tx: Connection, board: Board) -> str:
        if board.id in boards_with_pairs(tx):
            return f"You have played every pair of games in {board.title}."
        return f"{board.title} has no two active games for the same task."

    def artifact_url(self, arena: Arena, ballot: Ballot, side: Side) -> str:
        return game_url(ballot_token(arena, ballot, side))

    def read_answer(
        self, arena: Arena, tx: Connection, ballot: Ballot, body: dict[str, Any]
    ) -> Answer:
        return read_game_vote(body, play_time(tx, ballot))

    def why_unnamed(self, tx: Connection, board: Board, ballot: Ballot) -> str | None:
        played = play_time(tx, ballot)
        if may_reveal(played.left, played.right):
            return None
        return f"Names are shown only if both games were played for {REVEAL_SECONDS} s."

    def observations(self, tx: Connection, board: Board) -> "pl.DataFrame":
        return game_votes(tx, board)

    def standings(self, arena: Arena, board: Board) -> RoundStandings:
        return round_standings(arena, board)

    def due_jobs(self, arena: Arena, tx: Connection, board: Board) -> Iterable[str]:
        return ["build checks"] if checks_are_due(arena, tx, board) else []

    def run_job(self, arena: Arena, board: Board, name: str) -> None:
        check_due_games(arena, board)

    def blobs_within(self, arena: Arena, artifact: Artifact) -> Iterable[str]:
        return bundle_of(arena, artifact).manifest.digests()
