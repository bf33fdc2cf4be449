"""From the sites' estimate to every point's."""

from dataclasses import dataclass

import numpy as np

from rakelight.core.references.estimate import NOTABLE, Estimate
from rakelight.core.references.regions import Regions
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.kernels import in_chunks, kernel
from rakelight.core.surface.density import quick_tree
from rakelight.core.surface.links import Links, dot, gap_squared, spread, widened
from rakelight.core.surface.strays import STRAY
from rakelight.core.surface.surface import Surface

WALL_STEP = 2.0  # in scatters: depths that differ by much more lie on either side of a wall
OUTLINE = 1.8  # in scatters: where a defect ends, midway between noise and a clear displacement
SKIRT, WAVES = 0.25, 25.0  # wavy surface sags around a defect, by this share of its depth or so many waves
COVERED = 0.7  # in point spacings: with sound points so close beneath it, a region is a second layer


@dataclass(frozen=True, eq=False)
class Points:
    """A row per point of the surface, unless it says otherwise. Signs follow the sites' normals."""

    deviation: Floats
    region: Ints
    """Per site: the region that it is in or beside."""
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


def points_of(
    surface: Surface, estimate: Estimate, regions: Regions, texture: float, deviation: Floats | None = None
) -> Points:
    """`texture` is the scan's scatter beyond noise. `deviation` is each point's, if a source measured it."""
    deviation = deviations(surface, estimate) if deviation is None else deviation
    region = spread(surface.links, regions.numbers_of(regions.significant), 1)
    region = np.where(region, region, spread(surface.links, regions.number, 1)) * estimate.independent
    region *= estimate.group == estimate.group[regions.peak[region]]
    depth = np.zeros_like(deviation)
    sites = surface.sites, surface.start, surface.links, surface.area
    alike = np.where(region > 0, WALL_STEP * estimate.scatter, 0)
    in_chunks(_filter, len(region), surface.points, *sites, estimate.offset, alike, deviation, depth)
    depth *= surface.per_point(regions.side[region].astype(np.float32))
    top = regions.depth[region]
    skirt = np.minimum(SKIRT * top, np.maximum(WAVES * texture, OUTLINE * estimate.sigma))
    outline = np.maximum(np.minimum(OUTLINE * estimate.scatter, top / 2), skirt)
    reach = np.where(estimate.known, STRAY * np.hypot(estimate.scatter, estimate.sigma), 0)
    # What nearly stands out is no evidence of sound surface.
    faint = (regions.significance > NOTABLE) & ~regions.significant
    reach[faint[regions.number] & (np.abs(regions.level) > regions.depth[regions.number] / 3)] = 0
    agrees = np.abs(deviation) < surface.per_point(reach.astype(np.float32))
    return Points(deviation, region, outline + 1e-30, depth, agrees)


def doubled(surface: Surface, estimate: Estimate, regions: Regions) -> Bools:
    """Per region: whether the surface is still there beneath it, so that it is a ghost."""
    inside = regions.significant[regions.number]
    sites = np.flatnonzero(widened(surface.links, inside, 3) & estimate.known)
    rows, site = surface.points_of(sites), np.repeat(sites, np.diff(surface.start)[sites])
    deviation = deviations(surface, estimate)[rows] if len(rows) else np.zeros(0)
    level = np.abs(deviation) < 2 * estimate.scatter[site]
    off = np.flatnonzero(inside[site] & (np.abs(deviation) > STRAY * estimate.scatter[site]))
    off = off[:: 1 + len(off) // 50_000]
    if not level.any() or not len(off):
        return np.zeros(len(regions.size), bool)
    feet = surface.points[rows[off]] - deviation[off, None] * estimate.normal[site[off]]
    reach = COVERED * (surface.pitch / np.sqrt(surface.smoothed(surface.counts)))[site[off]]
    covered = quick_tree(surface.points[rows[level]]).query(feet, distance_upper_bound=reach.max())[0] < reach
    number = regions.number[site[off]]
    return np.bincount(number, covered - 0.6, len(regions.size)) > 0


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
