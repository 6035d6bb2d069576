"""Small games, trees of them, and rounds that are filled through the real operations."""

import io
import json
import zipfile

from PIL import Image
from support.arenas import makers, voter

from buildoff.arena.dealer import deal
from buildoff.arena.votes import cast
from buildoff.game.bundle import Bundle, Manifest
from buildoff.hashing import sha256
from buildoff.rounds.boards import get_round
from buildoff.rounds.games import games_of
from buildoff.rounds.importing import import_games
from buildoff.rounds.publishing import publish


def page(script="", body="<h1>A game</h1>"):
    return f"<!doctype html><title>Game</title>{body}<script>{script}</script>"


def write_tree(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def zipped(files, links=()):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
        for name, target in dict(links).items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o120777 << 16
            archive.writestr(member, target)
    return packed.getvalue()


def png():
    picture = io.BytesIO()
    Image.new("RGB", (32, 18), "teal").save(picture, "PNG")
    return picture.getvalue()


def bundle(files, contents=None):
    """`contents` stands for the blob store."""
    contents = {} if contents is None else contents
    encoded = {path: c if isinstance(c, bytes) else c.encode() for path, c in files.items()}
    contents.update({sha256(content): content for content in encoded.values()})
    return Bundle(Manifest(files={p: sha256(c) for p, c in encoded.items()}), contents.__getitem__)


def plain_tree(models=("ant", "bee"), tasks=("maze",)):
    games = {
        f"{task}/{model}.html": page(f"// number {number} for {task}")
        for task in tasks
        for number, model in enumerate(models)
    }
    return games | {f"{task}/TASK.md": f"Make a {task} game." for task in tasks}


def harness_run(
    model, task="sky-race", cost=1.5, gates=("loads", "webgl_canvas", "renders"), **more
):
    """A run's folder, as WorldBuild Bench's harness leaves it."""
    items = [
        {"id": gate, "weight": 1, "pass": gate in gates, "detail": ""}
        for gate in ("loads", "webgl_canvas", "renders", "controls")
    ]
    result = {
        "schema": 1,
        "task": task,
        "wall_clock_s": 754.2,
        "model": {"id": model, "name": model.title(), "provider": "lab", "vision": True},
        "budgets": {"max_usd": 20, "max_wall_mins": 60},
        "agent": {
            "turns": 40,
            "tokens_in": 900,
            "tokens_out": 300,
            "cost_usd": cost,
            "error": None,
        },
        "code": {"files": 3, "lines": 1200},
        "gates": {"playability": 88, "world_coherence": 77, "items": items},
        **more,
    }
    files = {
        "result.json": json.dumps(result, indent=2),
        "transcript.jsonl": "{}\n",
        "screenshots/01.png": png(),
        "workspace/index.html": page(
            body=f'<h1>{task} {cost}</h1><script src="src/main.js"></script>'
        ),
        "workspace/src/main.js": "// the game",
        "workspace/lib/engine.js": "// the same in every run",
        "workspace/TASK.md": f"Make {task}.",
        "workspace/DESIGN.md": f"Notes by {model}",
        "workspace/notes.txt": f"Notes by {model}",
        "workspace/meta.json": json.dumps({"by": model}),
        "workspace/.env": "KEY=1",
        "workspace/skills/tips/example.js": "// a skill",
    }
    return {f"{task}-{model}-0001/{name}": content for name, content in files.items()}


def import_tree(arena, folder, files, name="jam", **options):
    return import_games(arena, name, write_tree(folder, files), **options)


def publish_round(arena, name="jam", **options):
    with arena.db.write() as tx:
        return publish(arena, tx, get_round(tx, name, locked=True), **options)


def open_round(arena, folder, files=None):
    import_tree(arena, folder / "tree", files or plain_tree())
    return publish_round(arena)


def games_in(arena, name="jam"):
    with arena.db.read() as tx:
        return games_of(tx, get_round(tx, name))


def score(arena, who, prefer=None, points=5, **categories):
    """An early vote that gives `prefer` these points, or is even if it is not on the ballot."""
    who = voter(arena, who)
    ballot = deal(arena, "jam", who).ballot
    left, right = makers(arena, ballot)
    sliders = {
        name: amount if left == prefer else 5 - amount if right == prefer else 2.5
        for name, amount in {"keep_playing": points, **categories}.items()
    }
    cast(arena, ballot.id, who, {"sliders": sliders, "early_exit": True})
    return ballot


class Clock:
    """An arena's time, which moves only when it is told to."""

    def __init__(self, arena):
        self.now = arena.clock()
        arena.clock = lambda: self.now


def play(client, clock, ballot, side, seconds):
    """Reports as the page does: at the start, and then every second."""
    for second in range(seconds + 1):
        clock.now += bool(second)
        answer = client.post(f"/api/v1/ballots/{ballot['id']}/play", json={"side": side})
    return answer.json()
