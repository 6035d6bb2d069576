"""A self-hosted arena where agents build, people vote blind, and votes become ratings."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from buildoff.errors import BadInput

if TYPE_CHECKING:
    from buildoff.rating import rate as rate

__all__ = ["BadInput", "rate"]

# Imported on first use, so that a command loads only the libraries that it needs.
_HOMES = {"rate": "buildoff.rating"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'buildoff' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
