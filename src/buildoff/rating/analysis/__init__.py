"""Everything that a report or a board page shows, as one record."""

from buildoff.rating.analysis.records import Analysis

__all__ = ["Analysis"]
