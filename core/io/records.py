"""What a reader finds in a file, and the one place where that becomes a scan."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io import no_data
from rakelight.core.io.limits import check_count
from rakelight.core.io.meshes.faces import first_rows
from rakelight.core.io.no_data import FILLER
from rakelight.core.io.options import ReadOptions, conflict
from rakelight.core.io.outside import camera_of, with_normals
from rakelight.core.io.units import MILLIMETRES
from rakelight.core.scan import MILLIMETRES_PER_UNIT, Scan
from rakelight.core.support.arrays import Array, Bools, Floats, Ints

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
    pixels: Ints | None = None
    height_map: bool = False
    stated: dict[str, float | str] = field(default_factory=dict)
    has_columns: bool = False
    """True if x, y and z were chosen among the columns of a table."""
    notices: list[str] = field(default_factory=list)
    split_vertices: bool = False
    """True if vertices of a mesh that coincide are one point of the scan."""
    disputed: list[Bools] = field(default_factory=list)
    """Sets of records that hold numbers, and were taken or left for some reason. See `migration`."""
    channel: tuple[int, int] = (0, 1)
    """Which of how many channels of a text file these are."""

    def skip(self, records: Bools) -> None:
        """Those that the file marks as holding no measurement."""
        self.disputed.append(records & _finite(self.points))
        self.points[records] = np.nan

    def to_scan(self, path: Path, options: ReadOptions) -> Scan:
        """The valid records."""
        self._check_options(options)
        points = np.asarray(self.points, np.float64)
        check_count(len(points))
        if not len(points):
            raise RakelightError("The file holds no points.")
        faces = self.faces if self.faces is not None and len(self.faces) else None
        if faces is not None and not 0 <= faces.min() <= faces.max() < len(points):
            raise RakelightError("The file is damaged: a face uses a vertex that does not exist.")
        notices = list(self.notices)
        valid = self._valid(points, options, faces is not None, notices)
        unit = self.unit
        if unit and unit not in MILLIMETRES_PER_UNIT:
            notices.append(f"Coordinates were converted from {unit} to µm.")
            points, unit = points * (MILLIMETRES[unit] / MILLIMETRES["µm"]), "µm"
        if unit and options.unit not in (None, unit):
            notices += conflict(options, "unit", unit)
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
            viewpoint = camera_of(np.where(valid[:, None], points, np.nan), self.grid, self.pixels)
        rows = None if valid.all() else np.flatnonzero(valid)
        keep = slice(None) if rows is None else rows
        return Scan(
            points[keep],
            with_normals({name: _plain(values[keep]) for name, values in self.fields.items()}),
            unit=options.unit or unit,
            faces=None if faces is None else faces_among(faces, valid),
            viewpoint=viewpoint,
            source_rows=rows,
            grid=self.grid,
            height_map=self.height_map,
            skipped=skipped,
            notices=tuple(dict.fromkeys(notices)),
            path=path,
            pixels=None if self.pixels is None else self.pixels[keep],
            stated=self.stated | ({"unit": unit} if unit else {}),
        )

    def _check_options(self, options: ReadOptions) -> None:
        """Refuse an option that had no effect: whoever gave it took the file for something else."""
        kind = "a height map" if self.height_map else "a table" if self.has_columns else "points"
        idle = [] if self.height_map else ["pitch", "pitch_y", "height_scale", "depths", "intrinsics"]
        idle += [] if self.has_columns else ["columns"]
        given = [name for name in idle if getattr(options, name)]
        if given or options.height_map not in (None, self.height_map):
            raise RakelightError(
                f"The file holds {kind}, to which {[*given, 'height_map'][0]} does not apply."
            )

    def _valid(self, points: Floats, options: ReadOptions, is_mesh: bool, notices: list[str]) -> Bools:
        """Which records hold a measurement. A height map's have been sorted out already."""
        valid, heights = _finite(points), points[:, 2]
        if options.no_data is not None and not self.height_map:
            self.disputed.append(
                valid & np.isin(heights, [options.no_data, float(np.float32(options.no_data))])
            )
            valid &= ~self.disputed[-1]
        if invalid := len(points) - int(np.count_nonzero(valid)):
            notices.append(f"{invalid:,} invalid point{'s' * (invalid != 1)} skipped.")
        if self.height_map:
            return valid
        if not is_mesh and len(empty := _missing_returns(points, valid)):
            notices.append(f"{len(empty):,} points at 0, 0, 0 skipped: scanners write that for no return.")
            valid[empty] = False
        # An export's rows must stay those of its result, and a model's numbers are often round.
        if not (is_mesh or "anomaly_label" in self.fields):
            marked = no_data.markers(np.where(valid, heights, np.nan))
            if options.no_data is None:
                marked |= no_data.zeros_apart(np.where(valid & ~marked, heights, np.nan))
            if marked.any():
                notices += [*no_data.notice(heights, marked), f"{marked.sum():,} such points skipped."]
            valid &= ~marked
            self.disputed.append(marked)
        return valid


def faces_among(faces: Ints, kept: Bools) -> Ints | None:
    """The faces whose vertices are all kept, renumbered, or None if there are none."""
    if not kept.all():
        faces = (np.cumsum(kept) - 1)[faces[kept[faces].all(axis=1)]]
    return faces.astype(np.int32) if len(faces) else None


def placed(part: Records, pose: Floats) -> Records:
    """Moved by a 4×4 matrix. A mirror turns a face's winding round."""
    faces = None if part.faces is None else part.faces[:, :: 1 if np.linalg.det(pose) > 0 else -1]
    return Records(part.points @ pose[:3, :3].T + pose[:3, 3], part.fields, faces=faces)


def joined(scans: Sequence[Records], things: str = "scans") -> Records:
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
    starts = np.cumsum([0, *(len(scan.points) for scan in scans)])
    faces = [scan.faces + start for scan, start in zip(scans, starts, strict=False) if scan.faces is not None]
    notices = [f"{len(scans)} {things} were joined."]
    return Records(points, fields, scans[0].unit, np.concatenate(faces) if faces else None, notices=notices)


def _plain(values: Array) -> Array:
    """Contiguous and in this machine's byte order, so that it no longer holds on to the file's buffer."""
    return np.ascontiguousarray(values, values.dtype.newbyteorder("="))


def _finite(points: Floats) -> Bools:
    if len(points) and -FILLER < points.min() <= points.max() < FILLER:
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
