"""One scan of a batch, and the record that lets an interrupted batch continue."""

from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from rakelight.core.batch.part import Part
from rakelight.core.batch.summary import Row, row_of
from rakelight.core.cli.outputs import Outputs
from rakelight.core.errors import RakelightError
from rakelight.core.inspection.findings import follow, inspect
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.inspection.source import file_hash, open_file
from rakelight.core.report.tables import summary, write_json

State = Literal["to do", "incomplete", "done", "in the way"]

BEGUN = {"batch": "begun"}
"""The record while the other files are being written, which shows that they are unfinished work."""


@dataclass(frozen=True)
class Job:
    scan: Path
    recipe: Recipe
    folder: Path
    export_suffix: str | None

    @property
    def part(self) -> Part:
        return Part(self.folder, self.scan.name)

    def state(self) -> State:
        """Files are in the way unless they come from this scan, recipe and release, or are unfinished."""
        record, files = self.part.recorded(), self.part.files()
        if record == BEGUN or not files:
            return "to do"
        try:
            current = record.get("batch") == self._inputs(file_hash(self.scan))
        except RakelightError:
            current = False
        if not current:
            return "in the way"
        if self.part.inspection not in files:
            return "to do"
        return "done" if set(self._outputs.paths) <= set(files) else "incomplete"

    def clear(self) -> None:
        """Remove outdated files, so that an old pass cannot outlive a scan that now cannot be read."""
        try:
            for path in self.part.files():
                path.unlink(missing_ok=True)
        except OSError as error:
            raise RakelightError(f"Cannot replace {error.filename}: {error.strerror}.") from error

    def run(self) -> Row:
        """Its row of the summary. Whatever goes wrong stays with this scan."""
        try:
            self._complete() if self.state() == "incomplete" else self._inspect()
            return row_of(self.part)
        except RakelightError as error:
            return self.error_row(str(error))
        except Exception as error:
            return self.error_row(f"The inspection broke off with {error!r}.")

    def error_row(self, reason: str) -> Row:
        return {"scan": self.scan.name, "verdict": "error", "reason": reason}

    def _inspect(self) -> None:
        scan, source = open_file(self.scan, self.recipe.read)
        self._outputs.check_suits(scan)
        findings = follow(self.recipe, scan)
        write_json(self.part.record, BEGUN)
        notices = self._outputs.write(scan, source, findings)
        record = summary(scan, source, findings) | {"batch": self._inputs(source.sha256)}
        write_json(self.part.record, record | {"notices": [*record["notices"], *notices]})

    def _complete(self) -> None:
        """Write what is missing from the saved inspection, which a person may have corrected."""
        saved = SavedInspection.load(self.part.inspection)
        source = saved.scan.moved_to(self.scan)
        scan = source.reopen()
        report = None if self.part.report.exists() else self.part.report
        outputs = replace(self._outputs, report=report, save=None, notes=saved.notes)
        outputs.check_suits(scan)
        outputs.write(
            scan, source, inspect(scan, saved.settings, saved.tolerances, saved.edits, record=saved.record)
        )

    def _inputs(self, sha256: str) -> dict[str, Any]:
        return {
            "sha256": sha256,
            "recipe": self.recipe.model_dump(mode="json"),
            "release": version("rakelight"),
        }

    @property
    def _outputs(self) -> Outputs:
        export = self.part.export(self.export_suffix) if self.export_suffix else None
        return Outputs(export=export, report=self.part.report, save=self.part.inspection)
