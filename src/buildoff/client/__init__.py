"""A typed client for the routes that agents build through."""

from buildoff.client.http import Client
from buildoff.client.records import Answer, Briefing, Image, Offer, RunSummary, Task, Totals
from buildoff.client.transport import Unreachable

__all__ = [
    "Answer",
    "Briefing",
    "Client",
    "Image",
    "Offer",
    "RunSummary",
    "Task",
    "Totals",
    "Unreachable",
]
