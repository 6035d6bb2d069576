"""Runs each page's examples in order, in a folder that has the files which they name."""

import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from support.arenas import declare, field_of, finish_run, token_for, vote_once, voter
from support.games import page as game_page
from support.games import plain_tree, write_tree, zipped
from support.harness import FILL, FINISH
from support.league import client_of, join
from support.manual import PAGES, README, examples
from support.providers import Say, provider, turns
from support.servers import serving
from support.studies import Trial
from support.vote_tables import simulated
from support.voxel_files import noise

from buildoff.arena.moderation.reports import Report, file_report
from buildoff.assembly import open_arena
from buildoff.hashing import sha256
from buildoff.league.lots import Founding, found_lot
from buildoff.voxel.formats import write_build

# A server is started on a free loopback port, and stopped once it says where it is.
PRELUDE = """
buildoff() {
  [ "$1" = serve ] || { command buildoff "$@"; return; }
  : > served; "$(which buildoff)" "$@" --host 127.0.0.1 --port 0 > served &
  until grep -q http served; do kill -0 $!; sleep 0.1; done; kill $!; wait $! || true
}
curl() { command curl --fail-with-body "$@"; }
"""
MODELS = {"PROVIDER:NAME": "openai:ant", "PROVIDER:OTHER": "openai:bee"}
USE_PACK = "buildoff tasks add example.toml"
USE_COMPONENTS = """
buildoff studies new study.toml
sed -i '/^systems =/d' study.toml
cat example.toml >> study.toml
buildoff studies freeze study.toml --dry-run
"""
TESTED_ELSEWHERE = {"hashes.md", "study-tutorial.md", "voxel-tools.md"}
# These need another machine's programs or services, or would run the tests again.
NOT_RUN = ("make ", "caddy ", "docker ", "pip install", "python -m buildoff.store.migrations")


class Desk:
    def __init__(self, folder, arena, url, fake):
        self.folder, self.arena, self.fake = folder, arena, fake
        self.spellings = {"http://127.0.0.1:8000": url, "=...": "=key", **MODELS}
        self.token = token_for(arena, declare(arena, "reader", "structured"))
        self.environment = {
            **os.environ,
            **dict.fromkeys(["URL", "ARENA"], url),
            **dict.fromkeys(["OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "OLLAMA_BASE_URL"], fake.url),
            **dict.fromkeys(["OPENAI_API_KEY", "ANTHROPIC_API_KEY"], "key"),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "TOKEN": self.token,
            "no_proxy": "127.0.0.1",
        }

    def run(self, language, text):
        for written, meant in self.spellings.items():
            text = text.replace(written, meant)
        if language == "toml":
            (self.folder / "example.toml").write_text(text)
            return self.run("sh", USE_PACK if "[[tasks]]" in text else USE_COMPONENTS)
        script = PRELUDE + text if language == "sh" else f"token = {self.token!r}\n{text}"
        command = ["bash", "-ec"] if language == "sh" else [sys.executable, "-c"]
        options = {"cwd": self.folder, "env": self.environment, "text": True, "timeout": 600}
        done = subprocess.run([*command, script], capture_output=True, **options)
        assert done.returncode == 0, f"{text}\n{done.stdout}\n{done.stderr}"
        return done.stdout


def vote_files(desk):
    votes = simulated()
    names = dict(zip(votes["left"].unique().sort(), ["alpha", "beta"], strict=False))
    votes = votes.with_columns(pl.col("left", "right").replace(names))
    votes.write_csv(desk.folder / "votes.csv")
    code = pl.col("outcome").replace_strict({1.0: 1, 0.0: 2, 0.5: 0})
    votes.select(Home="left", Away="right", Code=code).write_excel(desk.folder / "games.xlsx")
    desk.spellings["\nanalyse("] = (
        "\nimport polars as pl\nother_votes = pl.read_csv('votes.csv')"
        "\nvotes = other_votes.with_columns(flagged=pl.int_range(pl.len()) < 9)\nanalyse("
    )


def builds(desk):
    (desk.folder / "entries" / "castle").mkdir(parents=True)
    for name in ("castle.vox", "entries/castle/ant.vox", "entries/castle/bee.vox"):
        write_build(noise(len(name), (6, 7, 8)), desk.folder / name)


def an_arena(desk):
    builds(desk)
    field_of(desk.arena)
    vote_once(desk.arena, voter(desk.arena))


def a_remote_arena(desk):
    declared = {"model": "anthropic:claude-sonnet-5-5", "harness": "buildoff"}
    token = token_for(desk.arena, declare(desk.arena, "sonnet", "open", **declared))
    desk.spellings |= {"bo_...": token, "https://arena.example": desk.environment["URL"]}


def a_run(desk):
    desk.spellings[" RUN"] = f" {finish_run(desk.arena, declare(desk.arena))}"


def people(desk):
    return join(desk.arena, client_of(desk.arena), "ada")


def reports(desk):
    ada = people(desk).account
    field_of(desk.arena)
    who = voter(desk.arena)
    vote_once(desk.arena, who)
    for number in range(5):
        founder = ada.id if number == 3 else None
        lot = found_lot(desk.arena, Founding(prompt=f"Brief {number}."), founder).id
        file_report(desk.arena, who, Report(brief=lot, reason="Rude."))
    desk.spellings |= {"5f3a...": who.hash, "undo 12": "undo 1"}


def a_backup(desk):
    field_of(desk.arena)
    desk.spellings |= {"/srv/arena": "buildoff-data", "/srv/": "", "/backups/": ""}


def a_study(desk):
    released = Trial(desk.arena).build().collect().release(desk.folder / "first")
    protocol = sha256((desk.folder / "first" / "protocol.json").read_bytes())
    hashes = {"HASH": protocol, "DIGEST": released.digest}
    desk.spellings |= {"NAME": "trial", "DIR": "release", **hashes}


def games(desk):
    write_tree(desk.folder / "runs", plain_tree())
    (desk.folder / "game.zip").write_bytes(zipped({"index.html": game_page()}))
    desk.spellings["""'{"board": "spring"}'"""] = (
        """'{"board": "spring"}' -o run.json; RUN=$(cut -d'"' -f4 run.json)"""
    )
    desk.environment["TOKEN"] = token_for(desk.arena, declare(desk.arena, "uploader", "open"))


def game_makers(desk):
    written = Say(calls=[("write_file", {"path": "index.html", "content": game_page()})])
    desk.fake.script = turns(written, FINISH)


PREPARE = {
    "README.md": vote_files,
    "accounts.md": people,
    "agents.md": a_run,
    "arena.md": an_arena,
    "games.md": game_makers,
    "harness.md": a_remote_arena,
    "moderation.md": reports,
    "operations.md": a_backup,
    "planning.md": vote_files,
    "ratings.md": vote_files,
    "releases.md": a_study,
    "rounds.md": games,
    "vote-files.md": vote_files,
    "voxel-formats.md": builds,
}


def runnable(page):
    found = examples(page, "sh", "python", "toml") if page.name not in TESTED_ELSEWHERE else []
    return [(language, text) for language, text in found if not any(n in text for n in NOT_RUN)]


@pytest.mark.slow
@pytest.mark.parametrize("page", [*filter(runnable, [README, *PAGES])], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    with (
        open_arena(tmp_path / "buildoff-data") as arena,
        serving(arena) as url,
        provider(turns(FILL, FINISH)) as fake,
    ):
        arena.db.stop_syncing()
        desk = Desk(tmp_path, arena, url, fake)
        PREPARE.get(page.name, id)(desk)
        for language, text in runnable(page):
            desk.run(language, text)
