"""What a reader finds in a file, and the one place where that becomes a scan."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.limits import check_count
from rakelight.core.io.meshes.faces import first_rows
from rakelight.core.io.outside import camera_of, with_normals
from rakelight.core.io.units import MILLIMETRES
from rakelight.core.scan import MILLIMETRES_PER_UNIT, Scan
from rakelight.core.support.arrays import Array, Bools, Floats, Ints

FILLER = 1e30
"""No length is this large; instruments write the largest float for "no data"."""

MOST_TRUE_REPEATS = 8
"""Overlapping passes may measure the origin a few times. More often than this, it marks no return."""

DETACHED = 3.0
"""A point this many spacings from its nearest neighbour is not part of the surface."""


@dataclass(eq=False)
class Records:
    """Every record of a file, with NaN in the points that are invalid. See `Scan` for the rest."""

    points: Floats
    fields: dict[str, Array] = field(default_factory=dict)
    unit: str | None = None
    faces: Ints | None = None
    viewpoint: Floats | None = None
    grid: tuple[int, int] | None = None
    height_map: bool = False
    notices: list[str] = field(default_factory=list)
    split_vertices: bool = False
    """True if vertices of a mesh that coincide are one point of the scan."""

    def to_scan(self, path: Path, unit: str | None) -> Scan:
        """The valid records. A `unit` that is given replaces the file's."""
        points = np.asarray(self.points, np.float64)
        check_count(len(points))
        if not len(points):
            raise RakelightError("The file holds no points.")
        faces = self.faces if self.faces is not None and len(self.faces) else None
        if faces is not None and not 0 <= faces.min() <= faces.max() < len(points):
            raise RakelightError("The file is damaged: a face uses a vertex that does not exist.")
        notices = list(self.notices)
        unit = unit or self.unit
        if unit and unit not in MILLIMETRES_PER_UNIT:
            notices.append(f"Coordinates were converted from {unit} to µm.")
            points, unit = points * (MILLIMETRES[unit] / MILLIMETRES["µm"]), "µm"

        valid = _finite(points)
        if invalid := len(points) - int(np.count_nonzero(valid)):
            notices.append(f"{invalid:,} invalid point{'s' * (invalid != 1)} skipped.")
        if faces is None and not self.height_map and len(empty := _missing_returns(points, valid)):
            notices.append(f"{len(empty):,} points at 0, 0, 0 skipped: scanners write that for no return.")
            valid[empty] = False
        skipped = len(points) - int(np.count_nonzero(valid))
        if faces is not None and self.split_vertices:
            first = first_rows(points)
            if len(repeats := np.flatnonzero(valid & (first != np.arange(len(points))))):
                notices.append(f"Repeated vertices were merged: {len(repeats):,} fewer points.")
                faces, valid[repeats] = first[faces], False
        if not valid.any():
            raise RakelightError("The file holds no valid points.")

        viewpoint = self.viewpoint
        if viewpoint is None and self.grid:
            viewpoint = camera_of(points, self.grid)
        rows = None if valid.all() else np.flatnonzero(valid)
        keep = slice(None) if rows is None else rows
        return Scan(
            points[keep],
            with_normals({name: _plain(values[keep]) for name, values in self.fields.items()}),
            unit=unit,
            faces=None if faces is None else faces_among(faces, valid),
            viewpoint=viewpoint,
            source_rows=rows,
            grid=self.grid,
            height_map=self.height_map,
            skipped=skipped,
            notices=tuple(notices),
            path=path,
        )


def faces_among(faces: Ints, kept: Bools) -> Ints | None:
    """The faces whose vertices are all kept, renumbered, or None if there are none."""
    if not kept.all():
        faces = (np.cumsum(kept) - 1)[faces[kept[faces].all(axis=1)]]
    return faces.astype(np.int32) if len(faces) else None


def joined(scans: Sequence[Records]) -> Records:
    """Several scans as one, which has no single grid or viewpoint. A field that one lacks is 0 there."""
    if not scans:
        raise RakelightError("The file holds no points.")
    if len(scans) == 1:
        return scans[0]
    types = {name: values.dtype for scan in scans for name, values in scan.fields.items()}
    fields = {
        name: np.concatenate([scan.fields.get(name, np.zeros(len(scan.points), kind)) for scan in scans])
        for name, kind in types.items()
    }
    points = np.concatenate([scan.points for scan in scans])
    return Records(points, fields, unit=scans[0].unit, notices=[f"{len(scans)} scans were joined."])


def _plain(values: Array) -> Array:
    """Contiguous and in this machine's byte order, so that it no longer holds on to the file's buffer."""
    return np.ascontiguousarray(values, values.dtype.newbyteorder("="))


def _finite(points: Floats) -> Bools:
    if -FILLER < points.min() <= points.max() < FILLER:
        return np.ones(len(points), bool)
    x, y, z = (np.abs(axis) < FILLER for axis in points.T)
    valid: Bools = x & y & z
    return valid


def _missing_returns(points: Floats, valid: Bools) -> Ints:
    """The rows at the origin, if they repeat it and either do so often or lie off the surface."""
    rows = np.flatnonzero(points[:, 0] == 0)
    rows = rows[~points[rows].any(axis=1)]
    if not 1 < len(rows) < np.count_nonzero(valid):
        return rows[:0]
    if len(rows) > MOST_TRUE_REPEATS:
        return rows
    others = points[valid & points.any(axis=1)]
    nearest = others[np.linalg.norm(others, axis=1).argmin()]
    gaps = np.linalg.norm(others - nearest, axis=1)
    spacing = gaps.min(where=gaps > 0, initial=np.inf)
    return rows if np.linalg.norm(nearest) > DETACHED * spacing else rows[:0]
