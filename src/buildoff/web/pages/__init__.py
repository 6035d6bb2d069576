"""The site's pages, rendered on the server."""

from buildoff.web.pages import (
    account,
    boards,
    gallery,
    guides,
    league,
    moderation,
    people,
    playing,
    rounds,
    runs,
    sign_in,
    studies,
    systems,
    voting,
    watching,
)

# The league's own board page comes before the one that any board has.
ROUTERS = [
    module.router
    for module in (
        voting,
        league,
        boards,
        playing,
        rounds,
        studies,
        gallery,
        runs,
        watching,
        systems,
        guides,
        sign_in,
        account,
        people,
        moderation,
    )
]
