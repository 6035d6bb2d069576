"""What `buildoff studies` prints for people."""

from collections.abc import Mapping
from pathlib import Path

from buildoff.cli.common import print_table, say
from buildoff.rating.report.words import counted, signed, signed_span
from buildoff.release import layout, wording
from buildoff.release.remarks import remark_sentences
from buildoff.release.writing import Written
from buildoff.studies.feasibility import Outlook
from buildoff.studies.records import Study
from buildoff.studies.status import Status

_MET = {True: "met", False: "open", None: "sealed"}


def frozen_text(study: Study, outlook: Outlook, dry_run: bool) -> str:
    protocol, gap = study.protocol, outlook.detectable_gap
    held_out = sum(task.held_out for task in protocol.tasks)
    each = counted(outlook.votes_per_voter, "vote")
    lines = [
        f"{study.name}, version {study.version}: {len(protocol.pool)} systems, "
        f"{len(protocol.tasks)} tasks ({held_out} held out), {outlook.runs:,} runs.",
        wording.stopping_rule(protocol),
        f"Each of {outlook.voters:,} voters needs to cast {each}.",
        f"With the usual noise it has an {outlook.power:.0%} chance to confirm a gap of {gap:.0f} "
        f"rating points, which is being preferred {wording.preferred(gap)} of the time. Endless "
        f"votes would reach {outlook.gap_with_endless_votes:.0f}; past that it takes more tasks, "
        "runs or voters.",
    ]
    if protocol.changed:
        lines.append(f"It differs from the version before in: {', '.join(protocol.changed)}.")
    if dry_run:
        return "\n".join([*lines, "Nothing was frozen."])
    frozen = f"Frozen at {wording.moment(study.frozen.frozen_at)}. Publish this hash now:"
    return "\n".join([*lines, frozen, study.sha256])


def released_text(written: Written, folder: Path, earlier_digest: str | None) -> str:
    findings = written.findings
    lines = [wording.verdict(findings, len(findings.completion))]
    lines += [
        f"{one.factor}: {one.level} against {one.against} is worth {signed(one.points)} rating "
        f"points ({signed_span(one.low, one.high)})."
        for one in (findings.effects if findings.conclusive else ())
    ]
    lines += remark_sentences(written.remarks)
    if earlier_digest not in (None, written.digest):
        lines.append(f"It differs from the earlier release, whose digest was {earlier_digest}.")
    wrote = f"Wrote {folder / layout.INDEX} and its records."
    publish = "Publish this digest somewhere else than the folder:"
    return "\n".join([*lines, f"{wrote} {publish}", written.digest])


def print_status(status: Status) -> None:
    say(f"{status.study}, version {status.version}: {status.phase}.")
    say(f"{status.stopping['rule']} Looks taken: {status.stopping['looks_taken']}.\n")
    for title, counts in (
        ("Runs", status.runs),
        ("Voters", status.voters),
        ("Votes", status.votes),
    ):
        say(f"{title}: {_listed(counts) or 'none yet'}.")
    for sentence in remark_sentences(status.remarks):
        say(sentence)
    say("")
    print_table(
        ["gate", "state", "measure", ">now", ">limit"],
        (
            [
                gate["gate"],
                _MET[gate["met"]],
                gate["measure"],
                None if gate["met"] is None else wording.figure(gate["id"], gate["value"]),
                f"{gate['bound']} {wording.figure(gate['id'], gate['limit'])}",
            ]
            for gate in status.gates
        ),
    )
    remedies: dict[str, dict[str, None]] = {}
    for gate in status.gates:
        if gate["remedy"]:
            remedies.setdefault(gate["remedy"], {})[gate["gate"]] = None
    say("".join(f"\n{', '.join(gates).capitalize()}: {text}" for text, gates in remedies.items()))
    say(f"\n{status.next_step}" if remedies else status.next_step)


def _listed(counts: Mapping[str, int]) -> str:
    return "; ".join(f"{n:,} {what.replace('_', ' ')}" for what, n in counts.items() if n)
