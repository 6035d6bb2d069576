"""Scripts that build the public briefs through the real tools, with differing skill and style."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from buildoff.demo.builders import boxes, diorama, sticks, toys, winter
from buildoff.demo.builders.pen import Call, Pen
from buildoff.errors import not_found


@dataclass(frozen=True)
class Builder:
    name: str
    description: str
    skill: float
    """The log-strength that simulated voters give it."""
    scenes: Mapping[str, Callable[[Pen], None]] = field(repr=False, compare=False)

    def calls(self, task_id: str, seed: int) -> Iterator[Call]:
        """Each call's tool and arguments, for the structured tools and the default space."""
        if task_id not in self.scenes:
            raise not_found(f"{self.name} cannot build {task_id}. Use {', '.join(self.scenes)}.")
        pen = Pen(f"{self.name}/{task_id}/{seed}")
        self.scenes[task_id](pen)
        return iter([*pen.calls, ("finish", {})])


BUILDERS = (
    Builder("box-script", "Stacks a few boxes and stops.", -1.5, boxes.SCENES),
    Builder("stick-script", "Sketches outlines with a shaky hand.", -0.9, sticks.SCENES),
    Builder("toy-script", "Makes round pastel toys from balls and cones.", 0.1, toys.SCENES),
    Builder("winter-script", "Sets every brief in snow and ice.", 0.9, winter.SCENES),
    Builder("diorama-script", "Builds whole scenes, down to the flowers.", 1.4, diorama.SCENES),
)
