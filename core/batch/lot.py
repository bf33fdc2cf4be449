"""A lot of parts under review: a folder of scans, or the results of a batch."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

from rakelight.core.batch.lot_report import report_lot
from rakelight.core.batch.part import Part
from rakelight.core.batch.shared import LOT_RECIPE, recipe_in
from rakelight.core.batch.summary import (
    SUMMARY,
    Row,
    error_row,
    put_rows,
    read_rows,
    row_of,
    update_files,
    withdraw,
)
from rakelight.core.errors import RakelightError
from rakelight.core.inspection.findings import Findings, conclude, edits_for, inspect, inspector_for
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.reviewing.decisions import Decision, decided
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.inspection.source import ScanChanged, ScanMissing, file_hash, open_file
from rakelight.core.io import READ_FORMATS
from rakelight.core.io.atomic import cause, same_file
from rakelight.core.io.formats import STEP
from rakelight.core.progress import Progress, silent
from rakelight.core.report.page import write_report
from rakelight.core.scan import Scan

RESULTS = "results"
"""The folder, inside one of scans, that holds what was found in them."""
MAP_SCALE = ("pitch", "pitch_y", "height_scale", "depths")
"""Reading options that move a height map's points, and skip none."""


def scans_in(folder: Path) -> list[Path]:
    suffixes = {suffix for suffixes in READ_FORMATS.values() for suffix in suffixes} - {*STEP.extensions}
    try:
        named = (path for path in sorted(folder.absolute().iterdir()) if path.suffix.lower() in suffixes)
        scans = [path for path in named if not path.name.startswith((".", "~$")) and not path.is_dir()]
    except OSError as error:
        raise RakelightError(f"Cannot read the folder {folder}: {cause(error)}.") from error
    if not scans:
        raise RakelightError(f"{folder} holds no scans.")
    return scans


def _as_counted(name: str) -> list[str | int]:
    """A key by which part 2 comes before part 10."""
    return [int(run) if place % 2 else run for place, run in enumerate(re.split("([0-9]+)", name.casefold()))]


