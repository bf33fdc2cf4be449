"""The reference's own waves: what its finest patches follow, and wider patches do not."""

from typing import NamedTuple

import numpy as np

from rakelight.core.estimates.estimate import AGREED, Source
from rakelight.core.estimates.spans.blend import PATCH_NODES, blend, fit_patches
from rakelight.core.estimates.spans.patch import Nodes
from rakelight.core.estimates.spans.scales import STEP, scale_count
from rakelight.core.marks.reference import Reference
from rakelight.core.support.arrays import Floats
from rakelight.core.support.cache import Cache
from rakelight.core.support.statistics import deviation_of
from rakelight.core.surface.strays import STRAY
from rakelight.core.surface.surface import Surface


class Waves(NamedTuple):
    """Per site. Both are 0 where no wide patch fits, as among features, and where a nominal applies."""

    height: Floats
    """Of the reference over the wide patches."""
    scatter: Floats
    """Of the reference about those patches, around the site."""


def waves_of(surface: Surface, reference: Reference, size: float, cache: Cache) -> Waves:
    """Under patches of `size` sites: a blend of the two nearest scales, each of which is fitted once."""
    place = np.clip(np.log(size / PATCH_NODES) / np.log(STEP), 0, scale_count(surface) - 1)
    narrow, wide = (
        cache.get(f"waves {n}", None, lambda n=n: _at_scale(surface, reference, n))  # type: ignore[misc]
        for n in (int(np.floor(place)), int(np.ceil(place)))
    )
    both = (narrow.scatter > 0) & (wide.scatter > 0)
    return Waves(*(both * (a + place % 1 * (b - a)) for a, b in zip(narrow, wide, strict=True)))


def ripples(surface: Surface, reference: Reference, k: int, cache: Cache) -> Floats:
    """Per site: its height over patches of 4k points. What is far taller than usual is form."""
    height, scatter = waves_of(surface, reference, STEP * k * len(surface.sites) / len(surface.points), cache)
    tall = 2 * AGREED * min(deviation_of(height[scatter > 0]), AGREED * reference.noise) + 1e-30
    faded: Floats = height / (1 + (height / tall) ** 4)
    return faded


def _at_scale(surface: Surface, reference: Reference, number: int) -> Waves:
    """The patches are fitted to the reference, in which no significant dent is left to pull them.

    A node of it is as noisy as the finest patches. So they are fitted again, to the mean height of each cell.
    """
    estimate, level, above = reference.estimate, surface.level(number), surface.level(number + 2)
    at, feet = level.sites, surface.sites - estimate.offset[:, None] * estimate.normal
    sound = ~reference.regions.significant[reference.points.region] & (
        np.abs(estimate.offset) < STRAY * estimate.scatter
    )
    roughness, counts = np.where(estimate.known, estimate.scatter, np.inf)[at], np.bincount(level.cell)

    def measured(points: Floats, noise: float) -> Waves:
        nodes = Nodes(points, estimate.normal[at], noise, surface.floor)
        patches = fit_patches(nodes, roughness, level.links, level.cell[above.sites])
        height, normals, scatter = blend(feet, above.cell, patches, above.links)
        plain = estimate.known & (estimate.source != Source.NOMINAL) & (scatter < AGREED * estimate.scatter)
        return Waves(plain * height * np.sign(np.vecdot(normals, estimate.normal)), plain * scatter)

    first = measured(feet[at], surface.noise / 3).height
    rise = np.bincount(level.cell, first + sound * estimate.offset) / counts - first[at]
    return measured(feet[at] + rise[:, None] * estimate.normal[at], surface.noise / np.sqrt(counts.mean()))
