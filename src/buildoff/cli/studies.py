"""`buildoff studies`."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from buildoff.cli.common import (
    DEFAULT_DATA,
    DataOption,
    Format,
    FormatOption,
    print_json,
    report,
    report_rows,
    transaction,
)
from buildoff.errors import BadInput, needs_extra

app = typer.Typer(name="studies", help="Freeze a protocol, collect for it, and release it.")
File = Annotated[Path, typer.Argument(help="A study, in TOML.")]


@app.command()
def new(
    file: File,
    track: Annotated[str, typer.Option(help="structured or open.")] = "structured",
    games: Annotated[bool, typer.Option("--games", help="Of games, on the open track.")] = False,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Write a commented study file, with the systems that the track has so far."""
    from buildoff.arena.systems import list_systems
    from buildoff.arena.tasks import find_tasks
    from buildoff.arena.terms import controlled_track
    from buildoff.studies.records import moment
    from buildoff.studies.starters import starter
    from buildoff.validation import slugify

    chosen = "open" if games else controlled_track(track)
    with transaction(data) as (arena, tx):
        latest = {one.name: one.label for one in list_systems(tx) if one.track == chosen}
        used = {task.prompt for task in find_tasks(tx)}
    systems, today = list(latest.values()), moment(arena.clock()).date()
    name = slugify(file.stem)
    text = starter(name, "game" if games else "voxel", chosen, systems, today, used)
    with file.open("x", encoding="utf-8") as fresh:
        fresh.write(text)
    wrote = f"Wrote {file}, with the systems: {', '.join(systems) or 'none yet'}."
    then = f"Edit it, then try `buildoff studies freeze {shlex.quote(str(file))} --dry-run`."
    report(output, {"file": file, "systems": systems}, f"{wrote}\n{then}")