@dataclass(frozen=True)
class Lot:
    """Its methods that write must not run at the same time, as they share the summary."""

    folder: Path
    """As it was opened."""
    results: Path
    scans: dict[str, Path | None]
    """By name. None where only the part's saved inspection knows."""

    @classmethod
    def open(cls, folder: Path) -> Self:
        folder = folder.absolute()
        if (folder / SUMMARY).is_file():
            names = sorted((row["scan"] for row in read_rows(folder)), key=_as_counted)
            return cls(folder, folder, dict.fromkeys(names))
        scans = sorted(scans_in(folder), key=lambda path: _as_counted(path.name))
        try:
            (folder / RESULTS).mkdir(exist_ok=True)
        except OSError as error:
            raise RakelightError(
                f"Cannot make a folder for the results in {folder}: {cause(error)}."
            ) from error
        read_rows(folder / RESULTS)  # which refuses a summary that is another program's
        return cls(folder, folder / RESULTS, {path.name: path for path in scans})

    @classmethod
    def around(cls, inspection: Path, scan: Path | None) -> Self | None:
        """A lot of just this part, if its inspection is among the results of a batch or a lot."""
        folder = inspection.absolute().parent
        if scan is None or not same_file((part := Part(folder, scan.name)).inspection, inspection):
            return None
        return cls(folder, folder, {scan.name: scan}) if "batch" in part.recorded() else None

    def paths(self) -> list[Path]:
        """Of the scans, as far as they are known."""
        found = []
        for name, path in self.scans.items():
            with suppress(RakelightError):
                found.append(path or self._path(name, self.part(name).saved(), self.part(name).recorded()))
        return [Path(path) for path in found if path]

    def _path(self, name: str, saved: SavedInspection | None, record: Row) -> Path | str | None:
        return self.scans[name] or (saved.scan.path if saved else record.get("scan"))

    def part(self, name: str) -> Part:
        return Part(self.results, Path(name).name)

    def row(self, name: str, recipe: Recipe, progress: Progress = silent) -> Row:
        """Its row of the summary. A scan that has no results yet is inspected as `recipe` says."""
        part = self.part(name)
        record, saved = part.recorded(), part.saved(migrate=True)
        path = self._path(name, saved, record)
        inspected = saved.scan.sha256 if saved else record.get("sha256")
        if path and inspected and Path(path).is_file() and file_hash(Path(path)) != inspected:
            raise ScanChanged(f"The scan {name} has changed since it was inspected.")
        listed = next((row for row in read_rows(self.results) if row["scan"] == name), {})
        if "sha256" not in record and self.scans[name] is None and saved is None:
            return listed
        if self.is_outdated(name):
            with suppress(ScanMissing):
                return self.rejudge(name, recipe, progress)
        misread = saved and saved.scan.points != record.get("points")  # by an earlier release
        if "sha256" not in record or misread or part.is_behind():
            try:
                return self.keep(name, *self.load(name, recipe, progress), progress=progress)
            except ScanMissing:  # The results were archived without their scans.
                if not (saved and saved.findings and saved.findings.verdict == record.get("verdict")):
                    raise
        row = row_of(part)
        if row["verdict"] != listed.get("verdict"):
            with suppress(RakelightError):  # A spreadsheet may have it open.
                put_rows(self.results, [row])
        return row

    def is_outdated(self, name: str) -> bool:
        """Whether a change of the lot's recipe has yet to reach a part. One that departed later is left."""
        part = self.part(name)
        if not (part.inspection.exists() and part.departs_from(recipe_in(self.results))):
            return False
        return part.inspection.stat().st_mtime <= (self.results / LOT_RECIPE).stat().st_mtime

    def load(self, name: str, recipe: Recipe, progress: Progress = silent) -> tuple[Scan, SavedInspection]:
        """A part as it was left. A new one follows its lot's recipe or, if there is none, `recipe`."""
        part = self.part(name)
        if saved := part.saved(migrate=True):
            return saved.scan.reopen(progress=progress), saved
        record = part.recorded()
        if not (path := self.scans[name] or record.get("scan")):
            raise RakelightError(f"{name} has no results to open. Open its scan, or run the batch again.")
        recipe = recipe_in(self.results) or part.batch_recipe() or recipe
        scan, source = open_file(path, recipe.read, progress=progress)
        edits = edits_for(recipe, scan)
        return scan, SavedInspection(
            scan=source, settings=recipe.settings, tolerances=recipe.tolerances, edits=edits
        )

    def following(
        self, name: str, recipe: Recipe, progress: Progress = silent
    ) -> tuple[Scan, SavedInspection]:
        """A part as `recipe` says, with any scale that its file lacks. Corrections and `flip` stay."""
        scan, saved = self.load(name, recipe, progress)
        source, open_to = saved.scan, {"unit", *(MAP_SCALE if scan.height_map else ())} - scan.stated.keys()
        options = source.read.changed(**recipe.read.model_dump(include=open_to, exclude_defaults=True))
        if options != source.read:
            scan, source = source.reread(options, progress=progress)
        settings, edits = (
            recipe.settings.changed(flip=saved.settings.flip),
            edits_for(recipe, scan, saved.edits),
        )
        changes = {"scan": source, "settings": settings, "tolerances": recipe.tolerances, "edits": edits}
        return scan, saved.model_copy(update=changes)

    def rejudge(self, name: str, recipe: Recipe, progress: Progress = silent) -> Row:
        return self.keep(name, *self.following(name, recipe, progress), progress=progress, save=True)

    def decide(
        self, name: str, decisions: Sequence[Decision], recipe: Recipe, progress: Progress = silent
    ) -> Row:
        """Make the same decisions about its like suspects, unless it is signed."""
        saved = self.part(name).saved(migrate=True)
        if saved is None or saved.record.signed or not self.part(name).recorded().get("suspects"):
            return self.row(name, recipe, progress)
        scan = saved.scan.reopen(progress=progress)
        detected = inspector_for(scan, saved.edits, progress).run(saved.settings, progress=progress)
        judged = partial(conclude, detected, scan.points, scan.unit, saved.tolerances, record=saved.record)
        findings = judged(decided(decisions, scan.points, judged(saved.edits)))
        return self.keep(name, scan, saved.holding(findings), findings, progress=progress, save=True)

    def keep(
        self,
        name: str,
        scan: Scan,
        saved: SavedInspection,
        findings: Findings | None = None,
        *,
        progress: Progress = silent,
        save: bool = False,
    ) -> Row:
        """Bring a part's report, record and row up to date with `saved`, whose `findings` may be known.

        Its saved inspection is written if there is none, or if `save` says so.
        """
        part = self.part(name)
        # Taken first, so that a save in the meantime leaves the record behind.
        followed = file_hash(part.inspection) if part.inspection.exists() and not save else None
        try:
            findings = findings or inspect(
                scan, saved.settings, saved.tolerances, saved.edits, record=saved.record, progress=progress
            )
        except RakelightError as error:
            if save:
                saved.holding(None).save(part.inspection, revising=True)
            withdraw(part, error)
            raise
        findings = replace(findings, record=saved.record)
        write_report(part.report, scan, saved.scan, findings, saved.notes, progress=progress)
        if followed is None:
            saved.holding(findings).save(part.inspection, revising=True)
        update_files(part, scan, saved.scan, findings, followed or file_hash(part.inspection))
        put_rows(self.results, [row := row_of(part)])
        return row

    def renew(self, name: str, recipe: Recipe, progress: Progress = silent) -> Row:
        """Inspect a scan that has changed, by the old one's limits. Copies are kept of a review of that."""
        part = self.part(name)
        if saved := part.saved():
            scan, source = saved.scan.open_as_it_is(progress=progress)
            saved = saved.for_changed_scan(source)
        else:
            scan, saved = self.load(name, recipe, progress)
        part.keep_review()
        part.remove(part.files())
        return self.keep(name, scan, saved, progress=progress)

    def summarised(self) -> int | None:
        """When the summary was last written, if there is one."""
        with suppress(OSError):
            return (self.results / SUMMARY).stat().st_mtime_ns
        return None

    def report(self, path: Path | None = None, progress: Progress = silent) -> tuple[str, ...]:
        """Write the report of the whole lot, beside its summary unless told where."""
        named = self.folder.parent if self.folder.name == RESULTS else self.folder
        return report_lot(self.results, named.name, path, progress=progress)

    def failed(self, name: str, reason: Exception | str) -> Row:
        """Note in the summary that a part has no verdict, so that no earlier one stands."""
        row = error_row(name, str(reason))
        with suppress(RakelightError):  # The cause of the failure matters more than a locked summary.
            put_rows(self.results, [row])
        return row
