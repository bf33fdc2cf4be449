"""What a file tells of which side of the surface is outside: its normals, or the rays of its camera."""

import numpy as np

from rakelight.core.io.fields import by_spelling
from rakelight.core.support.arrays import Array, Floats

NORMALS = ("nx", "ny", "nz")
_SEPARATE = (NORMALS, ("normalx", "normaly", "normalz"), ("normals0", "normals1", "normals2"))
_TOGETHER = ("normals", "normal")

SAMPLED_ROWS = 64
EVENER = 4.0
"""How much more even than a grid's points its rays must be, for the grid to be a camera's."""


def normal_fields(fields: dict[str, Array]) -> dict[str, Array]:
    """nx, ny and nz from fields that spell them in any usual way, or nothing."""
    spelt = by_spelling(fields)
    for names in _SEPARATE:
        if all(name in spelt and spelt[name].ndim == 1 for name in names):
            return {normal: spelt[name] for normal, name in zip(NORMALS, names, strict=True)}
    for name in _TOGETHER:
        if name in spelt and spelt[name].shape[1:] == (3,):
            return dict(zip(NORMALS, spelt[name].T, strict=True))
    return {}


def with_normals(fields: dict[str, Array]) -> dict[str, Array]:
    """The fields, and nx, ny and nz as second names for normals that the file calls otherwise."""
    return fields | normal_fields(fields) if fields.keys().isdisjoint(NORMALS) else fields


def without_second_names(fields: dict[str, Array]) -> dict[str, Array]:
    """The fields that `with_normals` was given."""
    others = {name: values for name, values in fields.items() if name not in NORMALS}
    stated = normal_fields(others)
    same = all(name in fields and np.array_equal(fields[name], stated[name], True) for name in stated)
    return others if stated and same else fields


def camera_of(points: Floats, grid: tuple[int, int]) -> Floats | None:
    """The origin as a viewpoint, if the grid's points lie on evenly spaced rays from it along z.

    A camera's pixels step evenly in x/z and y/z whatever the depth, and a profiler's in x and y.
    """
    rows = points.reshape(*grid, 3)[:: max(grid[0] // SAMPLED_ROWS, 1)]
    across, depth = rows[..., :2], rows[..., 2:]
    of_points = np.abs(np.diff(across, 2, axis=1))
    of_rays = np.abs(np.diff(across / depth, 2, axis=1) * depth[:, 1:-1])
    seen = np.isfinite(of_points + of_rays)
    rounding = np.finfo(np.float32).eps * np.abs(across[:, 1:-1])
    uneven = of_points[seen].sum() > EVENER * (of_rays + rounding)[seen].sum()
    return np.array([0.0, 0.0, 0.0, 1.0]) if uneven else None
