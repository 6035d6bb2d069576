"""What an action is about, written as `brief:12`, `artifact:40`, `account:3` or `voter:HASH`."""

import re
from dataclasses import dataclass

from sqlalchemy import Connection, Table, select

from buildoff.arena.accounts.people import find_accounts, get_account, is_named
from buildoff.arena.accounts.voting import account_voter
from buildoff.arena.core import Arena
from buildoff.arena.entries import get_artifact
from buildoff.arena.tasks import get_task
from buildoff.errors import BadInput, not_found
from buildoff.store.tables import artifacts, reports, tasks, votes

_TABLES: dict[str, Table] = {"brief": tasks, "artifact": artifacts}


@dataclass(frozen=True)
class Subject:
    kind: str
    key: str

    @classmethod
    def parse(cls, text: str) -> "Subject":
        kind, _, key = text.partition(":")
        return cls(kind, key)

    @classmethod
    def of_content(cls, task_id: int, artifact_id: int | None) -> "Subject":
        return cls("artifact", str(artifact_id)) if artifact_id else cls("brief", str(task_id))

    @property
    def id(self) -> int:
        return int(self.key)

    def __str__(self) -> str:
        return f"{self.kind}:{self.key}"


def find_content(tx: Connection, text: str) -> Subject:
    """A subject as the reports and the log write it, or a brief, build or game by id or link."""
    path = re.split(r"[?#]", text.strip().replace("#lot-", "/lot-"))[0]
    text = path.rstrip("/").rpartition("/")[2]
    spelled = re.fullmatch(r"(brief|artifact|report):([0-9]{1,9})", text)
    if spelled and spelled[1] == "report":
        return reported_in(tx, int(spelled[2]))
    if spelled:
        keys = {spelled[1]: _TABLES[spelled[1]].c.id == int(spelled[2])}
    else:
        keys = {"brief": tasks.c.name == text, "artifact": artifacts.c.public_id == text}
    found = [
        Subject(kind, str(id_))
        for kind, key in keys.items()
        for id_ in tx.scalars(select(_TABLES[kind].c.id).where(key))
    ]
    if not found:
        raise not_found(
            f'There is no brief, build or game "{text}". Give the id in its link, '
            "or a report's subject, such as report:12."
        )
    if len(found) > 1:
        raise BadInput(f'"{text}" could be {" or ".join(map(str, found))}. Give one of those.')
    return found[0]


def reported_in(tx: Connection, report_id: int) -> Subject:
    about = select(reports.c.task_id, reports.c.artifact_id).where(reports.c.id == report_id)
    if row := tx.execute(about).first():
        return Subject.of_content(*row)
    raise not_found(f"There is no report {report_id}.")


def find_account(tx: Connection, name: str) -> Subject:
    return Subject("account", str(get_account(tx, name).id))


def find_voter(arena: Arena, tx: Connection, text: str) -> Subject:
    """A voter's hash, as the flags and the exports give it, or an account's name."""
    voter = text.strip().removeprefix("voter:")
    if tx.scalar(select(votes.c.id).where(votes.c.voter == voter).limit(1)):
        return Subject("voter", voter)
    if found := find_accounts(tx, is_named(text)):
        return Subject("voter", account_voter(arena, found[0].id).hash)
    raise not_found(f'"{text}" is neither the hash of somebody who has voted nor an account.')


def describe(tx: Connection, subject: Subject) -> str:
    """For moderators. It names no maker, since they vote too."""
    if subject.kind == "brief":
        return f"the brief of {get_task(tx, subject.id).label}"
    if subject.kind == "artifact":
        artifact = get_artifact(tx, subject.id)
        noun = "build" if artifact.kind == "voxel" else "game"
        return f"a {noun} for {get_task(tx, artifact.task_id).label}"
    if subject.kind == "account":
        return f"the account {get_account(tx, subject.id).name}"
    return f"the voter {subject.key}"
