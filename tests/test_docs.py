import re
import shlex

import pytest
import typer
from support.manual import PAGES, README, ROOT, examples

from buildoff.cli import app
from buildoff.settings import Settings


def command_names(command, path=()):
    children = getattr(command, "commands", None)
    if children is None:
        return [" ".join(path)]
    return [n for name, child in children.items() for n in command_names(child, (*path, name))]


def test_every_setting_is_documented():
    page = (ROOT / "docs" / "settings.md").read_text()
    assert [name for name in Settings.model_fields if f"BUILDOFF_{name.upper()}" not in page] == []


def test_every_command_is_documented():
    manual = " ".join(" ".join(page.read_text().split()) for page in [README, *PAGES])
    names = command_names(typer.main.get_command(app))
    assert "systems add" in names
    spellings = {name: (f"buildoff {name}", f"`{name}") for name in names}
    assert [name for name in names if not any(one in manual for one in spellings[name])] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES if f"docs/{page.name}" not in README.read_text()] == []


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def unknown_options(words):
    command = typer.main.get_command(app)
    while hasattr(command, "commands"):
        command = command.commands[words.pop(0)]
    known = {name for one in command.params for name in (*one.opts, *one.secondary_opts)}
    return [word for word in words if word.startswith("-") and word not in known]


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_examples_use_real_commands_and_options(page):
    """Also those that test_doc_examples.py cannot run."""
    script = "".join(text for _, text in examples(page, "sh")).replace("\\\n", "")
    for line in re.findall(r"(?:^| )buildoff (\w.*)", script, re.MULTILINE):
        assert unknown_options(shlex.split(line, comments=True)) == [], line
