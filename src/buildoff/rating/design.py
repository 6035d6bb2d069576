"""The size of an evaluation, and the noise that it is expected to meet."""

from dataclasses import dataclass

from buildoff.rating.options import number, whole_number

MAX_SYSTEMS = 3000
# Also keeps a code for artifact, voter and system within 63 bits.
MAX_ROWS = 30_000_000
MAX_SIZE = 10**10
# The chance of confirming a true gap that a plan aims for, unless told otherwise.
POWER = 0.8


@dataclass(frozen=True)
class Design:
    """`runs` is for each system and task, and `votes` is the number counted in all.

    The three spreads are standard deviations in log-strength: of a system from task to task, of
    its runs on one task, and of voters' tastes for it. Their defaults are assumptions, which a
    pilot's votes should replace. `tie_share` is how often two equal artifacts tie. Voter k's
    activity is proportional to `1 / k**voter_skew`, so 0 is even and 1 is like an open crowd.
    """

    systems: int
    tasks: int
    runs: int
    voters: int
    votes: int
    task_sd: float = 0.4
    run_sd: float = 0.5
    voter_sd: float = 0.3
    tie_share: float = 0.15
    voter_skew: float = 0.0

    def __post_init__(self) -> None:
        whole_number("systems", self.systems, 2, MAX_SYSTEMS)
        whole_number("voters", self.voters, 1, 10**7)
        for name in ("tasks", "runs", "votes"):
            whole_number(name, getattr(self, name), 1, MAX_SIZE)
        for name in ("task_sd", "run_sd", "voter_sd", "voter_skew"):
            number(name, getattr(self, name), 0, 5)
        number("tie_share", self.tie_share, 0, 0.95)
