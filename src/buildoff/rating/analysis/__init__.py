"""Everything that a report or a board page shows, as one record."""

from buildoff.rating.analysis.records import Analysis
from buildoff.rating.analysis.whole import analyse

__all__ = ["Analysis", "analyse"]
