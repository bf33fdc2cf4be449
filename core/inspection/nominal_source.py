"""A nominal as recipes and saved inspections hold it: files by path and hash, with regions marked on them."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from threading import Lock
from typing import TYPE_CHECKING, Literal, Self, overload

import numpy as np
from pydantic import Field, field_serializer

from rakelight.core.errors import NoFit, RakelightError
from rakelight.core.inspection.measuring.size import Size
from rakelight.core.inspection.source import file_hash, likeliest, open_file, printable, way_to
from rakelight.core.io import ReadOptions
from rakelight.core.io.formats import STEP
from rakelight.core.progress import Progress, portion, silent
from rakelight.core.scan import Scan
from rakelight.core.settings import Checked

if TYPE_CHECKING:  # The window loads this module before it loads the detector.
    from rakelight.core.nominal.nominal import Nominal

Place = tuple[float, float, float]
Prepared = dict[object, "Nominal"]

MESHES = (".stl", ".obj", ".ply", ".off", ".3mf", ".glb", ".gltf", *STEP.extensions)
"""No option that a scanner's files need applies to these."""

NORMALS = ("nx", "ny", "nz")
"""The fields that may tell a part's outside."""
OF_A_LOT = "The lot's scan", "Judge the lot against itself again."

_prepared: Prepared = {}
"""The nominal that was last used, since a lot uses one for every scan."""
_lock = Lock()


class NominalMissing(RakelightError):
    """One of its files is not where it was, or is no longer the same."""


class NominalFile(Checked):
    path: Path
    sha256: str | None = None
    """If a recipe leaves it out, the file is taken as it is when the recipe is loaded."""
    read: ReadOptions = ReadOptions()
    relative_path: Path | None = None
    """From the folder of the file that names it. Only there is this set."""

    @field_serializer("path", "relative_path", when_used="json-unless-none")
    def _with_slashes(self, path: Path) -> str:
        return path.as_posix()

    def located(self, folder: Path) -> Self:
        """At the first likely place that holds the same file, or else any file, or else where it was."""
        ways = (self.relative_path or self.path, self.path, PureWindowsPath(self.path).name)
        found = likeliest(folder, ways, self.sha256)
        path = found or Path(os.path.normpath(folder / ways[0]))
        return self.changed(path=path, sha256=self.sha256 or (found and file_hash(found)), relative_path=None)

    def seen_from(self, folder: Path) -> Self:
        return self.changed(relative_path=way_to(self.path, folder))

    def checked_hash(self, role: str = "The nominal", advice: str = "Choose it again.") -> str:
        name = f"{role} {printable(self.path.name)}"
        if not os.path.isfile(self.path):  # noqa: PTH113 (never raises)
            raise NominalMissing(f"{name} is not at {printable(self.path)}.")
        if self.sha256 not in (None, found := file_hash(self.path)):
            raise NominalMissing(f"{name} has changed since it was chosen. {advice}")
        return found

    def scan(self, exclude_table: bool, progress: Progress = silent) -> Scan:
        """With nothing but its surface."""
        scan, source = open_file(self.path, self.read, progress=portion(progress, 0, 0))
        if self.sha256 not in (None, source.sha256):
            self.checked_hash()
        return _bare(scan, exclude_table)


class MarkedZone(Checked):
    """Balls, in the coordinates of the first part."""

    kind: Literal["excluded", "design"]
    radius: float = Field(gt=0)
    depth: float = Field(0, ge=0)
    """Of design: the deviation that was accepted."""
    centres: tuple[Place, ...] = Field(min_length=1)


