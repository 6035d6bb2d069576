"""A vote on two games: five sliders, or the word that both are broken."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictBool, model_validator

from buildoff.arena.votes import Answer
from buildoff.errors import BadInput
from buildoff.rounds.play import PlayTime
from buildoff.rules.rounds import CENTRE, POINTS, REVIEW_SECONDS, SLIDERS, is_reviewed, winner
from buildoff.validation import Strict, validate

Points = Annotated[float, Field(ge=0, le=POINTS, strict=True)]


class Sliders(Strict):
    """The left game's points. A category that is left out was not touched."""

    keep_playing: Points
    game_feel: Points | None = None
    world_design: Points | None = None
    presentation: Points | None = None
    completeness: Points | None = None


class GameVote(Strict):
    sliders: Sliders | None = None
    touched: list[str] | None = Field(None, max_length=len(SLIDERS))
    """By default, the sliders that were sent."""
    choice: Literal["both_broken", "skip"] | None = None
    early_exit: StrictBool = False

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if not self.sliders and not self.choice:
            raise ValueError('send {"sliders": {"keep_playing": 0 to 5, ...}} or a "choice"')
        if self.touched is not None:
            for name in set(self.touched) - self._sent().keys():
                raise ValueError(
                    f'touched names "{name[:40]}", which is not among the sliders sent'
                )
            for name in self._sent().keys() - set(self.touched):
                if self._sent()[name] != CENTRE:
                    raise ValueError(f"{name} is off centre, so name it in touched")
        return self

    def _sent(self) -> dict[str, float]:
        return self.sliders.model_dump(exclude_none=True) if self.sliders else {}

    def positions(self) -> dict[str, Any]:
        touched = self._sent().keys() if self.touched is None else self.touched
        return {
            "sliders": dict.fromkeys(SLIDERS, CENTRE) | self._sent(),
            "touched": {name: name in touched for name in SLIDERS},
        }


def read_game_vote(body: dict[str, Any], played: PlayTime) -> Answer:
    """The early-exit flag and the play time are stored as they were measured."""
    vote = validate(GameVote, body, "vote")
    early = not is_reviewed(played.left, played.right)
    detail = {**vote.positions(), "early_exit": early, "play_seconds": vars(played)}
    if vote.choice or not vote.sliders:
        return Answer(str(vote.choice), None, detail)
    if early and not vote.early_exit:
        raise BadInput(
            f"A review is {REVIEW_SECONDS} s a side, and these have had {int(played.left)} s and "
            f'{int(played.right)} s. Play on, or send "early_exit": true if one clearly failed.',
            code="review_too_short",
        )
    points = vote.sliders.keep_playing
    return Answer(winner(points), points / POINTS, detail)
