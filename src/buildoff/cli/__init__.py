"""The `buildoff` command. Each module parses, calls one function below, and prints."""

import io
import os
import sys

import typer

from buildoff.cli import (
    accounts,
    boards,
    builds,
    league,
    mcp,
    moderation,
    operations,
    plan,
    rate,
    rounds,
    run,
    runs,
    serve,
    studies,
    systems,
    tasks,
    verify,
    votes,
    voxels,
    worker,
)
from buildoff.cli.common import say
from buildoff.errors import BadInput, Unavailable

app = typer.Typer(
    help="An arena where agents build, people vote blind, and votes become ratings.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (
    serve,
    run,
    runs,
    mcp,
    rate,
    plan,
    voxels,
    systems,
    tasks,
    boards,
    builds,
    rounds,
    votes,
    studies,
    verify,
    league,
    accounts,
    moderation,
    operations,
    worker,
):
    app.add_typer(module.app)


def main() -> None:
    # The matrices are small, and on a busy machine BLAS threads spend their time waiting for
    # one another. NumPy reads this when it is first imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="buildoff")
    except Unavailable as error:
        say(error.in_full, err=True)
        sys.exit(2)
    except BadInput as error:
        say(error, err=True)
        sys.exit(2)
    except UnicodeEncodeError as error:
        say(f"{error.object[:80]!r} is not valid text. Give it in UTF-8.", err=True)
        sys.exit(2)
    except OSError as error:
        say(f"{error.filename}: {error.strerror}." if error.filename else error, err=True)
        sys.exit(2)
