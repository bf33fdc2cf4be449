"""The files that an inspection writes, checked before any work is spent on them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any

import typer

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.findings import Findings
from rakelight.core.inspection.saved import INSPECTION_SUFFIX, SavedInspection
from rakelight.core.inspection.source import Source
from rakelight.core.io import WRITE_FORMATS, Content, write
from rakelight.core.io.atomic import atomic_write, refuse_input, same_file
from rakelight.core.io.formats import MASK
from rakelight.core.progress import Cancelled, Progress, portion, silent
from rakelight.core.report.page import REPORT_SUFFIXES, write_report
from rakelight.core.report.tables import TABLE_SUFFIXES, write_table
from rakelight.core.scan import Scan

EXPORT_SUFFIXES = tuple(suffix for suffixes in WRITE_FORMATS.values() for suffix in suffixes)

Force = Annotated[bool, typer.Option("--force", help="Replace outputs that exist. Never an input.")]


def check_output(path: Path, suffixes: Sequence[str], inputs: Sequence[Path | None], force: bool) -> None:
    """Refuse a path that could not be written, or must not be."""
    refuse_input(path, inputs)
    if path.suffix.lower() not in suffixes:
        endings = f"one of {', '.join(suffixes)}" if len(suffixes) > 2 else " or ".join(suffixes)
        raise RakelightError(f"Cannot write {path}: its name must end in {endings}.")
    with suppress(Cancelled), atomic_write(path):
        # A rehearsal, which meets whatever would stop the real thing.
        if path.exists() and not force:
            raise RakelightError(f"{path} exists already: use --force to replace it.")
        raise Cancelled


def _option(*names: str, text: str, metavar: str = "FILE") -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel="Outputs", show_default=False)


@dataclass(frozen=True)
class Outputs:
    """What to write. Each field is an option of the commands that inspect one scan."""

    export: Annotated[Path | None, _option("--output", "-o", text="The labelled cloud, or a mask.")] = None
    content: Annotated[
        Content, _option(metavar="NAME", text="What -o holds: all (the default), anomalies or reference.")
    ] = "all"
    report: Annotated[Path | None, _option(text="A report, as PDF or HTML.")] = None
    notes: Annotated[str, _option(metavar="TEXT", text="Notes for the report.")] = ""
    table: Annotated[Path | None, _option(text="The defect table, as CSV or JSON.")] = None
    save: Annotated[Path | None, _option(text="The inspection, to open in the window.")] = None
    force: Force = False

    @property
    def _files(self) -> list[tuple[Path, Sequence[str]]]:
        paths = self.export, self.report, self.table, self.save
        suffixes = EXPORT_SUFFIXES, REPORT_SUFFIXES, TABLE_SUFFIXES, (INSPECTION_SUFFIX,)
        return [(path, allowed) for path, allowed in zip(paths, suffixes, strict=True) if path]

    @property
    def paths(self) -> list[Path]:
        return [path for path, _ in self._files]

    def check(self, *inputs: Path | None) -> None:
        for path, suffixes in self._files:
            check_output(path, suffixes, inputs, self.force)
        for first, second in combinations(self.paths, 2):
            if same_file(first, second):
                raise RakelightError(f"Two outputs are both called {first}.")

    def check_suits(self, scan: Scan) -> None:
        if self.export and self.export.suffix.lower() in MASK.extensions and scan.grid is None:
            raise RakelightError(f"Cannot write {self.export}: only a gridded scan has a mask image.")

    def write(
        self, scan: Scan, source: Source, findings: Findings, progress: Progress = silent
    ) -> tuple[str, ...]:
        """Returns what the user should know about the files."""
        notices: tuple[str, ...] = ()
        if self.export:
            notices = write(
                self.export,
                scan,
                findings.result,
                content=self.content,
                excluded=findings.excluded,
                progress=portion(progress, 0, 0.5),
            )
        if self.table:
            write_table(self.table, scan, source, findings)
        if self.save:
            SavedInspection.of(source, findings, self.notes).save(self.save)
        if self.report:
            drawing = portion(progress, 0.5, 1)
            notices += write_report(self.report, scan, source, findings, self.notes, progress=drawing)
        return notices
