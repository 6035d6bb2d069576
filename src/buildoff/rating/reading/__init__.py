"""Vote files and frames, as people have them, to one validated table."""

from buildoff.rating.reading.table import read_votes
from buildoff.rating.reading.votes import About, Layout, Source, Votes

__all__ = ["About", "Layout", "Source", "Votes", "read_votes"]
