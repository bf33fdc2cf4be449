"""Wide hollows and swellings that are too shallow for any one site to show."""

from typing import NamedTuple

import numpy as np

from rakelight.core.estimates.estimate import AGREED, NOTABLE, SIGNIFICANT, Source
from rakelight.core.estimates.regions import members_of
from rakelight.core.frameworks.waves import Waves
from rakelight.core.frameworks.widths import pooled
from rakelight.core.marks.reference import Reference
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.statistics import deviation_of
from rakelight.core.surface.links import around, components, widened
from rakelight.core.surface.strays import STRAY
from rakelight.core.surface.surface import Surface

RING = 3  # a mark and the ring that it is judged against hold this many times its sites


class Faint(NamedTuple):
    """Marks are numbered from 1, and arrays per mark have a row 0."""

    number: Ints
    """Per site."""
    level: Floats
    """Per site: the pooled height over the wide patches."""
    side: Floats
    significance: Floats


def faint_marks(surface: Surface, reference: Reference, waves: Waves, size: float) -> Faint:
    """z = m / σ, with m the height over the wide patches pooled over `size` sites, and σ its usual size.

    σ grows where the patches fit worse than usual, and where the ring around a mark is itself uneven.
    """
    estimate, regions, links = reference.estimate, reference.regions, surface.links
    taken = (regions.significant | (reference.ceiling <= SIGNIFICANT))[regions.number]
    free = (waves.scatter > 0) & ~widened(links, taken, 2)
    limit = STRAY * estimate.scatter
    heights = np.clip(estimate.offset + waves.height, -limit, limit)
    level = pooled(surface, heights, free * surface.counts, size) * free
    if not free.any():
        return Faint(np.zeros(len(free), np.int32), level, np.zeros(1), np.zeros(1))
    usual = max(deviation_of(level[free]), reference.noise / np.sqrt(size * surface.counts.mean()) / 2)
    # Beside a step, a patch misses the surface by as much as it misses its own nodes.
    sigma = usual + np.maximum(waves.scatter - np.median(waves.scatter[free]), 0)
    z = level / sigma
    number = components(links, (np.sign(z) * (np.abs(z) > AGREED)).astype(np.int32))
    peaks, seen = np.zeros(number.max() + 1), np.zeros(len(free), bool)
    np.maximum.at(peaks, number, np.abs(z) * (number > 0))
    significance = np.minimum(peaks, SIGNIFICANT / 2)
    members = members_of(number, len(peaks))
    # One that is smaller than its pool shows only the misfit of the surface beside it.
    for n in np.flatnonzero((peaks > SIGNIFICANT / 2) & (np.bincount(number) > size / 2)):
        sites = members[n]
        ring = around(links, sites, RING * len(sites), seen)[len(sites) :]
        # Without plain surface all around, or if it is deep, it is form that the reference has accepted.
        enclosed = len(ring) and free[ring].mean() > 0.9 and not surface.borders[sites].any()
        # A wave that its likes elsewhere share is design too.
        own = np.where(estimate.source[sites] > Source.SPAN, estimate.offset[sites], heights[sites])
        shallow = np.all(np.abs(level[sites]) < AGREED * estimate.scatter[sites])
        if enclosed and shallow and own.sum() / level[sites].sum() > 1 / 3:
            peak = np.abs(level[sites]).max() / sigma[sites].mean()
            significance[n] = peak / max(np.sqrt(np.mean(z[ring] ** 2)) / (AGREED / 2), 1)
    number *= significance[number] > NOTABLE
    return Faint(number, level, np.sign(np.bincount(number, z, len(peaks))), significance)
