"""How deep each point of a region lies, with its noise averaged down but its walls left sharp."""

import numpy as np

from rakelight.core.references.smooth.candidates.weighing import Candidate
from rakelight.core.references.smooth.patches.fit import offset
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import kernel
from rakelight.core.surface.links import Links, gap_squared
from rakelight.core.surface.surface import Surface

ALIKE = 2.0  # in noise deviations: depths that differ by much more lie on either side of a wall


def depths_in(surface: Surface, candidate: Candidate) -> tuple[Ints, Floats]:
    """The points of a candidate's region and of the sites next to it, and their depths towards its side."""
    region = candidate.region
    points, depths = _depths(
        surface.points,
        surface.start,
        surface.sites,
        surface.area,
        surface.links,
        region.sites,
        region.size,
        region.patch,
        ALIKE * candidate.noise,
    )
    return points, region.side * depths


@kernel
def _depths(
    points: Floats,
    start: Ints,
    centres: Floats,
    area: Floats,
    links: Links,
    sites: Ints,
    size: int,
    patch: Floats,
    alike: float,
) -> tuple[Ints, Floats]:
    """A bilateral filter over each point, the rest of its site and the sites around."""
    rank, total = np.full(len(centres), -1, np.int32), 0
    for n, site in enumerate(sites):
        rank[site], total = n, total + start[site + 1] - start[site]
    found, depths, count = np.empty(total, np.int32), np.empty(total, np.float32), 0
    near, level = np.empty(32, np.int32), np.empty(32)
    for site in sites:
        near[0], many, touches = site, 1, rank[site] < size
        for other in links.to[links.start[site] : links.start[site + 1]]:
            if rank[other] >= 0 and many < len(near):
                near[many], many, touches = other, many + 1, touches or rank[other] < size
        if not touches:
            continue
        for n in range(many):
            level[n] = offset(patch, centres, near[n])[0]
        for i in range(start[site], start[site + 1]):
            own = offset(patch, points, i)[0]
            depth, weight = own, 1.0
            for n in range(many):
                apart = gap_squared(points, i, centres, near[n]) / (1.5 * area[site])
                others = start[near[n] + 1] - start[near[n]] - (n == 0)
                share = others * np.exp(-apart - 0.5 * ((level[n] - own) / alike) ** 2)
                depth, weight = depth + share * level[n], weight + share
            found[count], depths[count] = i, depth / weight
            count += 1
    return found[:count], depths[:count]
