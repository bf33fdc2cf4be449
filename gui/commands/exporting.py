"""The files that leave the window. Each answers the settings and edits as they stood when asked for."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMainWindow

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.source import printable
from rakelight.core.io import WRITE_FORMATS, Content, write
from rakelight.core.io.atomic import atomic_write, refuse_input
from rakelight.core.io.formats import MASK
from rakelight.core.progress import Progress
from rakelight.gui import preferences
from rakelight.gui.commands.group import Group, describe
from rakelight.gui.commands.testing import Testing
from rakelight.gui.dialogs import files
from rakelight.gui.document import Document
from rakelight.gui.runner import Job, wait_while
from rakelight.gui.stage import Stage
from rakelight.gui.widgets.banner import Banner

if TYPE_CHECKING:
    from rakelight.core.inspection.findings import Findings

CLOUDS = {title: suffixes for title, suffixes in WRITE_FORMATS.items() if title != MASK.title}
REPORTS = {"PDF": (".pdf",), "HTML": (".html",)}


class Exporting(Group):
    def __init__(
        self, window: QMainWindow, document: Document, banner: Banner, stage: Stage, testing: Testing
    ) -> None:
        super().__init__(window, document, banner)
        self._stage, self._testing = stage, testing

        def asking(
            title: str, formats: files.Formats, ending: str, then: Callable[[Path], None]
        ) -> Callable[[], None]:
            return partial(self._ask, title, formats, ending, then)

        self.labelled = self.action(
            "&Export labelled scan…",
            asking("Export the labelled scan", CLOUDS, "-labelled.ply", self.cloud),
            "Ctrl+E",
        )
        describe(self.labelled, "export-variant", "Export every point with its label", "Export")
        self.report = self.action(
            "&Write report…",
            asking("Write a report", REPORTS, "-report.pdf", self._report),
            "Ctrl+R",
        )
        describe(self.report, "file-document-outline", "Write a report to hand on", "Report")
        anomalies, reference = (
            partial(self.cloud, content=content) for content in ("anomalies", "reference")
        )
        tables = {"CSV": (".csv",), "JSON": (".json",)}
        self.others = [
            self.action(
                "&Defect points only…", asking("Export the defect points", CLOUDS, "-defects.ply", anomalies)
            ),
            self.action(
                "&Reference surface…", asking("Export the reference", CLOUDS, "-reference.ply", reference)
            ),
            self.action(
                "&Mask image…",
                asking("Export the mask", {MASK.title: MASK.extensions}, "-mask.png", self.cloud),
                when=lambda: document.scan.grid,
            ),
            self.action(
                "Defect &table…", asking("Export the defect table", tables, "-table.csv", self._table)
            ),
            self.action(
                "Flat map as a &grid…",
                asking("Export the flat map", {"CSV": (".csv",)}, "-map.csv", self._grid),
            ),
            self.action(
                "&Picture of the view…",
                asking("Save a picture", {"PNG": (".png",)}, "-view.png", self._picture),
            ),
        ]

    def cloud(self, path: Path, content: Content = "all") -> None:
        scan = self.document.scan

        def writer(findings: "Findings", progress: Progress) -> tuple[str, ...]:
            excluded = findings.excluded
            return write(path, scan, findings.result, content=content, excluded=excluded, progress=progress)

        self._submit(path, writer)

    def _table(self, path: Path) -> None:
        scan, source = self.document.scan, self.document.state.scan

        def writer(findings: "Findings", progress: Progress) -> None:
            from rakelight.core.report.tables import write_table

            write_table(path, scan, source, findings)

        self._submit(path, writer)

    def _grid(self, path: Path) -> None:
        points = self.document.scan.points

        def writer(findings: "Findings", progress: Progress) -> None:
            from rakelight.core.inspection.maps.flat_map import flat_map
            from rakelight.core.report.maps import write_grid

            write_grid(path, flat_map(points, findings), findings.unit)

        self._submit(path, writer)

    def _report(self, path: Path) -> None:
        scan, state, tested = self.document.scan, self.document.state, self._testing.reported

        def writer(findings: "Findings", progress: Progress) -> tuple[str, ...]:
            from rakelight.core.report.page import write_report

            return write_report(
                path, scan, state.scan, findings, state.notes, sensitivity=tested, progress=progress
            )

        self._submit(path, writer)

    def _picture(self, path: Path) -> None:
        self.banner.hide()
        wait_while(lambda: self.document.busy or self._stage.viewer.busy)
        try:
            refuse_input(path, self.document.state.inputs)
            with atomic_write(path) as temporary:
                if not self._stage.grab().save(str(temporary)):
                    raise RakelightError(f"Cannot write {path.name}.")
        except RakelightError as error:
            self.banner.report(error)
        else:
            self._wrote(path)

    def _ask(self, title: str, formats: files.Formats, ending: str, then: Callable[[Path], None]) -> None:
        if path := files.to_save(self.window, title, formats, files.beside(self.document.state.scan, ending)):
            then(path)

    def _submit(self, path: Path, writer: Callable[["Findings", Progress], tuple[str, ...] | None]) -> None:
        """`writer` may return what the user should know about the file."""
        self.document.keep_numbers()
        engine, state, ready = self.document.engine, self.document.state, self.document.analysis.findings
        record = preferences.with_letterhead(state.record)

        def work(progress: Progress) -> tuple[str, ...] | None:
            refuse_input(path, state.inputs)
            return writer(replace(ready or engine.findings(state, progress), record=record), progress)

        self.document.runner.submit(Job("Exporting", work, partial(self._wrote, path)))

    def _wrote(self, path: Path, notices: tuple[str, ...] | None = None) -> None:
        self.say(f"Wrote {printable(path)}")
        if notices:
            self.banner.tell(" ".join(notices))
