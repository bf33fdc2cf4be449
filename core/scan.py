"""One 3D scan, as read from a file."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from rakelight.core.errors import RakelightError
from rakelight.core.support.arrays import Array, Floats, Ints, read_only
from rakelight.core.support.data_sets import is_data_set, scan_parts

MILLIMETRES_PER_UNIT = {"µm": 0.001, "mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "ft": 304.8}


@dataclass(frozen=True, eq=False)
class Scan:
    """The valid points of a scan in file order, with everything that an export must give back."""

    points: Floats
    """(N, 3) float64, finite and read-only. A PyVista data set here brings its fields, faces and unit."""
    fields: dict[str, Array] = field(default_factory=dict)
    """Per-point values, N rows each: numbers, or strings for a table's text column.

    If the file states normals, under whatever names, they are also here as `nx`, `ny` and `nz`.
    """
    unit: str | None = None
    """A key of `MILLIMETRES_PER_UNIT`, or None if unknown."""
    faces: Ints | None = None
    """(F, 3) triangles of a mesh, anticlockwise seen from outside."""
    viewpoint: Floats | None = None
    """Where the scanner stood, as (x, y, z, 1), or the direction towards it, as (x, y, z, 0)."""
    source_rows: Ints | None = None
    """Each point's record in the file, or None if no record was skipped."""
    grid: tuple[int, int] | None = None
    """Rows and columns of a gridded scan, as seen from the scanner. See `pixel_numbers`."""
    height_map: bool = False
    """True if the file held only heights, so that pitch and scale came from `ReadOptions`."""
    skipped: int = 0
    """Records that held no valid point."""
    notices: tuple[str, ...] = ()
    """What the user should know about how the file was read."""
    path: Path | None = None
    pixels: Ints | None = None
    """Each point's pixel of the grid, unless the file's records run row by row from the top."""
    stated: dict[str, float | str] = field(default_factory=dict)
    """What the file itself states, under the names of `ReadOptions`, such as `unit` and `pitch`."""
    facet_errors: Floats | None = None
    """If the points are samples of a mesh: how far the facet of each may lie from the true surface."""

    def __post_init__(self) -> None:
        if is_data_set(self.points):
            for name, value in scan_parts(self.points).items():
                if name == "points" or getattr(self, name) is None:
                    object.__setattr__(self, name, value)
                elif name == "fields":
                    object.__setattr__(self, name, value | self.fields)
        points = np.ascontiguousarray(self.points, dtype=np.float64)
        if points.ndim != 2 or points.shape[1] != 3:
            raise RakelightError(f"Points must be an (N, 3) array, not one of shape {points.shape}.")
        if not np.isfinite(points).all():
            raise RakelightError("Points must be finite: remove the rows that hold NaN or infinity.")
        if self.unit is not None and self.unit not in MILLIMETRES_PER_UNIT:
            raise RakelightError(
                f"unit cannot be {self.unit!r}: choose one of {', '.join(MILLIMETRES_PER_UNIT)}."
            )
        for name, values in self.fields.items():
            if np.shape(values)[:1] != (len(points),):
                raise RakelightError(f"The field {name!r} must hold one row for each point.")
        object.__setattr__(self, "points", read_only(points))

    def __len__(self) -> int:
        return len(self.points)

    def pixel_numbers(self) -> Ints:
        """Each point's place in a gridded scan, counted row by row from the top left."""
        if self.pixels is not None:
            return self.pixels
        return np.arange(len(self)) if self.source_rows is None else self.source_rows


def as_scan(source: Scan | ArrayLike) -> Scan:
    """`source` itself, or a scan of a copy of an array or a PyVista data set."""
    if isinstance(source, Scan):
        return source
    if is_data_set(source):
        return Scan(source)  # type: ignore[arg-type]
    try:
        points = np.array(source, dtype=np.float64)
    except (TypeError, ValueError):
        raise RakelightError("Give a scan or an (N, 3) array of numbers; `read` opens a file.") from None
    return Scan(points)
