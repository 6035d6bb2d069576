"""Vote tables to ratings, with intervals that allow for dependence between votes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from buildoff.rating.options import Method, Options, Scope

if TYPE_CHECKING:
    from buildoff.rating.analysis import Analysis, analyse
    from buildoff.rating.engine import rate
    from buildoff.rating.result import Ratings

__all__ = ["Analysis", "Method", "Options", "Ratings", "Scope", "analyse", "rate"]

# Imported on first use, so that the command can name the options without loading NumPy.
_HOMES = {"rate": "engine", "Ratings": "result", "analyse": "analysis", "Analysis": "analysis"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
