"""Scratches and pinholes that are narrower than a site, and so show only in single points."""

import numpy as np

from rakelight.core.estimates.estimate import SIGNIFICANT, Estimate
from rakelight.core.marks.points import agreeing
from rakelight.core.marks.table import Kind, Proposal
from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.surface.links import components, widened
from rakelight.core.surface.surface import Surface

LEAST_CHAIN_POINTS = 6  # significant points in one mark: leftover strays do not line up in such numbers


def hairlines(surface: Surface, estimate: Estimate, deviation: Floats, free: Bools) -> Proposal:
    """A mark for each chain of points that stand off `free` surface. `deviation` is each point's."""
    rows = np.flatnonzero(~agreeing(surface, estimate, deviation))
    site = np.searchsorted(surface.start, rows, "right") - 1
    rows, site = rows[free[site]], site[free[site]]
    ratios = deviation[rows] / np.hypot(estimate.scatter, estimate.sigma)[site]
    touched = np.bincount(site, minlength=len(free)) > 0
    chain = components(surface.links, widened(surface.links, touched).astype(np.int32))
    # A scratch throws up a lip, so a chain is on the side to which it reaches farthest.
    own = ratios * np.bincount(chain[site], ratios**5)[chain[site]] > 0
    order = np.flatnonzero(own)[np.argsort(np.abs(ratios[own]), kind="stable")]
    level, farthest = np.zeros((2, len(free)))
    level[site[order]], farthest[site[order]] = deviation[rows[order]], np.abs(ratios[order])
    # Noise reaches as far to the other side, and a lip does not.
    counts = np.bincount(chain[site], (2 * own - 1) * (np.abs(ratios) > SIGNIFICANT), chain.max() + 1)
    return Proposal.of_heights(
        Kind.LINE, chain * ((counts >= LEAST_CHAIN_POINTS)[chain] & (level != 0)), level, farthest
    )
