"""Regions that may be defects, from every rung, each with its significance."""

from dataclasses import dataclass
from math import hypot, sqrt

import numpy as np

from rakelight.core.arrays import Bools, Floats, Ints
from rakelight.core.geometry.fit import DOUBT, SCATTER, UNEVEN, offset, quantile
from rakelight.core.geometry.ladder import Rung
from rakelight.core.geometry.regions import Region, regions_of
from rakelight.core.geometry.ring import Ground
from rakelight.core.geometry.significance import (
    CLEAR,
    UNFITTED,
    designed,
    misfit,
    ring_scatter,
    support,
    usual_relief,
)
from rakelight.core.geometry.surface import Surface
from rakelight.core.kernels import kernel
from rakelight.core.progress import Progress, portion

SMOOTHED_SITES = 9  # a site and its neighbours
SKIRT, WAVES = 0.2, 15.0  # a skirt reaches at least this share of the depth, within this many waves
SAME = 1.5  # a region that shares its peak with a stronger one counts only if this much larger
SMALL = 300  # sites: a larger region that the part's form may explain is taken to be form


@dataclass(frozen=True, eq=False)
class Candidate:
    """A region, and what its ring says about the surface there."""

    region: Region
    significance: float
    """Its depth over the depth that sound surface could show there."""
    pooled_significance: float
    """The same if all its points pool their evidence, so that noise hardly counts."""
    doubtful: bool
    """It stands out from its ring, but the span across it is too unsure to call it a defect."""
    noise: float
    """The part of the points' scatter that is independent from one to the next."""
    waviness: float
    """The rest of it."""

    @property
    def skirt(self) -> float:
        """The depth to which wavy surface sags around a defect, without being part of it."""
        depth = self.region.depth
        return min(max(self.region.foot, SKIRT * depth), depth / 2, WAVES * self.waviness)


def find_candidates(
    surface: Surface, rungs: list[Rung], ground: Ground, outward: Floats, progress: Progress
) -> tuple[list[Candidate], Bools]:
    """The candidates, strongest first; and the sites of those that are doubtful."""
    found, usual = [], usual_relief(rungs)
    for n, rung in enumerate(rungs):
        least, step = (
            (0.5 if n else 1.5) * ground.noise,
            portion(progress, n / len(rungs), (n + 1) / len(rungs)),
        )
        regions = [
            each for each in regions_of(rung, ground, least, step) if not designed(each, surface, outward)
        ]
        found += [_weighed(surface, ground, region, usual(region.size)) for region in regions]
    doubtful = np.zeros(len(surface.sites), bool)
    for candidate in found:
        doubtful[candidate.region.core] |= candidate.doubtful
    return _distinct(found, len(doubtful)), doubtful


def _weighed(surface: Surface, ground: Ground, region: Region, usual: float) -> Candidate:
    """A defect may show in smoothed sites, in a few sharp ones, or only in all its points together."""
    # Points scatter by noise² + waviness², and smoothed sites by noise² / pool + waviness².
    pool = SMOOTHED_SITES * len(surface.points) / len(surface.sites)
    total = max(_point_scatter(surface.points, surface.start, region.ring, region.patch), ground.floor)
    noise = sqrt(max((total**2 - region.scatter**2) * pool / (pool - 1), total**2 / 16))
    waviness = sqrt(max(region.scatter**2 - UNEVEN * noise**2 / pool, 0))
    scatter, doubt, form = ring_scatter(region, usual), region.patch[DOUBT], misfit(region, waviness)
    # The variance that no averaging removes.
    wavy, unsure = max(scatter**2 - (UNFITTED * noise) ** 2 / pool, 0), doubt**2 + form**2
    smooth = region.depth / hypot(scatter, doubt, form)
    sharp = min(region.step, 2.5 * region.depth) / sqrt(
        (region.patch[SCATTER] / 1.6) ** 2 + 4 * wavy + unsure / 20
    )
    pooled = region.depth / sqrt(wavy + unsure + 2 * noise**2 / surface.counts[region.core].sum())
    significance = min(max(smooth, sharp), support(region))
    stands_out = (
        min(region.depth / hypot(scatter, form * (region.size > SMALL)), support(region)) > 1.25 * CLEAR
    )
    doubtful = stands_out and CLEAR / 3 < significance <= CLEAR
    pooled = min(max(pooled, significance), 3 * significance)
    return Candidate(region, significance, pooled, doubtful, noise, waviness)


@kernel
def _point_scatter(points: Floats, start: Ints, ring: Ints, patch: Floats) -> float:
    """Of up to four points from each site of a ring."""
    residuals, count = np.empty(4 * len(ring)), 0
    for site in ring:
        for i in range(start[site], min(start[site + 1], start[site] + 4)):
            residuals[count] = abs(offset(patch, points, i)[0])
            count += 1
    return quantile(residuals[:count], 0.8) / 1.2816


def _distinct(candidates: list[Candidate], count: int) -> list[Candidate]:
    """Several rungs find one defect. The strongest view of it stays."""
    kept, widest = [], {1.0: np.zeros(count, int), -1.0: np.zeros(count, int)}
    for candidate in sorted(candidates, key=lambda each: -each.significance):
        region = candidate.region
        seen, sites = widest[region.side], region.core
        if region.size > SAME * seen[sites[0]]:
            seen[sites] = np.maximum(seen[sites], region.size)
            kept.append(candidate)
    return kept
