"""A few points that stand off plain surface together: too few for a region, and too many for strays."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rakelight.core.estimates.estimate import SIGNIFICANT, Estimate
from rakelight.core.marks.points import agreeing
from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.support.statistics import quantiles
from rakelight.core.surface.density import quick_tree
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
    speck = connected_components(coo_array((np.ones(len(pairs)), pairs.T), (len(site),) * 2), directed=False)[
        1
    ]
    sizes = np.bincount(speck)
    # Each further point is beside a stray, and to the same side, by this chance.
    singles = np.count_nonzero(sizes == 1) + 1
    chance = min(singles / len(surface.points) * np.pi * BESIDE**2, 0.9)
    least = max(LEAST_SPECK_POINTS, 1 + np.log(CHANCE / singles) / np.log(chance))
    deepest = quantiles(np.abs(heights), speck, len(sizes), 1.0) * (sizes >= least)
    np.maximum.at(depths, site, deepest[speck])
    return depths