@app.command()
def freeze(
    file: File,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check it, and keep nothing.")] = False,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Check a study, say what it could detect, and hash it with a salt."""
    from buildoff.assembly import STUDY_KINDS
    from buildoff.cli.studies_text import frozen_text
    from buildoff.harness.studies import systems_of
    from buildoff.studies.feasibility import outlook
    from buildoff.studies.file import read_study
    from buildoff.studies.freezing import freeze

    written = read_study(file)
    contract = STUDY_KINDS[written.contract.kind].contract_for(written)
    built_in = systems_of(written, contract)
    with transaction(data) as (arena, tx):
        study = freeze(arena, tx, written, contract, built_in)
        expected = outlook(study.protocol)
        if dry_run:
            tx.rollback()
    result = {
        "study": study.name,
        "version": study.version,
        "protocol_sha256": None if dry_run else study.sha256,
        "frozen_at": None if dry_run else study.frozen.frozen_at.isoformat(),
        "systems": study.protocol.systems,
        "tasks": [task.id for task in study.protocol.tasks],
        "changed": study.protocol.changed,
        **asdict(expected),
    }
    report(output, result, frozen_text(study, expected, dry_run))


@app.command("list")
def list_(data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT) -> None:
    """List the studies."""
    from buildoff.arena.boards import get_board
    from buildoff.studies.records import latest_studies

    with transaction(data) as (arena, tx):
        rows = [
            {
                "study": study.name,
                "version": study.version,
                "phase": study.phase(get_board(tx, study.board_id), arena.clock()),
                "protocol_sha256": study.sha256,
            }
            for study in latest_studies(tx)
        ]
    report_rows(output, "studies", rows, "No studies. Start one with `buildoff studies new FILE`.")


@app.command()
def run(
    file: File,
    parallel: Annotated[int, typer.Option(help="Runs at a time.", min=1, max=64)] = 4,
    max_cost: Annotated[float | None, typer.Option(help="Dollars, for all runs.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the runs' cost.")] = False,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Fill a frozen study's slots with the built-in harness. It goes on where it stopped."""
    with needs_extra("providers", "buildoff studies run"):
        from buildoff.cli.run_display import follow, print_estimates
    from buildoff.assembly import open_arena
    from buildoff.harness.caps import Caps
    from buildoff.harness.studies import study_slots
    from buildoff.studies.file import read_study
    from buildoff.validation import validate

    written, caps = read_study(file), validate(Caps, {"max_cost": max_cost}, "studies run")
    with open_arena(data) as arena:
        stage, slots = study_slots(arena, written)
        if dry_run:
            print_estimates(stage, slots, output)
        else:
            follow(stage, slots, caps, parallel, output)


@app.command("open")
def open_(
    name: str,
    force: Annotated[bool, typer.Option("--force", help="Even if a gate is then lost.")] = False,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Open voting before every slot is used. The empty ones count as failed runs."""
    from buildoff.studies.opening import open_voting

    with transaction(data) as (arena, tx):
        given_up = open_voting(arena, tx, name, force=force)
    text = f"{name} takes no more runs. Slots given up: {given_up}."
    report(output, {"study": name, "slots_given_up": given_up}, text)


@app.command()
def invite(
    name: str,
    people: Annotated[list[str] | None, typer.Argument(help="A label for each link.")] = None,
    count: Annotated[int, typer.Option(help="Links labelled by number.", min=0, max=10_000)] = 0,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Print personal links, or the one link for a crowd platform."""
    from buildoff.arena.watching import USUAL_ORIGIN
    from buildoff.studies.participants import invite, join_path, require_collecting
    from buildoff.studies.records import get_study

    with transaction(data) as (arena, tx):
        study, board = get_study(tx, name, locked=True)
        require_collecting(arena, study, board)
        if (study.protocol.voters.join == "crowd") == bool(people or count):
            raise BadInput(
                "A crowd has one link for all, so give no labels."
                if people or count
                else "Give a label for each voter, or --count N."
            )
        tokens = {one.label: one.token for one in invite(tx, board, people or [], count)}
    origin = arena.settings.public_url or USUAL_ORIGIN
    paths = tokens or {"crowd": study.crowd_key}
    rows = [{"voter": who, "link": origin + join_path(board, end)} for who, end in paths.items()]
    report_rows(output, "links", rows, "")


@app.command()
def voters(name: str, data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT) -> None:
    """List the voters, with their progress and the completion code that each one gets."""
    from buildoff.studies.participants import find_participants
    from buildoff.studies.records import get_study

    with transaction(data) as (_, tx):
        study, board = get_study(tx, name)
        rules, people = study.protocol.voters, find_participants(tx, board.id)
    rows = [
        {
            "voter": one.label,
            "joined": one.joined_at is not None,
            "ballots": one.answered,
            "checks_passed": one.checks_answered - one.checks_failed,
            "checks_failed": one.checks_failed,
            "excluded": one.why_excluded(rules),
            "code": one.completion_code(rules),
        }
        for one in people
    ]
    report_rows(output, "voters", rows, f"Nobody yet. See `buildoff studies invite {name}`.")


@app.command()
def exclude(
    name: str,
    voter: Annotated[str, typer.Argument(help="Their label, or their participant id.")],
    reason: Annotated[str, typer.Option(help="The release publishes it, so name nobody.")],
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Leave a voter's votes out of every later look. It cannot be undone."""
    from buildoff.assembly import open_arena
    from buildoff.studies.collecting import settle
    from buildoff.studies.participants import exclude

    with open_arena(data) as arena:
        settle(arena, name)
        with arena.db.write() as tx:
            votes = exclude(arena, tx, name, voter, reason).counted
    report(output, {"voter": voter, "votes": votes}, f"Excluded {voter}. Votes left out: {votes}.")


@app.command()
def status(name: str, data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT) -> None:
    """Show each gate, the progress toward it and the cheapest way to close it. No ratings."""
    from buildoff.assembly import open_arena
    from buildoff.cli.studies_text import print_status
    from buildoff.studies.status import study_status

    with open_arena(data) as arena:
        found = study_status(arena, name)
    if output is Format.JSON:
        print_json(asdict(found))
    else:
        print_status(found)


@app.command()
def release(
    name: str,
    folder: Annotated[Path, typer.Option("--output", "-o", help="A new or an empty folder.")],
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Write a stopped study's release, and publish its briefs, names and artifacts."""
    from buildoff.assembly import open_arena
    from buildoff.cli.studies_text import released_text
    from buildoff.studies.records import get_study
    from buildoff.studies.releasing import release

    with open_arena(data) as arena:
        with arena.db.read() as tx:
            earlier = get_study(tx, name)[0].digest
        written = release(arena, name, folder)
    findings = written.findings
    result = {
        "study": name,
        "folder": folder,
        "digest": written.digest,
        "conclusive": findings.conclusive,
        "unmet_gates": findings.unmet_gates,
        "claims": [asdict(claim) for claim in findings.claims],
        "effects": [asdict(effect) for effect in findings.effects],
        "remarks": written.remarks,
    }
    report(output, result, released_text(written, folder, earlier))
