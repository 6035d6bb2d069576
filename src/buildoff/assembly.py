"""Opens an arena with every kind of board, which the arena's own package cannot import."""

from pathlib import Path
from typing import TYPE_CHECKING

from buildoff.arena.boards import find_board
from buildoff.arena.core import Arena
from buildoff.arena.kinds import BoardKind
from buildoff.arena.tracks import set_up_tracks
from buildoff.league.kind import League, set_up_league
from buildoff.rounds.boards import IMPORTED, game_contract
from buildoff.rounds.kind import RoundKind
from buildoff.rules.contract import ArtifactKind, Contract
from buildoff.settings import Settings, load_settings
from buildoff.studies.kind import StudyKind
from buildoff.studies.records import STUDY_BOARDS

if TYPE_CHECKING:
    from buildoff.studies.file import StudyFile


class GameStudyKind(StudyKind, RoundKind):  # type: ignore[misc]  # Its standings are a study's.
    """A study's rules over a round's games, play time and sliders."""

    def contract_for(self, file: "StudyFile") -> Contract:
        terms = file.contract
        if terms.game_tools == "own":
            return IMPORTED
        return game_contract(shell=terms.game_tools == "shell", budgets=terms.budgets)


STUDY_KINDS: dict[ArtifactKind, StudyKind] = {"voxel": StudyKind(), "game": GameStudyKind()}
KINDS: dict[str, BoardKind] = {
    **{STUDY_BOARDS[artifacts]: kind for artifacts, kind in STUDY_KINDS.items()},
    "track": BoardKind(),
    "league": League(),
    "imported": BoardKind(),
    "round": RoundKind(),
}


def open_arena(where: Path | Settings) -> Arena:
    """Creates the arena, with its default boards and starter tasks, if it is new."""
    arena = Arena(where if isinstance(where, Settings) else load_settings(data=where), KINDS)
    with arena.db.read() as tx:
        is_new = find_board(tx, "structured") is None
    if is_new:
        with arena.db.write() as tx:
            # Another process may have got here first.
            if find_board(tx, "structured") is None:
                set_up_tracks(arena, tx)
                set_up_league(arena, tx)
    return arena
