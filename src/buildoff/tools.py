"""How a tool is declared. Its schema, its validation and its listing all follow from that."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from buildoff.errors import BadInput, describe_problems
from buildoff.hashing import json_sha256

Schema = dict[str, Any]

# The part of JSON Schema that every provider's function calling takes.
_PORTABLE = ("type", "description", "enum", "required", "default")
_PORTABLE_BOUNDS = ("minimum", "maximum", "minItems", "maxItems")


class Arguments(BaseModel):
    """The base of a tool's arguments."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[Arguments]

    def schema(self) -> Schema:
        whole = self.arguments.model_json_schema()
        inputs = _portable(whole, whole.get("$defs", {}))
        inputs.pop("description", None)
        return {"name": self.name, "description": self.description, "input_schema": inputs}

    def parse(self, arguments: object) -> Arguments:
        """Null stands for an argument left out, as some providers send it."""
        if arguments is None:
            arguments = {}
        if not isinstance(arguments, Mapping):
            raise self._refusal("the arguments must be a JSON object")
        try:
            return self.arguments.model_validate(
                {name: value for name, value in arguments.items() if value is not None}
            )
        except ValidationError as error:
            raise self._refusal(describe_problems(error.errors())) from None

    def usage(self) -> str:
        """Such as `fill(from, to, color, hollow?)`."""
        names = (
            (field.alias or name) + ("" if field.is_required() else "?")
            for name, field in self.arguments.model_fields.items()
        )
        return f"{self.name}({', '.join(names)})"

    def _refusal(self, problem: str) -> BadInput:
        return BadInput(f"{self.name}: {problem}. Call {self.usage()}.", code="bad_arguments")


@dataclass(frozen=True, eq=False)
class ToolSet:
    """Tools, with the listing that agents are shown.

    The listing comes from a committed file, so a Pydantic upgrade cannot change its hash.
    """

    tools: tuple[Tool, ...]
    schemas: list[Schema]

    @cached_property
    def sha256(self) -> str:
        return json_sha256(self.schemas)

    def tool(self, name: str) -> Tool:
        for tool in self.tools:
            if tool.name == name:
                return tool
        names = ", ".join(tool.name for tool in self.tools)
        raise BadInput(f"There is no tool {name[:60]!r}. Use one of: {names}.", code="unknown_tool")


def listing(tools: Iterable[Tool]) -> list[Schema]:
    """What the declarations give today: the content of a tool set's committed file."""
    return [tool.schema() for tool in tools]


def _portable(schema: Schema, definitions: Mapping[str, Schema]) -> Schema:
    if "anyOf" in schema:
        (inner,) = (choice for choice in schema["anyOf"] if choice != {"type": "null"})
        schema = inner | schema
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    if "const" in schema:
        schema = schema | {"enum": [schema["const"]]}
    kept = {key: schema[key] for key in _PORTABLE + _PORTABLE_BOUNDS if schema.get(key) is not None}
    if "items" in schema:
        kept["items"] = _portable(schema["items"], definitions)
    if "properties" in schema:
        kept["properties"] = {
            name: _portable(field, definitions) for name, field in schema["properties"].items()
        }
    return kept
