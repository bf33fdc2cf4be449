"""`rakelight-cli`: everything that needs no display."""

import os
import sys
import traceback
from collections.abc import Sequence
from importlib.metadata import version
from io import TextIOWrapper
from typing import Annotated

import typer

from rakelight.core.cli.batch import batch
from rakelight.core.cli.detect import detect, reopen, sample
from rakelight.core.cli.evaluate import compare, evaluate
from rakelight.core.cli.terminal import EXIT_CODES, complain
from rakelight.core.cli.testing import press_defects
from rakelight.core.cli.tune import tune
from rakelight.core.errors import RakelightError
from rakelight.core.io import AmbiguousColumns

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (detect, sample, reopen, batch, tune, compare, evaluate):
    app.command()(command)
app.command("test")(press_defects)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"Rakelight {version('rakelight')}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Find surface defects in one 3D scan, with no training data and no CAD model."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command and exit. No failure exits with Python's usual 1, which means that a part failed."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            # A pipe on Windows would be in the local code page, which has no λ.
            chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=None if chosen else "utf-8", errors="replace")
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        sys.exit(app(arguments or ["--help"], prog_name="rakelight-cli", standalone_mode=False) or 0)
    except typer.TyperException as error:
        complain(error.format_message().replace("Value error, ", ""))
    except AmbiguousColumns as error:
        complain(f"{error} Use --columns X,Y,Z or --height-map.")
    except RakelightError as error:
        complain(str(error))
    except MemoryError:
        complain("There is not enough memory for this scan.")
    except Exception:
        traceback.print_exc()
    sys.exit(EXIT_CODES["error"])
