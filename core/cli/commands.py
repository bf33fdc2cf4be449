"""The commands, and one sentence for each way in which they refuse."""

from collections.abc import Sequence
from importlib.metadata import version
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


def run(arguments: Sequence[str]) -> int:
    """Returns the exit code."""
    try:
        return app(arguments or ["--help"], prog_name="rakelight-cli", standalone_mode=False) or 0
    except typer.TyperException as error:
        complain(error.format_message().replace("Value error, ", ""))
    except AmbiguousColumns as error:
        complain(f"{error} Use --columns X,Y,Z or --height-map.")
    except RakelightError as error:
        complain(str(error))
    except MemoryError:
        complain("There is not enough memory for this scan.")
    return EXIT_CODES["error"]
