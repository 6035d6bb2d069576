"""A study as its author writes it."""

import math
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from buildoff.arena.packs.templates import Template
from buildoff.arena.terms import Terms
from buildoff.rules.contract import ArtifactKind
from buildoff.rules.protocol import MAX_SYSTEMS, MAX_TASKS, AnyCase, Rules, Weight
from buildoff.validation import Line, Slug, Strict, read_toml

Settings = dict[str, Any]
"""Some of a system's settings, which the built-in harness checks."""


class StudyTerms(Terms):
    kind: Annotated[ArtifactKind, AnyCase] = Field("voxel", exclude=True)
    game_tools: Annotated[Literal["own", "files", "shell"], AnyCase] | None = Field(
        None, exclude=True
    )

    @model_validator(mode="after")
    def _fits_the_kind(self) -> Self:
        if self.kind == "game" and (self.size or self.color_mode or self.palette):
            raise ValueError("games have no size, color_mode or palette")
        if (self.kind == "game") != (self.game_tools is not None):
            raise ValueError("give game_tools for games, and only for them")
        if self.game_tools == "own" and self.budgets:
            raise ValueError("budgets cannot be enforced on agents that use their own tools")
        return self


class OwnTask(Template):
    weight: Weight = 1.0
    held_out: bool = False

    @model_validator(mode="after")
    def _is_no_challenge(self) -> Self:
        if self.challenge:
            raise ValueError("in a study, write held_out in place of challenge")
        return self


class PackChoice(Strict):
    name: Slug
    version: int | None = Field(None, ge=1, le=1_000_000)
    weights: dict[Slug, Weight] = Field({}, max_length=MAX_TASKS)


class StudyFile(Rules):
    contract: StudyTerms = StudyTerms()
    systems: list[Line] = Field([], max_length=MAX_SYSTEMS)
    models: list[Settings] = Field([], max_length=MAX_SYSTEMS)
    components: dict[Slug, Annotated[dict[Slug, Settings], Field(min_length=2)]] = Field(
        {}, max_length=6
    )
    harness: Settings = Field(default_factory=dict)
    seed: int = Field(0, ge=0, lt=2**63)
    packs: list[PackChoice] = Field([], max_length=100)
    tasks: list[OwnTask] = Field([], max_length=MAX_TASKS)

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.components and (self.systems or self.models):
            raise ValueError(
                "component effects need systems that the built-in harness puts together at "
                "random, and cannot be had for self-submitted ones. Remove systems and models, "
                "or [components]"
            )
        if self.components and self.dealer.pairs != "least-covered":
            raise ValueError("component effects need even coverage: use the least-covered dealer")
        if math.prod(len(levels) for levels in self.components.values()) > MAX_SYSTEMS:
            raise ValueError(f"the components make more than {MAX_SYSTEMS} systems")
        if sum(task.variations or 1 for task in self.tasks) > MAX_TASKS:
            raise ValueError(f"a study may have {MAX_TASKS:,} tasks, with their variations")
        view, track = ("play", "open") if self.contract.kind == "game" else ("orbit", self.track)
        if (self.rendering.view, self.track) != (view, track):
            raise ValueError(f'{self.contract.kind}s need view = "{view}" and track = "{track}"')
        return self

    def harness_systems(self) -> list[tuple[Settings, dict[str, str]]]:
        """The settings of each system that the built-in harness runs, and its level by factor."""
        if not self.components:
            return [({**self.harness, **model}, {}) for model in self.models]
        made = []
        for names in product(*self.components.values()):
            levels = dict(zip(self.components, names, strict=True))
            parts = [self.components[factor][level] for factor, level in levels.items()]
            settings = {
                key: value for part in (self.harness, *parts) for key, value in part.items()
            }
            made.append(({**settings, "name": "/".join([self.name, *names])}, levels))
        return made

    @model_validator(mode="after")
    def _factors_are_separate(self) -> Self:
        owners: dict[str, str] = {}
        for factor, levels in self.components.items():
            for key in sorted({key for settings in levels.values() for key in settings}):
                if owners.setdefault(key, factor) != factor:
                    raise ValueError(f"the components {owners[key]} and {factor} both set {key}")
        return self


def read_study(path: Path) -> StudyFile:
    return read_toml(StudyFile, path)
