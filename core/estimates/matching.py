"""Laying points on a surface under rigid motions: the nearest site, the distance, and the best fit."""

from typing import NamedTuple

import numpy as np

from rakelight.core.geometry.icp import DAMPING, OFFSET, WEIGHT, improve
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.kernels import at, in_chunks, inner, kernel, wide
from rakelight.core.surface.links import Links
from rakelight.core.surface.surface import Surface

CELLS_PER_SITE = 6  # of the grid from which the search for the nearest site starts
FACING = 0.3  # cosine between a point's normal and its twin's, below which they are on different faces


class Target(NamedTuple):
    """A surface, ready to be searched."""

    sites: Floats
    normals: Floats
    links: Links
    pitch: Floats
    borders: Bools
    grid: Ints
    """A site near each cell."""
    corner: Floats
    step: float
    clear: float = np.inf
    """In pitches: a point that is farther from all faces has an offset whichever way it faces."""


class Movers(NamedTuple):
    """What is moved."""

    points: Floats
    normals: Floats


class Matches(NamedTuple):
    """Where moved points land."""

    offset: Floats
    """Along the target's normal; NaN where there is no surface to compare with."""
    twin: Ints
    """The nearest site."""


def target_of(surface: Surface) -> Target:
    """The grid has cubic cells, and a flat surface needs only one layer of them."""
    low, high = np.quantile(surface.sites[:: 1 + len(surface.sites) // 5000], [0.002, 0.998], axis=0)
    step = surface.site_spacing
    while np.prod((high - low) / step + 1) > CELLS_PER_SITE * len(surface.sites):
        step *= 1.2
    grid = np.full(((high - low) // step + 1).astype(int), -1, np.int32)
    cells = np.clip((surface.sites - low) // step, 0, np.array(grid.shape) - 1).astype(int)
    grid[tuple(cells.T)] = np.arange(len(cells))
    _fill(grid, (surface.sites - low) / step - 0.5)
    return Target(
        surface.sites, surface.normals, surface.links, surface.pitch, surface.borders, grid, low, step
    )


def compare(target: Target, movers: Movers, motions: Floats, which: Ints, rows: Ints) -> Matches:
    """Move each of `movers[rows]` by `motions[which]`, which are 4×4. `which` broadcasts with `rows`."""
    which, rows = np.broadcast_arrays(which, rows)
    matches = Matches(np.empty(rows.shape, np.float32), np.empty(rows.shape, np.int32))
    flat = Matches(matches.offset.ravel(), matches.twin.ravel())
    pairs = np.stack([which.ravel(), rows.ravel()], axis=1, dtype=np.int32)
    in_chunks(_compare, rows.size, target, movers, np.ascontiguousarray(motions), pairs, flat)
    return matches


def compare_all(target: Target, movers: Movers, motions: Floats, rows: Ints) -> Matches:
    """A row for each motion. `rows` is one list for all of them, or one for each."""
    return compare(target, movers, motions, np.arange(len(motions))[:, None], rows)


def refined(target: Target, movers: Movers, motions: Floats, rows: Ints, scales: Floats) -> Floats:
    """Robust point-to-plane ICP of each motion on its `rows`: a step for each of `scales`.

    A point at distance d has the weight (1 + d² / scale²)⁻².
    """
    rows = np.broadcast_to(rows, (len(motions), rows.shape[-1])).astype(np.int32, order="C")
    motions = np.array(motions, float, order="C")
    in_chunks(_refine, len(motions), target, movers, motions, rows, np.array(scales, float))
    return motions


def rigid(turns: Floats, start: Floats, end: Floats) -> Floats:
    """The 4×4 motions that turn about `start`, and take it to `end`."""
    motions = np.zeros((*turns.shape[:-2], 4, 4))
    motions[..., :3, :3], motions[..., 3, 3] = turns, 1
    motions[..., :3, 3] = end - (turns @ start[..., None])[..., 0]
    return motions


def moved(motions: Floats, points: Floats) -> Floats:
    """(motions, points, 3)."""
    images: Floats = points @ motions[:, :3, :3].mT + motions[:, None, :3, 3]
    return images


@kernel
def _fill(grid: Ints, places: Floats) -> None:
    """Give each empty cell the nearest of its neighbours' sites, in two sweeps. `places` are in cells."""
    nx, ny, nz = grid.shape
    for way in (1, -1):
        for x in range(0 if way > 0 else nx - 1, nx if way > 0 else -1, way):
            for y in range(0 if way > 0 else ny - 1, ny if way > 0 else -1, way):
                for z in range(0 if way > 0 else nz - 1, nz if way > 0 else -1, way):
                    least = np.inf
                    for a, b, c in ((x, y, z), (x - way, y, z), (x, y - way, z), (x, y, z - way)):
                        if 0 <= a < nx and 0 <= b < ny and 0 <= c < nz and grid[a, b, c] >= 0:
                            site = grid[a, b, c]
                            gap = _gap(places, site, x, y, z)
                            if gap < least:
                                least, grid[x, y, z] = gap, site


@inner
def _gap(points: Floats, i: int, x: float, y: float, z: float) -> float:
    return float((points[i, 0] - x) ** 2 + (points[i, 1] - y) ** 2 + (points[i, 2] - z) ** 2)


@inner
def _nearest(target: Target, x: float, y: float, z: float, best: int) -> int:
    """Downhill along the links, from the site `best` or, if that is −1, from the grid's guess."""
    grid, corner, sites, (start, to) = target.grid, target.corner, target.sites, target.links
    if best < 0:
        best = grid[
            int(min(max((x - corner[0]) / target.step, 0), grid.shape[0] - 1)),
            int(min(max((y - corner[1]) / target.step, 0), grid.shape[1] - 1)),
            int(min(max((z - corner[2]) / target.step, 0), grid.shape[2] - 1)),
        ]
        best = max(best, 0)
    least, here = _gap(sites, best, x, y, z), -1
    while here != best:
        here = best
        for e in range(start[here], start[here + 1]):
            other = at(to[at(e)])
            gap = _gap(sites, other, x, y, z)
            best, least = other if gap < least else best, min(gap, least)
    return int(best)


@inner
def _turned(motions: Floats, m: int, vectors: Floats, i: int, weight: float) -> tuple[float, float, float]:
    x, y, z = vectors[i, 0], vectors[i, 1], vectors[i, 2]
    return (
        motions[m, 0, 0] * x + motions[m, 0, 1] * y + motions[m, 0, 2] * z + weight * motions[m, 0, 3],
        motions[m, 1, 0] * x + motions[m, 1, 1] * y + motions[m, 1, 2] * z + weight * motions[m, 1, 3],
        motions[m, 2, 0] * x + motions[m, 2, 1] * y + motions[m, 2, 2] * z + weight * motions[m, 2, 3],
    )


@inner
def _match(target: Target, movers: Movers, motions: Floats, m: int, i: int, near: int) -> tuple[float, int]:
    """A match is judged by how far aside it lies, so a point far below the surface still has one.

    Half the difference of the two normals takes out the curvature between the point and its twin.
    """
    x, y, z = _turned(motions, m, movers.points, i, 1.0)
    a, b, c = _turned(motions, m, movers.normals, i, 0.0)
    twin, normals = _nearest(target, x, y, z, near), target.normals
    x, y, z = x - target.sites[twin, 0], y - target.sites[twin, 1], z - target.sites[twin, 2]
    rise = x * normals[twin, 0] + y * normals[twin, 1] + z * normals[twin, 2]
    cosine = a * normals[twin, 0] + b * normals[twin, 1] + c * normals[twin, 2]
    aside, pitch = np.sqrt(max(x * x + y * y + z * z - rise**2, 0.0)), target.pitch[twin]
    other_face = cosine < FACING and abs(rise) < target.clear * pitch
    # Beside a border, the true twin of a point that lies well off may be what the scan lacks.
    if other_face or aside > pitch + abs(rise) / 4 or (target.borders[twin] and abs(rise) > pitch):
        return np.nan, twin
    return rise + (x * a + y * b + z * c - rise * cosine) / 2 * (aside < pitch and cosine > FACING), twin


@kernel
def _compare(
    first: int, last: int, target: Target, movers: Movers, motions: Floats, pairs: Ints, matches: Matches
) -> None:
    for n in range(first, last):
        matches.offset[n], matches.twin[n] = np.nan, 0
        m, i = pairs[n, 0], pairs[n, 1]
        if m >= 0 and i >= 0:
            matches.offset[n], matches.twin[n] = _match(target, movers, motions, m, i, wide(-1))


@kernel
def _refine(
    first: int, last: int, target: Target, movers: Movers, motions: Floats, rows: Ints, scales: Floats
) -> None:
    pairs, system, twins = np.empty((rows.shape[1], 8)), np.empty((6, 7)), np.empty(rows.shape[1], np.int64)
    for m in range(first, last):
        for step, scale in enumerate(scales):
            count = 0
            for n in range(rows.shape[1]):
                if rows[m, n] < 0:
                    continue
                offset, twin = _match(target, movers, motions, m, rows[m, n], twins[n] if step else -1)
                twins[n] = -1 if np.isnan(offset) else twin
                if twins[n] >= 0:
                    x, y, z = _turned(motions, m, movers.points, rows[m, n], 1.0)
                    pairs[count, 0], pairs[count, 1], pairs[count, 2] = x, y, z
                    for a in range(3):
                        pairs[count, 3 + a] = target.normals[twin, a]
                    pairs[count, OFFSET], pairs[count, WEIGHT] = offset, 1 / (1 + (offset / scale) ** 2) ** 2
                    count += 1
            improve(motions[m], pairs[:count], DAMPING, system)
