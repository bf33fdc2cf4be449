"""What a file tells of which side of the surface is outside: its normals, or the rays of its camera."""

import numpy as np

from rakelight.core.io.fields import by_spelling
from rakelight.core.support.arrays import Array, Floats, Ints

NORMALS = ("nx", "ny", "nz")
_SEPARATE = (NORMALS, ("normalx", "normaly", "normalz"), ("normals0", "normals1", "normals2"))
_TOGETHER = ("normals", "normal")

SAMPLED_ROWS, SAMPLED_POINTS = 64, 10_000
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


def camera_of(points: Floats, grid: tuple[int, int], pixels: Ints | None) -> Floats | None:
    """The origin as a viewpoint, if the grid's points lie on evenly spaced rays from it along z.

    A camera's pixels step evenly in x/z and y/z whatever the depth, and a profiler's in x and y. The steps
    are compared over the whole image, where noise matters least, and between neighbours, where a lens's
    distortion does.
    """
    seen = np.flatnonzero(np.isfinite(points).all(axis=1) & (points[:, 2] != 0))
    spread = seen[:: 1 + len(seen) // SAMPLED_POINTS]
    places = spread if pixels is None else pixels[spread]
    even = len(spread) > 3 and _rays_are_linear(points[spread], np.divmod(places, grid[1]))
    if even or (pixels is None and _rays_step_evenly(points.reshape(*grid, 3))):
        return np.array([0.0, 0.0, 0.0, 1.0])
    return None


def _rays_are_linear(points: Floats, place: tuple[Ints, Ints]) -> bool:
    basis = np.column_stack([*place, np.ones(len(points))])
    across, depth = points[:, :2], points[:, 2:]
    of_points, of_rays = (each - basis @ np.linalg.lstsq(basis, each)[0] for each in (across, across / depth))
    return _is_evener(np.abs(of_rays * depth), np.abs(of_points), across)


def _rays_step_evenly(image: Floats) -> bool:
    rows = image[:: max(len(image) // SAMPLED_ROWS, 1)]
    across, depth = rows[..., :2], rows[..., 2:]
    of_rays = np.abs(np.diff(across / depth, 2, axis=1) * depth[:, 1:-1])
    return _is_evener(of_rays, np.abs(np.diff(across, 2, axis=1)), across[:, 1:-1])


def _is_evener(of_rays: Floats, of_points: Floats, across: Floats) -> bool:
    seen = np.isfinite(of_points + of_rays)
    rounding = np.finfo(np.float32).eps * np.abs(across)
    return bool(of_points[seen].sum() > EVENER * (of_rays + rounding)[seen].sum())
