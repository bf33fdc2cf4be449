"""From the sites' estimate to every point's."""

from dataclasses import dataclass

import numpy as np

from rakelight.core.estimates.estimate import NOTABLE, Estimate
from rakelight.core.marks.choosing import Chosen
from rakelight.core.marks.table import Kind
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.kernels import in_chunks, kernel
from rakelight.core.surface.links import Links, dot, gap_squared, spread
from rakelight.core.surface.strays import STRAY
from rakelight.core.surface.surface import Surface

WALL_STEP = 2.0  # in scatters: depths that differ by much more lie on either side of a wall
OUTLINE = 1.8  # in scatters: where a defect ends, midway between noise and a clear displacement
SKIRT, WAVES = 0.25, 25.0  # wavy surface sags around a defect, by this share of its depth or so many waves


@dataclass(frozen=True, eq=False)
class Points:
    """A row per point of the surface, unless it says otherwise. Signs follow the sites' normals."""

    deviation: Floats
    region: Ints
    """Per site: the region that it is in or beside."""
    side: Floats
    """Per site: 1 if that lies along its normal there, −1 if against it, and 0 without a region."""
    outline: Floats
    """Per site: the depth at which that ends."""
    depth: Floats
    """Towards its region's side, with the noise averaged down but walls left sharp. 0 outside regions."""
    agrees: Bools
    """Whether there is an estimate, and the point is as near to it as sound surface is."""


def deviations(surface: Surface, estimate: Estimate) -> Floats:
    """Each point's signed distance from the estimated surface's tangent plane at its site."""
    values = np.empty(len(surface.points), np.float32)
    levels = estimate.offset - np.vecdot(estimate.normal, surface.sites)
    in_chunks(_deviations, len(levels), surface.points, surface.start, estimate.normal, levels, values)
    return values


def agreeing(surface: Surface, estimate: Estimate, deviation: Floats) -> Bools:
    """Per point: whether there is an estimate, and the point is as near to it as sound surface is."""
    reach = np.where(estimate.known, STRAY * np.hypot(estimate.scatter, estimate.sigma), 0)
    return np.abs(deviation) < surface.per_point(reach.astype(np.float32))


def points_of(surface: Surface, found: Chosen, texture: float, deviation: Floats | None = None) -> Points:
    """`texture` is the scan's scatter beyond noise. `deviation` is each point's, if a nominal measured it."""
    estimate, regions, kind = found.estimate, found.regions, found.marks.kind
    deviation = deviations(surface, estimate) if deviation is None else deviation
    # The depth of a novel mark or a sign is that of its sites, and that of a line is each point's own.
    pooled, fine = (kind == Kind.NOVEL) | (kind >= Kind.ABSENT), kind == Kind.LINE
    region = regions.numbers_of(regions.significance > NOTABLE)
    for wider in (regions.significant, regions.size > 0):
        beside = spread(surface.links, regions.numbers_of(wider & ~pooled & ~fine), 1) * estimate.independent
        region = np.where(region, region, beside * (estimate.group == estimate.group[regions.peak[beside]]))
    side = np.where(pooled[region], np.sign(regions.level), regions.side[region])
    depth = np.zeros_like(deviation)
    sites = surface.sites, surface.start, surface.links, surface.area
    alike = np.where((region > 0) & ~(pooled | fine)[region], WALL_STEP * estimate.scatter, 0)
    in_chunks(_filter, len(region), surface.points, *sites, estimate.offset, alike, deviation, depth)
    for chosen, values in ((pooled, None), (fine, deviation)):
        rows = surface.points_of(at := np.flatnonzero(chosen[region]))
        depth[rows] = regions.level[at].repeat(np.diff(surface.start)[at]) if values is None else values[rows]
    depth *= surface.per_point(side.astype(np.float32))
    top = regions.depth[region]
    skirt = np.minimum(SKIRT * top, np.maximum(WAVES * texture, OUTLINE * estimate.sigma))
    outline = np.maximum(np.minimum(OUTLINE * estimate.scatter, top / 2), skirt)
    outline = np.select(
        [pooled[region], fine[region]], [np.abs(regions.level) / 4, STRAY * estimate.scatter / 2], outline
    )
    return Points(deviation, region, side, outline + 1e-30, depth, agreeing(surface, estimate, deviation))


@kernel
def _deviations(
    first: int, last: int, points: Floats, start: Ints, normals: Floats, levels: Floats, values: Floats
) -> None:
    for site in range(first, last):
        for i in range(start[site], start[site + 1]):
            values[i] = levels[site] + dot(normals, site, points, i)


@kernel
def _filter(
    first: int,
    last: int,
    points: Floats,
    sites: Floats,
    start: Ints,
    links: Links,
    area: Floats,
    offset: Floats,
    alike: Floats,
    deviation: Floats,
    depth: Floats,
) -> None:
    """A bilateral filter over each point, the rest of its site and the sites around."""
    for site in range(first, last):
        for i in range(start[site], start[site + 1] if alike[site] else 0):
            total, weight = np.float64(deviation[i]), 1.0
            for e in range(links.start[site] - 1, links.start[site + 1]):
                other = site if e < links.start[site] else links.to[e]
                apart = gap_squared(points, i, sites, other) / (1.5 * area[site])
                unlike = ((offset[other] - deviation[i]) / alike[site]) ** 2 / 2
                share = (start[other + 1] - start[other] - (other == site)) * np.exp(-apart - unlike)
                total, weight = total + share * offset[other], weight + share
            depth[i] = total / weight