class NominalSource(Checked):
    """Good parts, one CAD mesh, or scans of a lot."""

    parts: tuple[NominalFile, ...] = Field(min_length=1)
    exclude_table: bool = False
    """Whether to leave out the table that a good part stands on."""
    zones: tuple[MarkedZone, ...] = ()
    pairs: tuple[tuple[Place, Place], ...] = ()
    """Points of one scan with their places on the first part, to align it by."""
    trusted: bool = True
    """False for scans of a lot, of which nobody knows which are good. See `lot_nominal`."""

    @classmethod
    def of(
        cls, paths: Iterable[str | os.PathLike[str]], read: ReadOptions | None = None, unit: str | None = None
    ) -> Self:
        """Good parts are `read` as the scans are. Without a `unit` of its own, a part has theirs."""
        files = []
        for path in (Path(each).absolute() for each in paths):
            options = read if read and path.suffix.lower() not in MESHES else ReadOptions()
            if unit:
                options = options.changed(unit=unit, override=bool(read and read.override))
            file = NominalFile(path=path, read=options)
            files.append(file.changed(sha256=file.checked_hash()))
        return cls(parts=tuple(files))

    @property
    def paths(self) -> list[Path]:
        return [part.path for part in self.parts]

    @property
    def title(self) -> str:
        if not self.trusted:
            return "the rest of its lot"
        return printable(self.parts[0].path.name) if len(self.parts) == 1 else f"{len(self.parts)} good parts"

    def with_unit(self, unit: str | None) -> Self:
        """After the user has said what its unit is, whatever its files state. None leaves it to them."""
        parts = (part.changed(read=part.read.changed(unit=unit, override=bool(unit))) for part in self.parts)
        return self.model_copy(update={"parts": tuple(parts)})

    def carried_over(self) -> Self:
        """What holds for any scan."""
        return self.model_copy(update={"pairs": ()})

    def located(self, folder: Path) -> Self:
        """As it was loaded from a file in `folder`."""
        return self.model_copy(update={"parts": tuple(part.located(folder) for part in self.parts)})

    def seen_from(self, folder: Path) -> Self:
        """As it is saved in a file in `folder`, so that the two can be moved together."""
        return self.model_copy(update={"parts": tuple(part.seen_from(folder) for part in self.parts)})

    @property
    def placeless(self) -> Self:
        """The same wherever its files lie, to tell whether two nominals are one."""
        parts = tuple(part.changed(path=part.sha256 or part.path) for part in self.parts)
        return self.carried_over().model_copy(update={"parts": parts})

    @overload
    def open(self, progress: Progress = silent) -> "Nominal": ...

    @overload
    def open(self, progress: Progress, judged: Scan) -> "Nominal | None": ...

    def open(self, progress: Progress = silent, judged: Scan | None = None) -> "Nominal | None":
        """Prepared, which is done only once while the files stay the same.

        The scan that is to be `judged` is never compared with itself or a copy. If it is the only good
        part, there is no nominal for it: it is inspected alone, so that its own damage shows.
        """
        from rakelight.core.inspection.copies import copies_among
        from rakelight.core.nominal.nominal import Nominal, Zone
        from rakelight.core.pipeline.standing_in import standing_in

        hashes = [part.checked_hash(*() if self.trusted else OF_A_LOT) for part in self.parts]
        key = self.exclude_table, self.trusted, *hashes, *((part.path, part.read) for part in self.parts)
        with _lock:
            if key not in _prepared:
                _prepared.clear()
                scans = [part.scan(self.exclude_table, progress) for part in self.parts]
                _prepared[key] = Nominal(scans, trusted=self.trusted)
            nominal = _prepared[key]
        nominal.models(progress)
        if not self.trusted:
            nominal.donors(progress)
        if judged:
            bare = _bare(judged, self.exclude_table)
            own = judged.path and judged.path.is_file() and file_hash(judged.path)
            copies = copies_among(nominal.parts, bare)
            same = [copy or each == own for copy, each in zip(copies, hashes, strict=True)]
            if not self.trusted:
                _require_like(bare, nominal.parts)
                nominal = standing_in(nominal, judged, same)
            elif all(same):
                return None
            elif any(same):
                nominal = Nominal([part for part, left in zip(nominal.parts, same, strict=True) if not left])
                if same[0]:  # Regions and pairs are in its coordinates, and would be misplaced on another.
                    return nominal
        nominal = nominal.marked([Zone(z.kind, np.array(z.centres), z.radius, z.depth) for z in self.zones])
        return nominal.paired(*zip(*self.pairs, strict=True)) if self.pairs else nominal


def prepared() -> Prepared:
    """What this process has prepared, to hand to another."""
    return dict(_prepared)


def adopt(others: Prepared) -> None:
    _prepared.update(others)


def _require_like(scan: Scan, lot: Iterable[Scan]) -> None:
    """Smooth surface has its like on any part, so patches alone may not tell that a scan is of another."""
    size, sizes = Size.of(scan), [Size.of(each) for each in lot]
    if not any(size.is_like(each) for each in sizes):
        raise NoFit(
            f"The scan does not fit its lot: it is about {size}, and the others are about {sizes[0]}. "
            "It may be another part, or in another unit."
        )


def _bare(scan: Scan, exclude_table: bool) -> Scan:
    from rakelight.core.inspection.measuring.table_plane import table_or_nothing

    table = table_or_nothing(scan) if exclude_table and not _is_drawn(scan) else np.zeros(len(scan), bool)
    if scan.faces is not None:
        return replace(scan, faces=scan.faces[~table[scan.faces].any(axis=1)], fields={})
    return Scan(
        scan.points[~table],
        {name: scan.fields[name][~table] for name in NORMALS if name in scan.fields},
        unit=scan.unit,
        height_map=scan.height_map,
        path=scan.path,
        viewpoint=scan.viewpoint,
    )


def _is_drawn(scan: Scan) -> bool:
    """A CAD model has no table, however flat its base."""
    from rakelight.core.surface.intake import require_scanned

    try:
        require_scanned(scan)
    except RakelightError:
        return True
    return False
