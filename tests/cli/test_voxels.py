import pytest
from PIL import Image
from support.commands import buildoff
from support.voxel_files import RED, TRIPOD, build_of, schem

from buildoff.voxel.formats import write_build


@pytest.fixture
def source(tmp_path):
    write_build(build_of(TRIPOD | {(2, 3, 4): RED}), tmp_path / "in.vox")
    return tmp_path / "in.vox"


def test_inspect(source):
    assert buildoff("inspect", source, "--format", "json").json == {
        "blocks": 11,
        "size": [3, 4, 5],
        "occupied_size": [3, 4, 5],
        "colors": 4,
        "connected_parts": 2,
        "floating_blocks": 1,
        "notes": [],
    }
    assert "3 x 4 x 5" in buildoff("inspect", source).out


def test_convert_says_what_was_lost(source):
    target = source.with_name("OUT.SCHEM")
    finished = buildoff("convert", source, target)
    assert "11 blocks" in finished.out
    assert "Note: Each colour became the nearest building block" in finished.err
    assert buildoff("inspect", target, "--format", "json").json["blocks"] == 11


def test_convert_draws_the_view_asked_for(source):
    target = source.with_name("out.png")
    view = "--size", 100, "--yaw", 0, "--pitch", 90
    assert buildoff("convert", source, target, *view, "--format", "json").json["blocks"] == 11
    with Image.open(target) as image:
        assert image.getbbox() == pytest.approx((22, 4, 78, 96), abs=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cut.vox", "old.glb"], "cut off"),
        (["absent.vox", "old.glb"], "No such file"),
        (["old.glb", "new.vox"], "can be read"),
        (["in.vox", "new.obj"], "Use one of .vox"),
        (["in.vox", "in.vox"], "another name"),
        (["in.vox", "absent/new.glb"], "Cannot write absent/new.glb: No such file"),
        (["in.vox", "new.png", "--size", "0"], "1 to 2048"),
    ],
)
def test_a_failed_conversion_exits_2_and_changes_no_file(source, monkeypatch, arguments, message):
    monkeypatch.chdir(source.parent)
    source.with_name("cut.vox").write_bytes(source.read_bytes()[:90])
    source.with_name("old.glb").write_text("old")
    before = {path: path.read_bytes() for path in source.parent.iterdir()}
    finished = buildoff("convert", *arguments)
    assert finished.status == 2
    assert message in finished.err
    assert {path: path.read_bytes() for path in source.parent.iterdir()} == before


def test_a_block_name_cannot_drive_the_terminal(tmp_path):
    (tmp_path / "a.schem").write_bytes(schem(2, (1, 1, 1), {"\x1bcbad": 0}, [0]))
    assert r"\x1bcbad" in buildoff("inspect", tmp_path / "a.schem").err
