"""How far a neighbourhood's texture is from that of the surface around it. It needs no reference."""

import numpy as np

from rakelight.core.frameworks.widths import pooled
from rakelight.core.support.arrays import Floats
from rakelight.core.support.statistics import GEOMETRIC
from rakelight.core.surface.surface import Surface

OWN, AROUND = 1 / 4, 32  # in neighbourhoods: what a texture is measured over, and what it is compared with
LEAST_TEXTURE_SITES = 40  # sites, below which the roughness of one texture varies too much by chance
ROUNDS = 3  # in which what differs counts less towards the surroundings
SAME = 0.3  # the logarithm of the ratio of roughness within which textures are one


def texture_contrast(surface: Surface, size: float) -> Floats:
    """Per site: log(t² / T²), which is negative where texture is lost.

    t is the geometric mean, over a part of `size` sites, of the angle between linked normals, and T is that
    of the surroundings. In such means an edge or a pit counts for little. The contrast fades to 0 where the
    surroundings themselves vary by more than one texture does.
    """
    size = max(size, LEAST_TEXTURE_SITES / OWN)
    least = surface.floor / surface.pitch
    own = pooled(surface, np.log(surface.turning(surface.normals, 1) + least), surface.counts, OWN * size)
    weights = surface.counts
    for _ in range(ROUNDS):
        contrast = own - pooled(surface, own, weights, AROUND * size)
        weights = surface.counts / (1 + (contrast / SAME) ** 2)
    # A plain spot between features has lost nothing: only an even texture can be missed.
    usual = (
        np.exp(pooled(surface, np.log(np.abs(contrast) + 1e-3), surface.counts, AROUND * size)) / GEOMETRIC
    )
    beyond: Floats = 2 * contrast * np.clip(2 - 2 * usual / SAME, 0, 1)
    return beyond
