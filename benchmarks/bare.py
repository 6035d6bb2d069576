"""The floor for any write: one insert a request, with FastAPI on SQLite (WAL, FULL sync).

python benchmarks/bare.py FILE.db PORT     # serves POST /insert, which takes any JSON object
"""

import json
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI


def bare_app(path: Path) -> FastAPI:
    db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = FULL")
    db.execute("CREATE TABLE IF NOT EXISTS rows (id INTEGER PRIMARY KEY, body TEXT)")
    app, writing = FastAPI(), threading.Lock()

    @app.post("/insert")
    def insert(body: dict[str, Any]) -> dict[str, int | None]:
        with writing:
            row = db.execute("INSERT INTO rows (body) VALUES (?)", [json.dumps(body)])
            return {"id": row.lastrowid}

    return app


@contextmanager
def listening(*command: str | Path) -> Iterator[int]:
    """Runs a Python server that takes its port as the last argument, and gives that port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = [sys.executable, *map(str, command), str(port)]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as server:
        try:
            while not _answers(port):
                if server.poll() is not None:
                    raise SystemExit(f"{' '.join(arguments)} did not start.")
                time.sleep(0.05)
            yield port
        finally:
            server.terminate()


def _answers(port: int) -> bool:
    with socket.socket() as attempt:
        return attempt.connect_ex(("127.0.0.1", port)) == 0


if __name__ == "__main__":
    app = bare_app(Path(sys.argv[1]))
    uvicorn.run(app, port=int(sys.argv[2]), log_level="warning", access_log=False)
