"""A tool call's cost, in bare one-insert requests.

    python benchmarks/tool_calls.py [CALLS]

Both servers are processes of their own. Requests to the two alternate, so that a busy machine
slows both alike, and each figure is a median.
"""

import http.client
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from bare import listening

MCP_VERSION = "2025-11-25"
RENDERS = 15


class Line:
    """One kept-alive connection, with the thinnest client there is."""

    def __init__(self, port: int, **headers: str) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port)
        self.headers = {"Content-Type": "application/json", **headers}

    def post(self, path: str, body: Any, **headers: str) -> Any:
        self.connection.request("POST", path, json.dumps(body).encode(), self.headers | headers)
        response = self.connection.getresponse()
        answer = json.loads(response.read())
        assert response.status == 200, answer
        return answer


class Run:
    def __init__(self, line: Line, board: str) -> None:
        self.line, self.calls = line, 0
        self.id = line.post("/api/v1/runs", {"board": board})["id"]

    def over_http(self, tool: str, arguments: dict[str, Any]) -> None:
        self.calls += 1
        body, key = {"tool": tool, "arguments": arguments}, {"Idempotency-Key": str(self.calls)}
        answer = self.line.post(f"/api/v1/runs/{self.id}/calls", body, **key)
        assert answer["ok"], answer

    def over_mcp(self, tool: str, arguments: dict[str, Any]) -> None:
        params = {"name": tool, "arguments": {"run": self.id, **arguments}}
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        headers = {"Accept": "application/json, text/event-stream"}
        answer = self.line.post("/mcp", body, **headers, **{"MCP-Protocol-Version": MCP_VERSION})
        assert not answer["result"]["isError"], answer


def seconds(action: Callable[..., Any], *arguments: Any) -> float:
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def small_box(rng: random.Random, side: int) -> dict[str, Any]:
    corner = [rng.randrange(side - 3) for _ in range(3)]
    return {"from": corner, "to": [at + 3 for at in corner], "color": rng.choice(["red", "blue"])}


def report(what: str, pairs: list[tuple[float, float]]) -> None:
    ours, floor = (median(times) * 1000 for times in zip(*pairs, strict=True))
    print(f"{what:52} {ours:7.2f} ms   bare {floor:5.2f} ms   {ours / floor:5.1f} x")


def time_fills(what: str, call: Callable[..., None], bare: Line, side: int, count: int) -> None:
    rng = random.Random(side)
    boxes = [small_box(rng, side) for _ in range(count)]
    pairs = [(seconds(call, "fill", box), seconds(bare.post, "/insert", box)) for box in boxes]
    tenth = count // 10
    report(f"{what}: all {count:,} calls", pairs)
    report("    the first tenth", pairs[:tenth])
    report("    the last tenth", pairs[-tenth:])


def time_render(what: str, run: Run, bare: Line) -> None:
    pairs = []
    for turn in range(RENDERS):
        view = {"views": [{"yaw": 20 * turn, "pitch": 30}], "size": 512}
        floor = median(seconds(bare.post, "/insert", view) for _ in range(20))
        pairs.append((seconds(run.over_http, "render", view), floor))
    report(f"render, 512 px: {what}", pairs)


def castle(run: Run) -> None:
    """Reaches across the whole arena."""
    run.over_http("fill", {"from": [0, 0, 0], "to": [63, 2, 63], "color": "green"})
    run.over_http("fill", {"from": [8, 3, 8], "to": [55, 28, 55], "color": "gray", "hollow": True})
    run.over_http("ellipsoid", {"center": [32, 29, 32], "radius": [16, 20, 16], "color": "gold"})
    for x, z in ((8, 8), (8, 55), (55, 8), (55, 55)):
        tower = {"base": [x, 3, z], "radius": 7, "height": 44, "color": "sand"}
        run.over_http("cylinder", tower)
        roof = {"base": [x, 47, z], "height": 17, "top_radius": 0, "color": "red"}
        run.over_http("cylinder", tower | roof)


def buildoff(*arguments: str) -> Any:
    command = [sys.executable, "-m", "buildoff", *arguments, "--format", "json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def main(count: int, folder: Path) -> None:
    data = "--data", str(folder / "arena")
    buildoff("boards", "add", "large", "--track", "open", "--size", "256", *data)
    declared = "--model", "none", "--harness", "benchmark", "--track", "open"
    token = buildoff("systems", "add", "timer", *declared, *data)["token"]
    with (
        listening(Path(__file__).with_name("bare.py"), folder / "bare.db") as bare_port,
        listening("-m", "buildoff", "serve", *data, "--port") as port,
    ):
        bare, line = Line(bare_port), Line(port, Authorization=f"Bearer {token}")
        scattered, solid = Run(line, "open"), Run(line, "open")
        time_fills("HTTP, 64-cube arena", scattered.over_http, bare, 64, count)
        time_fills("HTTP, 256-cube arena", Run(line, "large").over_http, bare, 256, count)
        time_fills("MCP, 64-cube arena", Run(line, "open").over_mcp, bare, 64, count)
        castle(solid)
        time_render("a castle that spans the 64-cube", solid, bare)
        time_render(f"{count:,} boxes scattered through it", scattered, bare)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 2_000, Path(scratch))
