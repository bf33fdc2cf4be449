"""Surface that no smooth reference explains: threads, ribs, knurls."""

import numpy as np

from rakelight.core.references.smooth.patches.ladder import Rung
from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.surface.links import averaged
from rakelight.core.surface.noise import PLANE_FIT, Noise
from rakelight.core.surface.surface import Surface

STEEP = 0.02  # scatter over patch radius: gentler relief is waviness, against which defects are still judged
SHAPED = 2.5  # scatter over the noise at the same place: more than noise or a random texture leaves
LOUD = 6.0  # scatter over the scan's typical noise: texture too fine to tell from noise
MOST = 0.4  # share of the surface around that must look so: random texture does here and there
REPEATS = 10  # a patch must fit into the scan this often for its scatter to be texture and not form


def textured(surface: Surface, rungs: list[Rung], noise: Noise) -> Bools:
    """Per site: whether some rung leaves steep relief that the next, twice as wide, does not exceed.

    A part's form leaves more at each rung than at the one before. A repeating feature peaks at its own size.
    """
    scatters = [_around(rung, rung.offsets.scatter) for rung in rungs]
    here = np.maximum(PLANE_FIT * _around(rungs[0], surface.thickness[rungs[0].level.sites]), noise.floor)
    found = np.zeros(len(here), bool)
    for rung, scatter, wider in zip(rungs, scatters, scatters[1:], strict=False):
        if rung.size * REPEATS <= len(here):
            steep = scatter > STEEP * surface.site_spacing * np.sqrt(rung.size / np.pi)
            found |= (
                steep & (scatter > np.minimum(SHAPED * here, LOUD * noise.least)) & (wider < 1.2 * scatter)
            )
    wide = rungs[min(1, len(rungs) - 1)]
    return _around(wide, found[wide.level.sites] + 1.0) > 1 + MOST


def _around(rung: Rung, values: Floats) -> Floats:
    """Per site, the mean of a value at the rung's nodes over the nearby patches' cells, leaving out zeros."""
    cell, count = rung.cell[rung.level.sites], len(rung.patches.rows)
    weights = np.bincount(cell, values > 0, count).astype(float)
    means = np.bincount(cell, values, count) / np.maximum(weights, 1)
    return averaged(rung.patches.links, means, weights)[rung.cell]
