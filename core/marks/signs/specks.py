"""A few points that stand off plain surface together: too few for a region, and too many for strays."""

import numpy as np

from rakelight.core.estimates.estimate import SIGNIFICANT, Estimate
from rakelight.core.marks.points import agreeing
from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.support.statistics import quantiles
from rakelight.core.surface.links import groups, quick_tree
from rakelight.core.surface.surface import Surface

BESIDE = 1.6  # in point spacings along the surface: as far as the diagonal neighbours on a grid
LEAST_SPECK_POINTS = 2  # points in a speck, on a scan without strays
CHANCE = 0.02  # specks that the strays of a scan may make by chance


def specks(surface: Surface, estimate: Estimate, deviation: Floats, free: Bools) -> Floats:
    """The depth of the speck that a `free` site holds. Strays count too: a fine pit is taken for those."""
    rows = np.flatnonzero(~agreeing(surface, estimate, deviation))
    site, where = np.searchsorted(surface.start, rows, "right") - 1, surface.points[rows]
    if len(surface.stray_points):
        site = np.r_[site, quick_tree(surface.sites).query(surface.stray_points)[1]]
        where = np.r_[where, surface.stray_points]
    rise = np.vecdot(where - surface.sites[site], estimate.normal[site])
    feet, heights = where - rise[:, None] * estimate.normal[site], rise + estimate.offset[site]
    off = free[site] & (np.abs(heights) > SIGNIFICANT * estimate.scatter[site])
    off &= np.linalg.norm(feet - surface.sites[site], axis=1) < 2 * surface.pitch[site]
    site, feet, heights, depths = site[off], feet[off], heights[off], np.zeros(len(free))
    if len(site) < LEAST_SPECK_POINTS:
        return depths
    pairs = quick_tree(feet).query_pairs(BESIDE * surface.spacing, output_type="ndarray")
    pairs = pairs[heights[pairs].prod(axis=1) > 0]
    speck = groups(len(site), *pairs.T)
    sizes = np.bincount(speck)
    low, high = (quantiles(heights, speck, len(sizes), share) for share in (0.0, 1.0))
    # Each further point is beside a stray, and about as far off, by this chance.
    singles = np.sort(heights[sizes[speck] == 1])
    ends = np.searchsorted(singles, (low - np.abs(low) / 2, high + np.abs(high) / 2))
    chance = np.minimum((ends[1] - ends[0] + 1) / len(surface.points) * np.pi * BESIDE**2, 0.9)
    least = np.maximum(LEAST_SPECK_POINTS, 1 + np.log(CHANCE / (len(singles) + 1)) / np.log(chance))
    np.maximum.at(depths, site, (np.maximum(high, -low) * (sizes >= least))[speck])
    return depths
