"""Tasks that stand for several briefs, which differ in the words put in their blanks."""

import math
import re
from itertools import count, islice
from typing import Annotated, Self

from pydantic import Field, model_validator

from buildoff.arena.tasks import Brief
from buildoff.errors import BadInput
from buildoff.hashing import json_sha256
from buildoff.validation import Line, Slug, validate

MAX_VARIATIONS = 1_000
MAX_DRAWN = 20_000
_BLANK = re.compile(r"\{([\w.-]+)\}")

Words = Annotated[list[Line], Field(min_length=1, max_length=1_000)]


class Template(Brief):
    """Without `choices` it is a plain task, and braces in its prompt are only braces."""

    choices: dict[Slug, Words] = Field({}, max_length=20)
    variations: int | None = Field(None, ge=1, le=MAX_VARIATIONS)

    @model_validator(mode="after")
    def _blanks_match_choices(self) -> Self:
        if bool(self.choices) != bool(self.variations):
            raise ValueError("a template needs both choices and variations")
        if not self.choices:
            return self
        for name in sorted(set(_BLANK.findall(f"{self.prompt} {self.title}")) - set(self.choices)):
            raise ValueError(f"choices has no words for the blank {{{name}}}")
        for name, words in self.choices.items():
            if f"{{{name}}}" not in self.prompt:
                raise ValueError(f"the prompt has no blank {{{name}}}")
            if len(set(words)) < len(words):
                raise ValueError(f"choices.{name} holds a word twice")
        return self

    def briefs(self, seed: int, rotation: int = 0) -> list[Brief]:
        """Each rotation takes the next variations of one seeded order, so none comes back."""
        fields = self.model_dump(include=set(Brief.model_fields))
        if not self.variations:
            return [Brief(**fields)]
        start, made = rotation * self.variations, []
        for number, words in enumerate(
            self._draw(seed, start + self.variations)[start:], start + 1
        ):
            filled = {"prompt": _fill(self.prompt, words), "title": _fill(self.title, words)}
            named = {**fields, **filled, "id": f"{self.id}-{number}"}
            made.append(validate(Brief, named, f'The template "{self.id}"'))
        return made

    def _draw(self, seed: int, wanted: int) -> list[dict[str, str]]:
        possible = math.prod(len(words) for words in self.choices.values())
        if wanted > min(possible, MAX_DRAWN):
            raise BadInput(
                f'The template "{self.id}" can give {min(possible, MAX_DRAWN):,} variations, and '
                f"{wanted:,} are needed. Give it more choices, or ask for fewer variations."
            )
        # Drawn by hash, because a library's generator may change between its versions.
        draws = (int(json_sha256([seed, self.id.lower(), n]), 16) % possible for n in count())
        found: dict[int, None] = {}
        while len(found) < wanted:
            found.update(dict.fromkeys(islice(draws, wanted - len(found))))
        return [self._combination(index) for index in found]

    def _combination(self, index: int) -> dict[str, str]:
        words = {}
        for name in sorted(self.choices):
            index, place = divmod(index, len(self.choices[name]))
            words[name] = self.choices[name][place]
        return words


def _fill(text: str | None, words: dict[str, str]) -> str | None:
    return text and _BLANK.sub(lambda blank: words[blank[1]], text)
