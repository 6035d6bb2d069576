"""The tools of each track. The JSON files beside this one are what agents see and boards hash."""

import json
from functools import cache
from importlib.resources import files
from typing import Literal

from buildoff.tools import ToolSet
from buildoff.voxel.vocabulary import OPEN, STRUCTURED


@cache
def tool_set(name: Literal["structured", "open"]) -> ToolSet:
    tools = {"structured": STRUCTURED, "open": OPEN}[name]
    return ToolSet(tools, json.loads((files(__name__) / f"{name}.json").read_bytes()))
