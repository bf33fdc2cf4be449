"""Even thinning: of points through space, and of sites along the surface."""

from typing import NamedTuple

import numpy as np

from rakelight.core.support.arrays import Floats, Ints, evenly
from rakelight.core.support.kernels import THREADS, at, in_chunks, inner, kernel
from rakelight.core.surface.links import Links, contracted, gap_squared, quick_tree

PROBED, CROWDED = 400, 64  # seeds that show their spacing; and those around a point that slow a hash grid


class Level(NamedTuple):
    """A thinned copy of the surface, each of whose nodes stands for a cell of sites."""

    sites: Ints
    """The site at each node."""
    cell: Ints
    """The node of each site."""
    links: Links


@kernel
def spread_out(points: Floats, radius: float) -> Ints:
    """In order, every point that is farther than `radius` from those taken before it."""
    mask = (1 << int(np.log2(len(points)) + 1)) - 1
    newest = np.full(mask + 1, -1, np.int32)  # per bucket of a hash grid whose cells are two radii wide
    older, taken, count = np.empty(len(points), np.int32), np.empty(len(points), np.int32), 0
    blocker = 0
    for i in range(len(points)):
        if count and gap_squared(points, i, points, blocker) < radius**2:
            continue
        x, y, z = points[i, 0] / radius, points[i, 1] / radius, points[i, 2] / radius
        free = True
        for corner in range(8):
            other = newest[_corner(x, y, z, corner) & mask]
            while free and other >= 0:
                blocker, other = taken[other], older[other]
                free = gap_squared(points, i, points, blocker) >= radius**2
            if not free:
                break
        if free:
            bucket = _bucket(x, y, z) & mask
            taken[count], older[count], newest[bucket], blocker = i, newest[bucket], count, i
            count += 1
    return taken[:count].copy()


def owners_of(points: Floats, seeds: Floats) -> Ints:
    """Each point's nearest seed. Nearly all have one within the seeds' spacing, which a hash grid finds."""
    tree, owners = quick_tree(seeds), np.empty(len(points), np.int64)
    radius = float(np.median(tree.query(evenly(seeds, PROBED), [2])[0]))
    in_chunks(_owners, len(points), points, seeds, radius, _hashed(seeds, radius), owners)
    left = np.flatnonzero(owners < 0)
    owners[left] = tree.query(points[left], workers=THREADS)[1]
    return owners


@kernel
def _hashed(points: Floats, radius: float) -> tuple[Ints, Ints]:
    """The last point in each bucket, and the one before each point in its own."""
    newest, older = np.full(4 << int(np.log2(len(points))), -1, np.int32), np.empty(len(points), np.int32)
    for i in range(len(points)):
        x, y, z = points[i, 0] / radius, points[i, 1] / radius, points[i, 2] / radius
        bucket = _bucket(x, y, z) & len(newest) - 1
        older[i], newest[bucket] = newest[bucket], i
    return newest, older


@kernel
def _owners(
    first: int, last: int, points: Floats, seeds: Floats, radius: float, grid: tuple[Ints, Ints], owners: Ints
) -> None:
    """−1 where no seed is within `radius`, or the seeds are too crowded."""
    newest, older = grid
    for i in range(first, last):
        x, y, z = np.float64(points[i, 0]), np.float64(points[i, 1]), np.float64(points[i, 2])
        best, least, tried = -1, radius**2, 0
        for corner in range(8):
            seed = newest[_corner(x / radius, y / radius, z / radius, corner) & len(newest) - 1]
            while seed >= 0 and tried < CROWDED:
                u, v, w = x - seeds[at(seed), 0], y - seeds[at(seed), 1], z - seeds[at(seed), 2]
                gap = u * u + v * v + w * w
                best, least = seed if gap < least else best, min(gap, least)
                seed, tried = older[at(seed)], tried + 1
        owners[i] = best if tried < CROWDED else -1


@inner
def _corner(x: float, y: float, z: float, corner: int) -> int:
    """One of the eight buckets that hold all within a radius of a place, which is given in radii."""
    return _bucket(x + (corner & 1) * 2 - 1, y + (corner & 2) - 1, z + (corner & 4) // 2 - 1)


@inner
def _bucket(x: float, y: float, z: float) -> int:
    return int(np.floor(x / 2)) * 73856093 + int(np.floor(y / 2)) * 19349663 + int(np.floor(z / 2)) * 83492791


def pyramid(sites: Floats, links: Links, pitch: Floats) -> list[Level]:
    """All sites, then levels of twice the spacing each, until one spans the scan."""
    everything = np.arange(len(sites), dtype=np.int32)
    levels = [Level(everything, everything, links)]
    radius = 1.55  # in pitches: a greedy packing at this radius keeps about a quarter
    while len(levels[-1].links.to):
        below = levels[-1]
        nodes, cell = _cells(sites[below.sites], below.links, radius * pitch[below.sites])
        levels.append(Level(below.sites[nodes], cell[below.cell], contracted(below.links, cell, len(nodes))))
        radius *= 2
    return levels


@kernel
def _cells(points: Floats, links: Links, radii: Floats) -> tuple[Ints, Ints]:
    """Seeds at least their `radii` apart along the links, and the nearest seed of every node.

    No node joins a seed that is over twice its own radius away, so a sparse place swallows no dense one.
    """
    cell, nearest = np.full(len(points), -1, np.int32), np.full(len(points), np.inf)
    seeds, queue, count = np.empty_like(cell), np.empty_like(cell), 0
    for seed in range(len(points)):
        if cell[seed] >= 0:
            continue
        seeds[count], cell[seed], nearest[seed], queue[0] = seed, count, 0.0, seed
        head, tail = 0, 1
        while head < tail:
            for e in range(links.start[queue[head]], links.start[queue[head] + 1]):
                other = links.to[e]
                gap = gap_squared(points, seed, points, other)
                reach = min(radii[seed], 2 * radii[other])
                if cell[other] != count and gap < min(nearest[other], reach**2):
                    cell[other], nearest[other], queue[tail] = count, gap, other
                    tail += 1
            head += 1
        count += 1
    return seeds[:count], cell
