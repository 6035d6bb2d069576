"""Changes to a release, each with the manifest's hashes made anew unless a test says otherwise."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from support.commands import buildoff
from support.studies import Trial

from buildoff.assembly import open_arena
from buildoff.hashing import canonical_json
from buildoff.release.chains import write_chain
from buildoff.release.folder import MAX_FILE_BYTES
from buildoff.release.verifying import verify
from buildoff.voxel import wire
from buildoff.voxel.build import crop


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("verify")
    tasks = [{"id": id_, "family": id_, "prompt": f"A <b>{id_}</b>."} for id_ in ("hut", "well")]
    small = {"tasks": tasks, "runs": 1, "voters": {"cap": 6}, "stopping": {"votes": 48}}
    with open_arena(folder / "arena") as arena:
        arena.rng.seed(0)
        arena.db.stop_syncing()
        trial = Trial(arena, **small).build()
        trial.collect(8, skill={"alpha": 1, "beta": 0, "gamma": -1}).release(folder / "release")
    return folder / "release"


@pytest.fixture
def release(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def differences(release):
    files = {str(p.relative_to(release)): digest(p) for p in release.rglob("*") if p.is_file()}
    del files["manifest.json"]
    (release / "manifest.json").write_text(json.dumps({"format": 1, "files": files}))
    verdict = verify(release)
    assert verdict.verified == (not verdict.differences)
    return "\n".join(f"{one.file}: {one.what}" for one in verdict.differences)


def records(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def edit(path, place, **changes):
    found = records(path)
    found[place] |= changes
    path.write_bytes(b"".join(canonical_json(record) + b"\n" for record in found))
    return found[place]


def chain_anew(release, name):
    """As a forger would, who knows how the logs are chained. Gives the new seal."""
    linked = records(release / name)
    bare = [{k: v for k, v in one.items() if k not in ("sha256", "previous")} for one in linked]
    content, seal = write_chain(digest(release / "protocol.json"), name, bare)
    (release / name).write_bytes(content)
    return seal.model_dump()


def first_run(release):
    return records(release / "runs.jsonl")[0]["id"]


def flipped(vote):
    return {"choice": "right", "share": 0.0} if vote["share"] else {"choice": "left", "share": 1.0}


def test_a_release_verifies_with_no_arena_or_database_loaded(original):
    code = "import sys; from buildoff.cli import main\ntry: main()\nfinally: print(*sys.modules)"
    hashes = ["--digest", digest(original / "manifest.json")]
    hashes += ["--protocol", digest(original / "protocol.json").upper()]
    done = subprocess.run(
        [sys.executable, "-c", code, "verify", original, *hashes], capture_output=True
    )
    assert done.returncode == 0
    assert done.stdout.startswith(b"Verified trial: 6 runs, 48 votes, 3 ratings")
    assert not re.search(rb"sqlalchemy|buildoff\.(arena|store)", done.stdout)


@pytest.mark.parametrize("option", ["--digest", "--protocol"])
def test_a_published_hash_that_differs_fails(original, option):
    finished = buildoff("verify", original, option, "0" * 64)
    assert (finished.status, "not the published one" in finished.out) == (1, True)


def test_a_new_manifest_alone_changes_nothing_but_the_digest(release, original):
    assert differences(release) == ""
    assert not verify(release, digest=digest(original / "manifest.json")).verified


def test_a_changed_vote_is_named_with_the_ratings_that_it_moves(release):
    vote = edit(release / "votes.jsonl", 16, **flipped(records(release / "votes.jsonl")[16]))
    found = differences(release)
    assert re.findall(r"vote \d+ \(ballot \w+\)", found) == [f"vote 17 (ballot {vote['ballot']})"]
    assert re.search(r"results.json: analysis.ratings\[\w+@1\].rating is ", found)


@pytest.mark.parametrize("place", [0, 47])
@pytest.mark.parametrize("change", [{"dealt_at": "2020-01-01T00:00:00Z"}, {"network": 99}])
def test_a_change_to_a_vote_that_moves_no_rating_is_named(release, place, change):
    ballot = edit(release / "votes.jsonl", place, **change)["ballot"]
    expected = f"vote {place + 1} (ballot {ballot}) was changed: it does not match its own hash"
    assert differences(release) == f"votes.jsonl: {expected}"


def test_a_vote_is_named_even_if_its_log_is_chained_and_sealed_anew(release):
    vote = edit(release / "votes.jsonl", 5, **flipped(records(release / "votes.jsonl")[5]))
    facts = json.loads((release / "collection.json").read_text())
    facts["logs"]["votes.jsonl"] = chain_anew(release, "votes.jsonl")
    assert "its last hash is not the sealed one" in differences(release)
    (release / "collection.json").write_text(json.dumps(facts))
    assert re.search(f"votes.csv: line 7 .*{vote['ballot']}", differences(release))


def test_a_vote_that_is_taken_out_is_missed(release):
    lines = (release / "votes.jsonl").read_bytes().splitlines(keepends=True)
    (release / "votes.jsonl").write_bytes(b"".join(lines[:9] + lines[10:]))
    found = differences(release)
    assert re.search(r"vote 9 .* records were moved: vote 10 ", found)
    assert "47 records, and 48 were sealed" in found
    assert "do not meet the stopping rule" in found


def test_a_share_that_is_not_its_slider_s_is_named(release):
    edit(
        release / "votes.jsonl",
        0,
        choice="left",
        share=0.8,
        detail={"sliders": {"keep_playing": 4}},
    )
    edit(
        release / "votes.jsonl",
        1,
        choice="left",
        share=1.0,
        detail={"sliders": {"keep_playing": 4}},
    )
    assert re.findall(r"vote (\d+) .* not its choice's", differences(release)) == ["2"]


def test_a_simulated_vote_is_named(release):
    edit(release / "votes.jsonl", 2, simulated=True)
    assert re.search(r"vote 3 \S+ \S+ is simulated", differences(release))


@pytest.mark.parametrize("place", [0, 1], ids=["rejected", "accepted"])
def test_a_changed_call_is_named(release, place):
    run = first_run(release)
    arguments = {"from": [0, 0, 0], "to": [0, 0, 1], "color": "red"}
    assert edit(release / f"calls/{run}.jsonl", place, arguments=arguments)["ok"] == bool(place)
    assert f"call {place + 1} (fill) of the run {run} was changed" in differences(release)


def test_the_replay_catches_a_call_whose_log_was_chained_anew(release):
    run = first_run(release)
    call = records(release / f"calls/{run}.jsonl")[1]
    edit(release / f"calls/{run}.jsonl", 1, arguments={**call["arguments"], "color": "blue"})
    edit(release / "runs.jsonl", 0, calls=chain_anew(release, f"calls/{run}.jsonl"))
    chain_anew(release, "runs.jsonl")
    found = differences(release)
    assert f"call 2 (fill) of the run {run} has operations that its arguments do not give" in found
    assert f"the run {run}: state_sha256 is" in found
    assert f"pictures/{run}.png: it does not show" in found


def test_a_changed_block_is_named_by_its_place(release):
    file = release / f"artifacts/{first_run(release)}.bovx"
    build = wire.decode(file.read_bytes())
    cells = build.cells.copy()
    cells[1, 0, 1] = 0
    file.write_bytes(wire.encode(crop(cells, build.colors, build.origin)))
    assert f"{file.name}: the block at [1, 0, 1] is empty, and the replayed" in differences(release)


@pytest.mark.parametrize(
    ("file", "named"),
    [
        ("results.json", r"results.json: analysis.ratings\[alpha@1\].rating is 1"),
        ("ratings.csv", r"ratings.csv: line 2 does not follow from the records: alpha@1"),
        ("index.html", r"index.html: line \d+ has"),
    ],
)
def test_a_changed_rating_is_named_wherever_it_stands(release, file, named):
    best = json.loads((release / "results.json").read_text())["findings"]["analysis"]["ratings"][0]
    old, new = best["rating"], best["rating"] + 1
    if file == "results.json":
        old, new = f'"rating": {old}', f'"rating": {new}'
    if file == "index.html":
        old, new = f">{round(old)}<", f">{round(new)}<"
    text = (release / file).read_text()
    (release / file).write_text(text.replace(str(old), str(new), 1))
    assert re.search(named, differences(release))


def test_another_machine_s_rounding_is_within_the_tolerance(release):
    results = json.loads((release / "results.json").read_text())
    for pair in results["findings"]["analysis"]["differences"]:
        pair["difference"] += 2e-6
    (release / "results.json").write_text(json.dumps(results))
    assert differences(release) == ""


def test_a_loosened_gate_is_noticed(release):
    text = (release / "protocol.json").read_text()
    (release / "protocol.json").write_text(text.replace('"comparisons": 4', '"comparisons": 3'))
    assert "protocol.json: it is not the protocol" in differences(release)


FILES = [
    *("protocol.json", "collection.json", "results.json", "votes.jsonl", "voters.jsonl"),
    *("runs.jsonl", "votes.csv", "index.html", "calls/*", "artifacts/*", "pictures/*"),
]


@pytest.mark.parametrize("pattern", FILES)
def test_a_file_that_is_missing_or_corrupt_is_named(release, pattern):
    file = next(release.glob(pattern))
    whole, name = file.read_bytes(), file.relative_to(release)
    for content in (whole[: len(whole) // 2], b"\xff\x00", b"[" * 5000, b'{"a":1e999}\n[]\n{}'):
        file.write_bytes(content)
        assert f"{name}: " in differences(release)
    file.unlink()
    assert f"{name}: it is missing" in differences(release)


def test_extra_special_and_oversized_files_and_paths_that_leave_are_named(release, tmp_path):
    (release / "calls" / "more.html").write_text("Listed, but no part of it.")
    assert differences(release) == "calls/more.html: it is no part of the release"
    manifest = json.loads((release / "manifest.json").read_text())
    manifest["files"] |= dict.fromkeys(["../outside", str(tmp_path / "outside")], "0" * 64)
    (release / "manifest.json").write_text(json.dumps(manifest))
    (release / "votes.csv").rename(tmp_path / "outside")
    (release / "votes.csv").symlink_to(tmp_path / "outside")
    os.mkfifo(release / "pipe")
    os.truncate(release / "ratings.csv", MAX_FILE_BYTES + 1)
    finished = buildoff("verify", release)
    assert (finished.status, finished.out.count("leaves the folder")) == (1, 2)
    for named in ("votes.csv: it is a link", "pipe: it is a link", "ratings.csv: it is past the"):
        assert named in finished.out


def test_a_changed_file_or_a_broken_manifest_is_named_without_new_hashes(release, tmp_path):
    (release / "results.json").write_text((release / "results.json").read_text() + " ")
    assert (
        "results.json: its hash is not the one in the manifest" in buildoff("verify", release).out
    )
    (release / "manifest.json").write_text("[")
    assert "manifest.json: it is not valid" in buildoff("verify", release).out
    (tmp_path / "empty").mkdir()
    assert buildoff("verify", tmp_path / "empty").status == 1
    assert buildoff("verify", tmp_path / "nowhere").status == 2


def test_the_page_keeps_text_as_text_and_links_only_to_its_own_files(original):
    page = (original / "index.html").read_text()
    assert "A &lt;b&gt;hut&lt;/b&gt;." in page
    targets = set(re.findall(r'(?:href|src)="([^"#]+)"', page)) - {"data:,"}
    assert len(targets) > 20
    assert [target for target in targets if not (original / target).is_file()] == []
