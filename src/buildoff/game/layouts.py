"""Finds the games in a tree: harness runs, `TASK/MODEL/index.html` and `TASK/MODEL.html`."""

import posixpath
from dataclasses import dataclass, field

from buildoff.game.packing import (
    game_root,
    index_of,
    link_refusal,
    pages_in,
    select_files,
    single_file,
)
from buildoff.game.submissions import Submission, read_brief
from buildoff.game.trees import File, Folder
from buildoff.game.worldbuild import is_run, read_run


@dataclass
class Findings:
    games: list[Submission] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """A sentence for each thing that looked like a game or a part of one, and was not taken."""


def find_games(root: Folder) -> Findings:
    """However many folders are wrapped around the runs or the tasks."""
    findings = Findings()
    _visit(root, {task.path for task in _task_folders(root)}, findings)
    return findings


def _visit(folder: Folder, tasks: set[str], findings: Findings) -> None:
    if folder.path in tasks:
        _read_task(folder, findings)
    elif is_run(folder):
        _read_run(folder, findings)
    else:
        strays = [file.path for file in pages_in(folder).values()]
        findings.left_out += [f"{path} is in no task's folder." for path in sorted(strays)]
        findings.left_out += [_link_note(folder.path_of(name)) for name in sorted(folder.links)]
        for name in sorted(folder.folders):
            _visit(folder.folders[name], tasks, findings)


def _link_note(path: str) -> str:
    return f"{path} is a symbolic link, and was refused."


def _read_run(folder: Folder, findings: Findings) -> None:
    if (result := folder.file("result.json")) and result.size:
        run = read_run(folder, result)
        findings.games.append(run)
        # The harness leaves links of its own in workspaces, so one does not stop the import.
        findings.left_out += map(_link_note, run.selection.refused_links)
    else:
        findings.left_out.append(
            f"{folder.path or folder.name} has no result.json, or an empty one, so its task and "
            "model are unknown. To enter its game, copy its workspace to TASK/MODEL/."
        )


def _brief_file(folder: Folder) -> File | None:
    return folder.file("TASK.md") or folder.file(f"{folder.name}.md")


def _single_files(folder: Folder) -> dict[str, File]:
    return {name: file for name, file in pages_in(folder).items() if file is not index_of(folder)}


def _plain_games(folder: Folder) -> int:
    return len(_single_files(folder)) + sum(bool(index_of(f)) for f in folder.folders.values())


def _task_folders(folder: Folder) -> list[Folder]:
    """A folder is a task if it has a brief, or more games than the folders below it have."""
    if any(is_run(inner) and inner.file("result.json") for inner in folder.folders.values()):
        own = 0
    elif folder.file("TASK.md") and not index_of(folder):
        return [] if folder.name == "workspace" else [folder]
    elif is_run(folder) and not _single_files(folder):
        return []
    else:
        own = _plain_games(folder)
    if own and _brief_file(folder):
        return [folder]
    inner = (f for f in folder.folders.values() if not index_of(f) or _brief_file(f))
    below = [task for child in inner for task in _task_folders(child)]
    return [folder] if own > sum(max(1, _plain_games(task)) for task in below) else below


def _read_task(folder: Folder, findings: Findings) -> None:
    for name in sorted(folder.links):
        raise link_refusal(folder.path_of(name))
    chosen = [(name, single_file(page)) for name, page in _single_files(folder).items()]
    models = {name: posixpath.splitext(name)[0] for name, _ in chosen}
    for name, inner in sorted(folder.folders.items()):
        if root := game_root(inner):
            chosen.append((name, select_files(*root)))
        elif inner.links:
            raise link_refusal(inner.path_of(min(inner.links)))
        else:
            findings.left_out.append(f"{inner.path} has no index.html.")
    brief = read_brief(_brief_file(folder))
    for name, selection in sorted(chosen, key=lambda pair: pair[0]):
        if selection.refused_links:
            raise link_refusal(selection.refused_links[0])
        model, source = models.get(name, name), f"{folder.name}/{name}"
        findings.games.append(Submission(folder.name, model, source, brief, selection))
