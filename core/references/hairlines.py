"""Scratches and pinholes that are narrower than a site, and so show only in single points."""

from dataclasses import replace

import numpy as np

from rakelight.core.references.estimate import SIGNIFICANT, Estimate
from rakelight.core.references.points import Points
from rakelight.core.references.regions import Regions
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.surface.links import components, widened
from rakelight.core.surface.strays import STRAY
from rakelight.core.surface.surface import EDGE, Surface

LEAST_CHAIN_POINTS = 6  # significant points in one mark: leftover strays do not line up in such numbers
MOST_TURNING = EDGE / 3  # of the estimate's normals: beyond it, single points may miss a fine feature


def with_hairlines(
    surface: Surface, estimate: Estimate, regions: Regions, points: Points
) -> tuple[Regions, Points]:
    """With a further region for each chain of points that stand off plain surface."""
    rows = np.flatnonzero(~points.agrees)
    site = np.searchsorted(surface.start, rows, "right") - 1
    taken = ~estimate.known | (estimate.doubt > 0) | regions.significant[regions.number] | surface.borders
    free = ~widened(surface.links, taken | (surface.turning(estimate.normal, 1) > MOST_TURNING), 2)
    rows, site = rows[free[site]], site[free[site]]
    ratios = points.deviation[rows] / np.hypot(estimate.scatter, estimate.sigma)[site]
    touched = np.bincount(site, minlength=len(free)) > 0
    chain = components(surface.links, widened(surface.links, touched).astype(np.int32))
    # A scratch throws up a lip, so a chain is on the side to which it reaches farthest.
    own = ratios * np.bincount(chain[site], ratios**5)[chain[site]] > 0
    order = np.flatnonzero(own)[np.argsort(np.abs(ratios[own]), kind="stable")]
    level, farthest = np.zeros((2, len(free)))
    level[site[order]], farthest[site[order]] = points.deviation[rows[order]], np.abs(ratios[order])
    counts = np.bincount(chain[site], own & (np.abs(ratios) > SIGNIFICANT), chain.max() + 1)
    kept = np.flatnonzero(counts >= LEAST_CHAIN_POINTS)
    if not len(kept):
        return regions, points
    added = np.where(np.isin(chain, kept) & (level != 0), np.searchsorted(kept, chain) + len(regions.size), 0)
    at = np.flatnonzero(added)
    at = at[np.argsort(farthest[at], kind="stable")]
    peaks = np.zeros(len(kept), int)
    peaks[added[at] - len(regions.size)] = at
    found = own & (added[site] > 0)
    depth = points.depth.copy()
    depth[surface.points_of(at)] = 0
    depth[rows[found]] = np.abs(points.deviation[rows[found]])
    outline = np.where(added, STRAY * estimate.scatter / 2, points.outline)
    return _joined(regions, added, level, peaks, farthest[peaks]), replace(
        points, region=np.where(added, added, points.region), outline=outline, depth=depth
    )


def with_scratches(
    surface: Surface, estimate: Estimate, regions: Regions, points: Points, scratch: Ints, level: Floats
) -> tuple[Regions, Points]:
    """With one region for each numbered `scratch`, whose deepest points have the given `level`."""
    at = np.flatnonzero(scratch)
    if not len(at):
        return regions, points
    at = at[np.argsort(np.abs(level[at]), kind="stable")]
    peaks, added = np.zeros(scratch.max(), int), np.where(scratch, scratch + len(regions.size) - 1, 0)
    peaks[scratch[at] - 1] = at
    rows, depth = surface.points_of(at), points.depth.copy()
    depth[rows] = np.maximum(
        points.deviation[rows] * np.sign(level[at]).repeat(np.diff(surface.start)[at]), 0
    )
    noise = np.median(estimate.scatter)
    points = replace(
        points,
        region=np.where(added, added, points.region),
        outline=np.where(added, STRAY * noise / 2, points.outline),
        depth=depth,
    )
    significance = np.maximum(np.abs(level[peaks]) / noise, 1.5 * SIGNIFICANT)
    return _joined(regions, added, level, peaks, significance), points


def _joined(regions: Regions, added: Ints, level: Floats, peaks: Ints, significance: Floats) -> Regions:
    number = np.where(added, added, regions.number)
    return Regions(
        number,
        np.where(added, level, regions.level),
        np.r_[regions.side, np.sign(level[peaks])],
        np.bincount(number, minlength=len(regions.size) + len(peaks)),
        np.r_[regions.depth, np.abs(level[peaks])],
        np.r_[regions.significance, significance],
        np.r_[regions.peak, peaks],
        regions.chains + len(peaks),
    )
