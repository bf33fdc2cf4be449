"""What the commands show. Results go to standard output; progress and errors do not."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from rakelight.core.cli import ERROR
from rakelight.core.inspection.source import printable
from rakelight.core.progress import Progress, silent

EXIT_CODES = {"pass": 0, "fail": 1, "error": ERROR, "inconclusive": 3}
"""2 is also what a mistyped option gives."""
_CONTROLS = re.compile("[\\x00-\\x1f\\x7f-\\x9f\\u202a-\\u202e\\u2066-\\u2069]")
"""Characters that a terminal obeys, or that reverse the text after them."""


def harmless(text: object) -> str:
    """One line that may hold a file's name or content, with `?` for control characters."""
    return _CONTROLS.sub("?", printable(text))


def say(line: str) -> None:
    print(harmless(line))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Drawn only on a terminal, and gone when the work is done."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield silent
        return
    columns = (
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.description}", markup=False),
    )
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda stage, done: bar.update(task, description=harmless(stage), completed=done)


def complain(message: str) -> None:
    print(f"Error: {harmless(message)}", file=sys.stderr)


def print_json(content: object) -> None:
    print(json.dumps(content, indent=2))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], left: Sequence[int] = (0,)) -> None:
    """Aligned to the right but for the columns `left`, and never cut to fit, so no digit is lost."""
    lines = [[harmless(cell) for cell in line] for line in (headings, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (f"{cell:{'<' if at in left else '>'}{widths[at]}}" for at, cell in enumerate(line))
        print("  ".join(cells).rstrip())
