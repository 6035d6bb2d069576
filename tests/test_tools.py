from typing import Literal

import pytest
from pydantic import Field

from buildoff.errors import BadInput
from buildoff.tools import Arguments, Tool


class Page(Arguments):
    title: str
    kind: Literal["html"] = "html"


class Write(Arguments):
    """Not for agents."""

    pages: list[Page] | None = Field(None, description="In order.")
    start: int = Field(alias="from", ge=0)


WRITE = Tool("write", "Write pages.", Write)


def test_a_schema_is_self_contained_and_plain():
    kind = {"type": "string", "enum": ["html"], "default": "html"}
    fields = {"title": {"type": "string"}, "kind": kind}
    page = {"type": "object", "required": ["title"], "properties": fields}
    assert WRITE.schema()["input_schema"] == {
        "type": "object",
        "required": ["from"],
        "properties": {
            "pages": {"type": "array", "description": "In order.", "items": page},
            "from": {"type": "integer", "minimum": 0},
        },
    }


def test_a_refusal_names_each_field_and_the_right_call():
    with pytest.raises(BadInput) as caught:
        WRITE.parse({"pages": [{}], "from": None})
    assert str(caught.value) == (
        "write: pages[0].title: Field required; from: Field required. Call write(pages?, from)."
    )
