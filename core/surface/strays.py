"""Points that belong to no surface: dust, sparkle and reflections."""

from typing import NamedTuple

import numpy as np

from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.kernels import in_chunks, inner, kernel
from rakelight.core.surface.links import dot, gap_squared
from rakelight.core.surface.normals import plane_of

STRAY = 5.0  # in scatters: noise goes this far once in two million points
RARE = 0.002  # of the points: strays that are commoner than this hide each other
COMPANY = 2  # neighbours that leave the surface with a point, which makes it part of a mark
CLOSE = 4.0  # in deviations of the neighbours across their plane: company is about three points away at most
OWN, TRIMMED = 4, 3  # neighbours taken from a point's own site; and those that the plane may ignore
ALONE = 4.0  # in typical spacings: a point so far from its neighbours needs a flat sheet of them
SAG = 0.4  # in deviations of the neighbours along their plane: a point on a tight curve lies so far off it
FLAT = 0.15  # the thickness of such a sheet, over its radius


class Clusters(NamedTuple):
    """Points grouped into sites: site s owns `points[start[s]:start[s + 1]]`."""

    points: Floats
    start: Ints
    sites: Floats
    neighbours: Ints
    """A row per site: itself, and then the nearest."""
    normals: Floats
    thickness: Floats


def strays_of(clusters: Clusters, noise: float, spacing: float) -> Bools:
    """Per point: whether it stands alone over the surface that its neighbours make, or they make none."""
    strays = np.zeros(len(clusters.points), bool)
    in_chunks(_strays, len(clusters.sites), clusters, noise, spacing, strays)
    return strays


@kernel
def _strays(first: int, last: int, clusters: Clusters, noise: float, spacing: float, strays: Bools) -> None:
    points, start, sites, neighbours, normals, thickness = clusters
    room = neighbours.shape[1] + OWN
    near, gaps, around = np.empty(room, np.int64), np.empty(room), np.empty((room, 3))
    for site in range(first, last):
        # A stray tilts its own site's plane, but seldom that of the farthest neighbour.
        far, level = neighbours[site, -1], 0.0
        for other in neighbours[site, 1:]:
            level += dot(normals, far, sites, other) / (neighbours.shape[1] - 1)
        for i in range(start[site], start[site + 1]):
            if max(abs(dot(normals, far, points, i) - level), thickness[far]) > (STRAY - 1) * noise:
                count = _gather(clusters, site, i, near, gaps)
                close = 0
                for n in range(count):
                    close += gaps[n] < (ALONE * spacing) ** 2
                    for a in range(3):
                        around[n, a] = np.float64(points[near[n], a]) - points[i, a]
                strays[i] = _is_stray(around[:count], near[:count], noise, close <= COMPANY)


@inner
def _gather(clusters: Clusters, site: int, i: int, near: Ints, gaps: Floats) -> int:
    """Fill `near` with the nearest point of each neighbouring site, and a few of the same. Counts them."""
    count = 0
    for other in clusters.neighbours[site]:
        first, last = clusters.start[other], clusters.start[other + 1]
        end = count + min(OWN, last - first - 1) if other == site else count + 1
        gaps[count:end] = np.inf
        for j in range(first, last if end > count else first):
            gap, n = gap_squared(clusters.points, i, clusters.points, j), end - 1
            if j != i and gap < gaps[n]:
                while n > count and gaps[n - 1] > gap:
                    gaps[n], near[n], n = gaps[n - 1], near[n - 1], n - 1
                gaps[n], near[n] = gap, j
        count = end
    return count


@inner
def _is_stray(around: Floats, order: Ints, noise: float, alone: bool) -> bool:
    """Of a point at the origin of its neighbours. `order` is scratch space."""
    for n in range(len(order)):
        order[n] = n
    for kept in range(len(order), len(order) - TRIMMED - 1, -1):
        plane = plane_of(around, order[:kept])
        x, y, z = plane.normal
        if alone and kept == len(order) and plane.least + plane.level**2 / kept > FLAT**2 * plane.most:
            return True
        worst, most = 0, 0.0
        for n in range(kept):
            off = abs(
                x * around[order[n], 0] + y * around[order[n], 1] + z * around[order[n], 2] - plane.level
            )
            if off > most:
                worst, most = n, off
        order[worst], order[kept - 1] = order[kept - 1], order[worst]
    company = 0
    for n in range(len(order)):
        rise = (x * around[n, 0] + y * around[n, 1] + z * around[n, 2]) / plane.level
        company += rise < 0.5 and dot(around, n, around, n) < CLOSE**2 * plane.middle
    # Trimming and fitting leave about half of the scatter.
    least = max(STRAY * max(2 * np.sqrt(plane.least), noise), SAG * np.sqrt(plane.middle))
    return bool(company < COMPANY and abs(plane.level) > least)
