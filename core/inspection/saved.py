"""An inspection as a JSON file, with its findings and all that they follow from."""

import json
import os
from dataclasses import asdict
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_serializer, field_validator

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.migration import migrated
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.record import Record, Snapshot
from rakelight.core.inspection.reviewing.signing import snapshot_of
from rakelight.core.inspection.source import Source, likeliest, way_to
from rakelight.core.inspection.storing.earlier import keep_copies
from rakelight.core.inspection.storing.point_set import PointSet
from rakelight.core.inspection.storing.versioned import load_versioned, stamp
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.io.atomic import atomic_write
from rakelight.core.settings import SLIDERS, Settings
from rakelight.core.support.arrays import Vector

if TYPE_CHECKING:  # The window loads this module before it loads the detector.
    from rakelight.core.inspection.findings import Findings

INSPECTION_SUFFIX = ".rakelight"
VERSION = 4
MIGRATED = 4
"""From this version on, edits are known to name the points that the scan gives today."""
POINT_SETS = [name for name, value in vars(Edits()).items() if isinstance(value, PointSet)]


class Camera(BaseModel):
    """In the scan's own coordinates."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    position: Vector
    focal_point: Vector
    up: Vector
    parallel_scale: float | None = Field(None, gt=0)
    """Half the height of an orthographic view, or None for perspective."""


class SavedInspection(BaseModel):
    """To open one: `load`, then `scan.reopen()`, then `findings.inspect` with the rest."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    scan: Source
    settings: Settings = Settings()
    tolerances: Tolerances = Tolerances()
    notes: str = ""
    camera: Camera | None = None
    edits: Edits = Edits()
    record: Record = Record()
    findings: Snapshot | None = None
    """As they were when this was saved. Version 1 did not keep them."""

    @classmethod
    def of(cls, scan: Source, findings: "Findings", notes: str = "") -> Self:
        """What gives these findings again. A slider at its automatic value is left automatic."""
        if findings.result.fit and not (findings.edits.nominal or findings.result.settings.form):
            raise RakelightError(
                "To be saved, an inspection needs its nominal as files: see `NominalSource`."
            )
        used, automatic = findings.result.settings, findings.result.automatic
        free = {name: None for name in SLIDERS if getattr(used, name) == getattr(automatic, name)}
        settings = used.changed(**free)
        return cls(
            scan=scan,
            settings=settings,
            tolerances=findings.tolerances,
            edits=findings.edits,
            notes=notes,
            record=findings.record,
            findings=snapshot_of(findings),
        )

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], scan: str | os.PathLike[str] | None = None, *, migrate: bool = True
    ) -> Self:
        """The path of a scan that has moved with this file, or lies beside it, is brought up to date.

        `scan` says where it is otherwise. To `migrate` the edits of an earlier release, the scan is read.
        """
        file, version = load_versioned(Path(path), _File, "inspection", VERSION, json.loads)
        folder = Path(path).absolute().parent
        source = file.scan.moved_to(scan) if scan else _located(file.scan, folder, file.relative_path)
        edits, record = (
            file.edits.against(file.edits.nominal and file.edits.nominal.located(folder)),
            file.record,
        )
        if migrate and version < MIGRATED:
            source, edits, record = migrated(source, edits, record)
        fields = {name: getattr(file, name) for name in cls.model_fields}
        return cls(**fields | {"scan": source, "edits": edits, "record": record})

    def save(self, path: str | os.PathLike[str], *, revising: bool = False) -> None:
        """A file that holds work which this one lacks is copied first: see `keep_copies`.

        `revising` says that this was opened from that file, so that only its signatures must last.
        """
        content = stamp("inspection", VERSION)
        if way := self.scan.path and way_to(self.scan.path, Path(path).parent):
            content["relative_path"] = way.as_posix()
        nominal = self.edits.nominal and self.edits.nominal.seen_from(Path(path).absolute().parent)
        content |= self.model_copy(update={"edits": self.edits.against(nominal)}).model_dump(
            exclude_none=True
        )
        text = json.dumps(content, indent=2, default=os.fspath)
        with atomic_write(path) as temporary:
            temporary.write_text(text + "\n", encoding="ascii")
            if self._would_destroy(Path(path), revising):
                keep_copies(Path(path))

    @property
    def recipe(self) -> Recipe:
        """What holds for any scan. An override of a file's own scale was meant for this file alone."""
        return Recipe(
            settings=self.settings,
            tolerances=self.tolerances,
            read=self.scan.read.changed(override=False),
            nominal=self.edits.nominal and self.edits.nominal.carried_over(),
        )

    @property
    def work(self) -> dict[str, object]:
        """What a person has added, by name."""
        edits = {
            name: value for name, value in vars(self.edits).items() if name not in ("numbers", "nominal")
        }
        added = {"notes": self.notes, **edits, **dict(self.record)}
        return {name: value for name, value in added.items() if value}

    def _would_destroy(self, path: Path, revising: bool) -> bool:
        if not path.is_file():
            return False
        try:
            old = SavedInspection.load(path, migrate=False)
        except RakelightError:  # It may be a later release's, or be damaged and yet worth mending.
            return b"rakelight-inspection" in path.read_bytes()
        if any(each not in self.record.signed for each in old.record.signed):
            return True
        kept = self.work | {"signed": old.record.signed}
        return not revising and any(kept.get(name) != value for name, value in old.work.items())

    @property
    def inputs(self) -> list[Path | None]:
        """The files that it is made from, which no output may replace."""
        return [self.scan.path, *(self.edits.nominal.paths if self.edits.nominal else ())]

    def holding(self, findings: "Findings | None") -> Self:
        """With the findings that follow from it, if they are known, and their numbers."""
        if findings is None:
            return self.model_copy(update={"findings": None})
        return self.model_copy(update={"findings": snapshot_of(findings), "edits": findings.edits})

    def for_changed_scan(self, scan: Source) -> Self:
        """All that still applies after `ScanChanged`, for the source that `open_as_it_is` returned."""
        record = self.record.model_copy(update={"gauges": (), "signed": ()})
        edits = Edits(nominal=self.edits.nominal and self.edits.nominal.carried_over())
        return self.model_copy(update={"scan": scan, "edits": edits, "record": record, "findings": None})

    @field_serializer("edits")
    def _edits_as_text(self, edits: Edits) -> dict[str, object]:
        plain = asdict(edits) | {name: getattr(edits, name).as_text() for name in POINT_SETS}
        plain["nominal"] = edits.nominal and edits.nominal.model_dump(mode="json", exclude_defaults=True)
        return {name: value for name, value in plain.items() if getattr(edits, name)}

    @field_validator("edits", mode="before")
    @classmethod
    def _edits_from_text(cls, edits: object) -> object:
        if not isinstance(edits, dict):
            return edits
        return edits | {name: PointSet.from_text(str(edits[name])) for name in POINT_SETS if name in edits}

    @field_validator("edits", "record")
    @classmethod
    def _within_the_scan(cls, part: Edits | Record, checked: ValidationInfo) -> Edits | Record:
        scan = checked.data.get("scan")
        if scan and not all(0 <= row < scan.points for row in part.named_rows):
            raise ValueError("it names points that the scan does not have")
        return part


class _File(SavedInspection):
    relative_path: Path | None = None
    """Of the scan, from the folder of the saved inspection."""


def _located(scan: Source, folder: Path, relative: Path | None) -> Source:
    """At the first likely place that holds the same scan, or else any scan, or else where it was."""
    if scan.path is None:
        return scan
    name = PureWindowsPath(scan.path).name  # It splits at the separators of either system.
    found = likeliest(folder, (relative or name, scan.path, name), scan.sha256)
    return scan.moved_to(found) if found else scan
