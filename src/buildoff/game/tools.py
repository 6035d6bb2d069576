"""The tools of the built-in harness for games. A round's contract names one of the two sets."""

import json
from functools import cache
from importlib.resources import files

from pydantic import Field

from buildoff.game.playing import Step
from buildoff.tools import Arguments, Tool, ToolSet

WITH_SHELL, WITHOUT_SHELL = "game", "game-no-shell"
LIBRARIES = "three.js 0.185.1 and Rapier 0.19.3"
"""As package.json pins them. They are in a tool's description, so they are part of the hash."""


class AtPath(Arguments):
    path: str = Field(description="From the top of the workspace, such as src/main.js.")


class ListFiles(Arguments):
    path: str = Field(".", description="A folder.")


class ReadFile(AtPath):
    start_line: int = Field(1, ge=1)
    lines: int = Field(500, ge=1, le=5_000)


class WriteFile(AtPath):
    content: str
    append: bool = Field(False, description="Add to the end, to write a long file in parts.")


class EditFile(AtPath):
    old: str = Field(min_length=1, description="Text that occurs exactly once in the file.")
    new: str


class Playtest(Arguments):
    steps: list[Step] = Field([], max_length=60)


class Shell(Arguments):
    command: str = Field(max_length=100_000, description="For sh -c, run in the workspace.")
    seconds: int = Field(30, ge=1, le=120, description="When to stop it.")


_SHELL = Tool(
    "shell",
    "Run a command in a sandbox with no network. Nothing that it starts outlives it.",
    Shell,
)
TOOLS = (
    Tool(
        "list_files",
        f"List a folder and those below it. lib/ holds {LIBRARIES}, and cannot be changed.",
        ListFiles,
    ),
    Tool("read_file", "Read lines of a text file.", ReadFile),
    Tool("write_file", "Create or replace a text file, with its folders.", WriteFile),
    Tool("edit_file", "Replace one passage of a text file.", EditFile),
    Tool("delete_file", "Delete a file.", AtPath),
    Tool(
        "playtest",
        "Open index.html afresh in a 1280 by 720 browser, as a player will, and send it the steps: "
        "up to 30 s of them, with up to 3 screenshots. Gives the console's errors, the page's "
        "text, and the screenshots (one at the end, if none was asked for).",
        Playtest,
    ),
    _SHELL,
    Tool("finish", "Hand in the game. This ends the run.", Arguments),
)


@cache
def game_tools(*, shell: bool) -> ToolSet:
    schemas = json.loads((files("buildoff.game") / "tools.json").read_text())
    tools = tuple(tool for tool in TOOLS if shell or tool is not _SHELL)
    names = {tool.name for tool in tools}
    return ToolSet(tools, [schema for schema in schemas if schema["name"] in names])
