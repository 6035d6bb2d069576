import contextlib
import io
import json
from dataclasses import dataclass
from unittest import mock

from buildoff.cli import main


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


def buildoff(*arguments):
    """Runs the command in this process, through its real entry point."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    argv = mock.patch("sys.argv", ["buildoff", *map(str, arguments)])
    with argv, contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main()
        except SystemExit as stop:
            status = stop.code or 0
    return Finished(status, out.getvalue(), err.getvalue())
