"""One scan of a batch, and the record that lets an interrupted batch continue."""

from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from rakelight.core.batch.part import Part
from rakelight.core.batch.summary import Row, row_of, update_files, withdraw
from rakelight.core.cli.outputs import Outputs
from rakelight.core.errors import RakelightError
from rakelight.core.inspection.findings import Findings, edits_for, follow, inspect
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.inspection.source import file_hash, open_file
from rakelight.core.progress import Progress, silent
from rakelight.core.report.tables import summary, write_json
from rakelight.core.scan import Scan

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
            inputs, recipe = self._inputs(file_hash(self.scan)), self.part.batch_recipe()
            same = all(self.part.batch().get(key) == inputs[key] for key in ("sha256", "release"))
            if not (same and recipe and recipe.placeless == self.recipe.placeless):
                return "in the way"
            if self.part.inspection not in files:
                return "to do"
            whole = "sha256" in record and set(self._outputs.paths) <= set(files)
            return "done" if whole and not self.part.is_behind() else "incomplete"
        except RakelightError:
            return "in the way"

    def clear(self) -> None:
        """Remove outdated files, so that an old pass cannot outlive a scan that now cannot be read."""
        review = self._review()
        self.part.keep_review()
        self.part.remove(
            [path for path in self.part.files() if not (review and path == self.part.inspection)]
        )
        if review:
            write_json(self.part.record, BEGUN)

    def run(self, progress: Progress = silent) -> Row:
        """Its row of the summary. A batch shows the progress of the whole, and not of each scan."""
        self._complete() if self.state() == "incomplete" else self._inspect()
        return row_of(self.part)

    def _review(self) -> SavedInspection | None:
        """The saved inspection, if a person has worked on it and it is of this very scan."""
        with suppress(RakelightError):
            saved = self.part.saved()
            if saved and self.part.is_reviewed() and saved.scan.sha256 == file_hash(self.scan):
                return SavedInspection.load(self.part.inspection, self.scan)
        return None

    def _inspect(self) -> None:
        scan, source = open_file(self.scan, self.recipe.read)
        self._outputs.check_suits(scan)
        review = self._review()
        findings = self._rejudged(review, scan) if review else follow(self.recipe, scan)
        write_json(self.part.record, BEGUN)
        notices = replace(self._outputs, notes=review.notes if review else "").write(scan, source, findings)
        batch = self._inputs(source.sha256) | {"inspection": file_hash(self.part.inspection)}
        record = summary(scan, source, findings) | {"batch": batch}
        write_json(self.part.record, record | {"notices": [*record["notices"], *notices]})

    def _rejudged(self, review: SavedInspection, scan: Scan) -> Findings:
        """By the recipe, with the signatures and, unless the scan now has other points, the corrections."""
        same = review.scan.points == len(scan)
        edits = edits_for(self.recipe, scan, review.edits if same else None)
        record = review.record if same else review.record.changed(gauges=())
        return inspect(scan, self.recipe.settings, self.recipe.tolerances, edits, record=record)

    def _complete(self) -> None:
        """Write the other files from the saved inspection, which a person may have corrected."""
        followed, saved = (
            file_hash(self.part.inspection),
            SavedInspection.load(self.part.inspection, self.scan),
        )
        source = saved.scan
        outputs = replace(self._outputs, save=None, notes=saved.notes)
        scan = source.reopen()
        outputs.check_suits(scan)
        try:
            findings = inspect(scan, saved.settings, saved.tolerances, saved.edits, record=saved.record)
        except RakelightError as error:
            withdraw(self.part, error)
            raise
        outputs.write(scan, source, findings)
        update_files(self.part, scan, source, findings, followed)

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
