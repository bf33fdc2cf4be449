"""Values on the sites, seen at any width. The surface's levels are a ladder, and a width blends two rungs."""

import numpy as np

from rakelight.core.estimates.spans.scales import STEP
from rakelight.core.support.arrays import Floats
from rakelight.core.surface.links import NEIGHBOURS, averaged
from rakelight.core.surface.surface import Surface

LINKED = NEIGHBOURS + 1  # sites in the mean over one and its links


def refined(surface: Surface, number: int, values: Floats) -> Floats:
    """From a value per node of that level to one per site, smoothed on each level between."""
    for n in range(min(number, len(surface.levels) - 1), 0, -1):
        below = surface.levels[n - 1]
        values = averaged(below.links, values[surface.levels[n].cell[below.sites]], np.ones(len(below.sites)))
    return values


def pooled(surface: Surface, values: Floats, weights: Floats, size: float) -> Floats:
    """Σⱼ Kᵢⱼ wⱼ vⱼ / Σⱼ Kᵢⱼ wⱼ, where K is a bell along the surface that covers about `size` sites."""
    if size <= 1:
        return values
    sizes = np.r_[1, LINKED * float(STEP) ** np.arange(len(surface.levels))]
    rung, share = divmod(float(np.interp(np.log(size), np.log(sizes), np.arange(len(sizes)) - 1)), 1)

    def summed(each: Floats, number: int) -> Floats:
        if number < 0:
            return each
        level = surface.level(number)
        means = np.bincount(level.cell, each) / np.bincount(level.cell)
        return refined(surface, number, averaged(level.links, means, np.ones(len(means))))

    total, weight = (
        (1 - share) * summed(each, int(rung)) + share * summed(each, int(rung) + 1)
        for each in (weights * values, weights)
    )
    return total / (weight + 1e-30)
