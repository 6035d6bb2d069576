"""A shell inside bubblewrap: no network, no environment, and nothing of ours but the workspace."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Any

from buildoff.harness.games.workspace import LIB, LIBRARIES, MAX_FILE_BYTES, Workspace

MAX_PROCESSES = 128
MAX_MEMORY_BYTES = 2 * 2**30
SCRATCH_BYTES = 256 * 2**20
OUTPUT_BYTES = 16_000
WATCH_SECONDS = 0.1
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
_ENVIRONMENT = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": "/tmp", "LANG": "C.UTF-8"}


def _sandboxed(root: Path, command: str, seconds: int) -> list[str]:
    limits = {"data": MAX_MEMORY_BYTES, "fsize": MAX_FILE_BYTES, "nproc": MAX_PROCESSES}
    limits |= {"cpu": 2 * seconds, "nofile": 1_024, "core": 0}
    return [
        shutil.which("bwrap") or "bwrap",
        *("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
        *(word for path in _SYSTEM for word in ("--ro-bind-try", path, path)),
        # Read-only, since root could otherwise change the kernel's settings through it.
        *("--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev", "--remount-ro", "/dev"),
        *("--size", str(SCRATCH_BYTES), "--tmpfs", "/tmp"),
        *("--bind", str(root), "/workspace", "--ro-bind", str(LIBRARIES), f"/workspace/{LIB}"),
        *("--remount-ro", "/", "--chdir", "/workspace"),
        "prlimit",
        *(f"--{name}={amount}" for name, amount in limits.items()),
        *("sh", "-c", command),
    ]


@cache
def has_sandbox() -> bool:
    """Tried out, because bubblewrap can be installed where the kernel will not let it work."""
    if not shutil.which("bwrap"):
        return False
    with tempfile.TemporaryDirectory() as scratch:
        return bool(run_command(Workspace(Path(scratch)), "true", 30)["exit_code"] == 0)


def run_command(workspace: Workspace, command: str, seconds: int) -> dict[str, Any]:
    words = _sandboxed(workspace.root.resolve(), command.replace("\0", ""), seconds)
    # One that starts over the limit must still be able to delete files.
    watches_size = not workspace.is_full()
    with tempfile.TemporaryFile() as output:
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        with subprocess.Popen(words, env=_ENVIRONMENT, **streams) as process:
            deadline = time.monotonic() + (seconds if watches_size else 1)
            stopped, family = None, [process.pid]
            while not stopped and not _ends(process):
                family = _family(process.pid)
                stopped = _excess(family, deadline) or (watches_size and _overflow(workspace))
            process.kill()
        _await_death(family)
        result = {"exit_code": process.returncode, "output": _both_ends(output)}
    return result | ({"stopped": stopped} if stopped else {})


def _ends(process: "subprocess.Popen[bytes]") -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(WATCH_SECONDS)
    return process.returncode is not None


def _family(pid: int) -> list[int]:
    family = [pid]
    for parent in family:
        with suppress(OSError):
            for children in Path(f"/proc/{parent}/task").glob("*/children"):
                family += map(int, children.read_text().split())
        if len(family) > 2 * MAX_PROCESSES:
            break
    return family


def _excess(family: list[int], deadline: float) -> str | None:
    """The kernel's own limits are for each process, and it lets root start any number."""
    pages = 0
    for pid in family:
        with suppress(OSError, IndexError):
            pages += int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    if len(family) > MAX_PROCESSES or pages * os.sysconf("SC_PAGE_SIZE") > MAX_MEMORY_BYTES:
        return f"It passed {MAX_PROCESSES} processes or {MAX_MEMORY_BYTES >> 20} MiB of memory."
    return "Its time ran out." if time.monotonic() > deadline else None


def _overflow(workspace: Workspace) -> str | None:
    return "The workspace is full. Delete some files." if workspace.is_full() else None


def _await_death(family: list[int]) -> None:
    """The file tools count on nothing running. The sandbox's first process is the last to go."""
    deadline = time.monotonic() + 10
    for pid in family[1:2]:
        with suppress(OSError):
            while "zombie" not in Path(f"/proc/{pid}/status").read_text():
                if time.monotonic() > deadline:
                    return
                time.sleep(0.005)


def _both_ends(output: IO[bytes]) -> str:
    size, half = output.seek(0, os.SEEK_END), OUTPUT_BYTES // 2
    output.seek(0)
    kept = output.read(half)
    if size > OUTPUT_BYTES:
        output.seek(size - half)
        kept += f"\n[{size - OUTPUT_BYTES} bytes left out]\n".encode()
    return (kept + output.read(half)).decode(errors="replace").replace("\0", "")
