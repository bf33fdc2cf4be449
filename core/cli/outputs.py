"""The files that an inspection writes, checked before any work is spent on them."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.findings import Findings
from rakelight.core.inspection.source import Source
from rakelight.core.io import WRITE_FORMATS, Content, write
from rakelight.core.io.atomic import atomic_write
from rakelight.core.io.formats import MASK
from rakelight.core.progress import Cancelled, Progress, portion, silent
from rakelight.core.report.page import REPORT_SUFFIXES, write_report
from rakelight.core.report.tables import TABLE_SUFFIXES, write_table
from rakelight.core.scan import Scan

EXPORT_SUFFIXES = tuple(suffix for suffixes in WRITE_FORMATS.values() for suffix in suffixes)


def check_output(path: Path, suffixes: Sequence[str], inputs: Sequence[Path | None], force: bool) -> None:
    """Refuse a path that could not be written, or must not be."""
    if path.suffix.lower() not in suffixes:
        raise RakelightError(f"Cannot write {path}: its name must end in one of {', '.join(suffixes)}.")
    if any(other and same_file(path, other) for other in inputs):
        raise RakelightError(f"Cannot write {path}: it is an input, which is never overwritten.")
    with suppress(Cancelled), atomic_write(path):
        # A rehearsal, which meets whatever would stop the real thing.
        if path.exists() and not force:
            raise RakelightError(f"{path} exists already: use --force to replace it.")
        raise Cancelled


def same_file(first: Path, second: Path) -> bool:
    """Through links and other spellings too, and whether or not it exists yet."""
    try:
        return first.samefile(second)
    except OSError:
        return os.path.normcase(os.path.realpath(first)) == os.path.normcase(os.path.realpath(second))


@dataclass(frozen=True)
class Outputs:
    export: Path | None = None
    content: Content = "all"
    report: Path | None = None
    table: Path | None = None

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.export, self.report, self.table) if path]

    def check(self, inputs: Sequence[Path | None], force: bool) -> None:
        kinds = (self.export, EXPORT_SUFFIXES), (self.report, REPORT_SUFFIXES), (self.table, TABLE_SUFFIXES)
        for path, suffixes in kinds:
            if path:
                check_output(path, suffixes, inputs, force)
        for first, second in combinations(self.paths, 2):
            if same_file(first, second):
                raise RakelightError(f"Two outputs are both called {first}.")

    def check_suits(self, scan: Scan) -> None:
        if self.export and self.export.suffix.lower() in MASK.extensions and scan.grid is None:
            raise RakelightError(f"Cannot write {self.export}: only a gridded scan has a mask image.")

    def write(
        self, scan: Scan, source: Source, findings: Findings, notes: str = "", progress: Progress = silent
    ) -> None:
        if self.export:
            write(
                self.export, scan, findings.result, content=self.content, progress=portion(progress, 0, 0.5)
            )
        if self.table:
            write_table(self.table, scan, source, findings)
        if self.report:
            write_report(self.report, scan, source, findings, notes, progress=portion(progress, 0.5, 1))
