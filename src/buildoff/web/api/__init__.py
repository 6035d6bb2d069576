"""The HTTP API. A route parses, calls one function of the arena, and answers."""

from buildoff.web.api import (
    ballots,
    boards,
    builds,
    games,
    harness,
    health,
    league,
    reports,
    rounds,
    runs,
    studies,
)

# Routes are tried in order, so the busiest come first.
ROUTERS = [
    module.router
    for module in (
        ballots,
        runs,
        harness,
        games,
        rounds,
        boards,
        builds,
        league,
        studies,
        reports,
        health,
    )
]
