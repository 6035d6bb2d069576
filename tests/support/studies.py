"""A small study, driven through the real operations."""

import json
import random
from datetime import UTC, datetime, timedelta

from support.arenas import Builder, declare, makers, voter
from support.commands import buildoff

from buildoff.arena.dealer import deal
from buildoff.arena.votes import cast
from buildoff.assembly import STUDY_KINDS
from buildoff.errors import BadInput
from buildoff.studies.file import StudyFile
from buildoff.studies.freezing import freeze
from buildoff.studies.participants import Joining, invite, join
from buildoff.studies.records import get_study
from buildoff.validation import validate

NAMES = ("alpha", "beta", "gamma")
SECRETS = ("zeppelin", "xylophone")
SKILL = {"alpha": 3, "beta": 0, "gamma": -3}
TODAY = datetime.now(UTC).date()


def document(**changes):
    """A change to a table updates it, and None removes a key."""
    tasks = [
        {"id": "hut", "family": "homes", "prompt": "A hut."},
        {"id": "well", "family": "water", "prompt": "A well."},
        *({"id": s, "family": f"{s}s", "prompt": f"A {s}.", "held_out": True} for s in SECRETS),
    ]
    written = {
        "name": "trial",
        "title": "A trial",
        "track": "structured",
        "systems": [f"{name}@1" for name in NAMES],
        "runs": 2,
        "tasks": tasks,
        "contract": {"size": 16},
        "voters": {"population": "Tests", "join": "link", "expected": 8, "cap": 24, "checks": 0},
        "rendering": {"view": "orbit", "instructions": "Choose."},
        "window": {"opens": str(TODAY - timedelta(1)), "closes": str(TODAY + timedelta(9))},
        "intervals": {"method": "crossed", "scope": "tasks"},
        "stopping": {"rule": "size", "votes": 144},
        "gates": {
            "side_imbalance": 0.1,
            "side_advantage": 300,
            "comparisons": 4,
            "tasks": 2,
            "families": 2,
            "task_share": 0.6,
            "runs": 1,
            "replicated_share": 0.5,
            "voters": 2,
            "voter_share": 1,
        },
    }
    for key, value in changes.items():
        merged = {**written.get(key, {}), **value} if isinstance(value, dict) else value
        written[key] = _without_none(merged)
    return _without_none(written)


def _without_none(value):
    return {k: v for k, v in value.items() if v is not None} if isinstance(value, dict) else value


def as_toml(value, top=True):
    if isinstance(value, dict):
        pairs = [f"{json.dumps(key)} = {as_toml(item, False)}" for key, item in value.items()]
        return "\n".join(pairs) if top else f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(as_toml(item, False) for item in value)}]"
    return json.dumps(value)


def command(arena, *arguments):
    return buildoff(*arguments, "--data", arena.settings.data, "--format", "json")


class Trial:
    def __init__(self, arena, **changes):
        self.arena, self.rng, self.people = arena, random.Random(1), {}
        track = changes.get("track", "structured")
        self.systems = {name: declare(arena, name, track) for name in NAMES}
        self.study = self.freeze(**changes)
        self.name = self.study.name

    def freeze(self, **changes):
        file = validate(StudyFile, document(**changes), "the study")
        contract = STUDY_KINDS[file.contract.kind].contract_for(file)
        with self.arena.db.write() as tx:
            return freeze(self.arena, tx, file, contract)

    def start(self, system="alpha", **request):
        return Builder(self.arena, self.systems[system], board=self.name, **request)

    def build(self, systems=NAMES, each=None):
        protocol = self.study.protocol
        for name in systems:
            for _ in range(each or len(protocol.tasks) * protocol.runs):
                run = self.start(name)
                run.call("fill", {"from": [0, 0, 0], "to": [99, 0, 0], "color": "red"})
                run.fill(self.rng.randrange(2, 9))
                run.call("finish")
        return self

    def token(self, label):
        with self.arena.db.write() as tx:
            return invite(tx, get_study(tx, self.name)[1], [str(label)], 0)[0].token

    def join(self, label, browser=None, **answers):
        who = self.people[label] = voter(self.arena, browser or label)
        join(self.arena, self.name, who, Joining(token=self.token(label), answers=answers))
        return who

    def vote(self, label, count=1, skill=SKILL, choice=None):
        """Joins if need be. Gives the ballots, which are fewer if the study wants no more."""
        who, dealt = self.people.get(label) or self.join(label), []
        for _ in range(count):
            try:
                dealt.append(deal(self.arena, self.name, who))
            except BadInput as refusal:
                if refusal.code != "study_complete":
                    raise
                break
            answer = choice or instructed(dealt[-1].prompt) or self._preference(dealt[-1], skill)
            cast(self.arena, dealt[-1].ballot.id, who, {"choice": answer})
        return dealt

    def _preference(self, dealt, skill):
        left, right = makers(self.arena, dealt.ballot)
        if self.rng.random() < 0.1:
            return "tie"
        return "left" if skill[left] - skill[right] > self.rng.gauss(0, 1.7) else "right"

    def collect(self, voters=6, **options):
        for label in range(voters):
            self.vote(label, 24, **options)
        return self

    def status(self):
        from buildoff.studies.status import study_status

        return study_status(self.arena, self.name)

    def release(self, folder):
        from buildoff.studies.releasing import release

        return release(self.arena, self.name, folder)


def instructed(prompt):
    """The choice that an attention check asks for."""
    asked = {"choose A.": "left", "choose B.": "right", "choose a tie.": "tie"}
    return next((choice for words, choice in asked.items() if prompt.endswith(words)), None)


def slider_asked_for(prompt, otherwise):
    asked = {"toward A.": 5, "toward B.": 0, "middle.": 2.5}
    return next((points for words, points in asked.items() if prompt.endswith(words)), otherwise)


def refusal(action, *arguments, **options):
    try:
        action(*arguments, **options)
    except BadInput as error:
        return error
    raise AssertionError("It was not refused.")
