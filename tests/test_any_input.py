"""Hypothesis against the parsers that have no such test of their own: a result or BadInput.

BUILDOFF_TEST_EXAMPLES raises the number of inputs for each.
"""

import io
import json
import os
import re
import zipfile
from contextlib import suppress
from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from buildoff.arena.packs import STARTER, read_pack
from buildoff.arena.votes import read_choice
from buildoff.errors import BadInput
from buildoff.game.bundle import HTML, SCRIPT, STYLES
from buildoff.game.layouts import find_games
from buildoff.game.references import references_in
from buildoff.game.trees import read_zip
from buildoff.harness.spec import read_specs
from buildoff.rating.reading.table import read_votes
from buildoff.release.chains import read_chain, write_chain
from buildoff.rounds.answers import read_game_vote
from buildoff.rounds.play import PlayTime
from buildoff.settings import Settings, load_settings
from buildoff.studies.file import read_study
from buildoff.studies.starters import starter
from buildoff.voxel import wire
from buildoff.voxel.build import Build
from buildoff.web.api.routing import parse_json

many = settings(max_examples=int(os.environ.get("BUILDOFF_TEST_EXAMPLES", "40")))

PIECES = [
    *(bytes([byte]) for byte in b"\0\n\r\t\"',;=[]{}<>\\/-#\xff"),
    *(b"", b"0", b"-1", b"1e999", b"nan", b"inf", b"9" * 5_000, b"true", b"null", b"[]", b"{}"),
    *(b'""', b'"\\ud800"', b'"\\u0000"', b"0001-01-01", b"9999-12-31T23:59:59-23:00", b"[" * 999),
]
VALUE = re.compile(rb'"[^"\n]*"|[\w.:-]+')
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["keep_playing", "game_feel", ""]), inner)
    ),
    max_leaves=5,
)


@st.composite
def spoiled(draw, whole):
    """A good file with a few slips in it, which get further than random bytes would."""
    content, rng = bytearray(whole), draw(st.randoms(use_true_random=True))
    for piece in draw(st.lists(st.sampled_from(PIECES) | st.binary(max_size=3), max_size=3)):
        start = rng.randrange(len(content) + 1)
        end = start + rng.choice([0, 1, len(piece), 8])
        if rng.random() < 0.5 and (values := list(VALUE.finditer(content))):
            start, end = rng.choice(values).span()
            del values  # They hold on to the buffer.
        content[start:end] = piece
    return bytes(content)


VOTES = [
    {"left": a, "right": b, "outcome": outcome, "voter": "v", "time": "2026-01-02", "count": 2}
    for a, b, outcome in [("a", "b", "left"), ("b", "c", "tie"), ("c", "a", "0.25")]
]
CSV = "\n".join(",".join(map(str, row)) for row in [VOTES[0], *(v.values() for v in VOTES)])
SYSTEMS = """[[systems]]
model = "openai:any"
base_url = "http://127.0.0.1:8080/v1"
temperature = 0.5
tools = ["fill"]
price = { input = 1, output = 2 }
"""


def study(kind):
    text = starter("trial", kind, "open", ["a@1", "b@1"], date(2026, 1, 2), set())
    return "\n".join(line for line in text.splitlines() if not line.startswith("#"))


FILES = {
    "votes.csv": (read_votes, CSV),
    "votes.json": (read_votes, json.dumps(VOTES)),
    "votes.jsonl": (read_votes, "\n".join(map(json.dumps, VOTES))),
    "pack.toml": (read_pack, STARTER.read_text()),
    "systems.toml": (read_specs, SYSTEMS),
    "voxel-study.toml": (read_study, study("voxel")),
    "game-study.toml": (read_study, study("game")),
}


@pytest.mark.parametrize("name", FILES)
def test_a_spoiled_file_is_read_or_refused(tmp_path, name):
    (read, good), file = FILES[name], tmp_path / name
    file.write_text(good)
    assert read(file)

    @many
    @given(spoiled(good.encode()))
    def check(content):
        file.write_bytes(content)
        with suppress(BadInput):
            read(file)

    check()


PAGE = b"""
<script type="importmap">{"imports": {"three": "./three.js"}, "scopes": {"/": {}}}</script>
<link rel="stylesheet" href="a.css"><style>b { background: url("b.png") }</style><![CDATA[ x ]]>
<script type="module">import * as T from "three"; load("c.glb")</script><img src=d.png>&#65;"""
RESULT = json.dumps(
    {
        "task": "maze",
        "model": {"id": "m", "name": "M"},
        "wall_clock_s": 12.5,
        "agent": {"tokens_in": 5, "cost_usd": 0.1},
        "gates": {"items": [{"id": "loads", "pass": True}]},
    }
).encode()


def archive(result=RESULT):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("run/result.json", result)
        packed.writestr("run/workspace/index.html", PAGE)
        packed.writestr("run/workspace/TASK.md", "Make a maze.")
    return buffer.getvalue()


def games_in(content):
    return find_games(read_zip(io.BytesIO(content), "games.zip"))


@many
@given(spoiled(archive()) | spoiled(RESULT).map(archive))
def test_a_spoiled_archive_of_games_is_read_or_refused(content):
    assert games_in(archive()).games
    with suppress(BadInput):
        games_in(content)


@many
@given(spoiled(PAGE), st.sampled_from([HTML, SCRIPT, STYLES]))
def test_any_page_can_be_scanned(content, kind):
    found = references_in(content.decode(errors="replace"), kind)
    assert all(isinstance(url, str) for url in [*found.urls, *found.import_map.values()])


BUILD = Build(
    np.arange(8, dtype=np.uint8).reshape(2, 2, 2) % 3, np.eye(3, dtype=np.uint8), (1, 2, 3)
)


@many
@given(spoiled(wire.encode(BUILD)))
def test_a_spoiled_build_is_read_or_refused(content):
    with suppress(BadInput):
        build = wire.decode(content)
        assert build.cells.max(initial=0) <= len(build.colors)


LOG, SEAL = write_chain("protocol", "log", [{"vote": n, "share": 0.5} for n in range(3)])


@many
@given(spoiled(LOG))
def test_a_spoiled_log_is_reported(content):
    differences = []
    list(read_chain("protocol", "log", content, SEAL, lambda n, _: str(n), differences.append))
    assert bool(differences) == (content.splitlines() != LOG.splitlines())


@many
@given(spoiled(b'{"tool": "fill", "arguments": {"from": [0, 1.5, 2], "color": "red"}}'))
def test_a_body_that_is_accepted_is_valid_text(content):
    with suppress(BadInput):
        assert json.dumps(parse_json(content), ensure_ascii=False).encode()


@many
@given(st.dictionaries(st.sampled_from(["choice", "sliders", "touched", "early_exit"]), JSON))
def test_any_answer_is_a_share_or_refused(body):
    for read in (read_choice, lambda body: read_game_vote(body, PlayTime(30, 30))):
        with suppress(BadInput):
            assert 0 <= (read(body).share or 0) <= 1


VALUES = [b"postgresql://u:p@[::1]:5432/db", b"https://a.example", b"60/minute", b"10.0.0.0/8, ::1"]


@many
@given(st.sampled_from(sorted(Settings.model_fields)), st.sampled_from(VALUES).flatmap(spoiled))
def test_any_setting_is_taken_or_refused_by_name(name, value):
    try:
        load_settings(**{name: value.decode(errors="replace")})
    except BadInput as refusal:
        assert str(refusal).startswith("BUILDOFF_")  # noqa: PT017
