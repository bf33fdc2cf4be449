"""Regions that may be defects, from every rung, each with its significance."""

from dataclasses import dataclass

import numpy as np

from rakelight.core.arrays import Bools, Floats, Ints
from rakelight.core.geometry.fit import DOUBT, SCATTER, offset, quantile
from rakelight.core.geometry.ladder import Rung
from rakelight.core.geometry.regions import Region, regions_of
from rakelight.core.geometry.ring import Ground
from rakelight.core.geometry.significance import (
    CLEAR,
    UNFITTED,
    chance,
    designed,
    misfit,
    support,
    usual_relief,
)
from rakelight.core.geometry.surface import Surface
from rakelight.core.kernels import kernel
from rakelight.core.progress import Progress, portion

SMOOTHED_SITES = 9  # a site and its neighbours
SKIRT, WAVES = 0.2, 15.0  # a skirt reaches at least this share of the depth, within this many waves
SAME = 1.5  # a region that shares its peak with a stronger one counts only if this much larger
LOCAL = 0.03  # share of the sites up to which a doubtful region is left unassessed; more is plainly form


@dataclass(frozen=True, eq=False)
class Candidate:
    """A region, and what its ring says about the surface there."""

    region: Region
    significance: float
    """Its depth over the depth that sound surface could show there."""
    pooled_significance: float
    """The same if all its points pool their evidence, so that noise hardly counts."""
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
    surface: Surface, rungs: list[Rung], ground: Ground, progress: Progress
) -> tuple[list[Candidate], Bools]:
    """The candidates, strongest first; and the sites that stand out but may be the part's own form."""
    count = len(surface.sites)
    found, doubtful, relief = [], np.zeros(count, bool), usual_relief(rungs)
    for n, rung in enumerate(rungs):
        least = (0.5 if n else 1.5) * ground.noise
        for region in regions_of(
            rung, ground, least, portion(progress, n / len(rungs), (n + 1) / len(rungs))
        ):
            if not designed(region, surface.site_spacing, count):
                usual = relief(region.size)
                found.append(_weighed(surface, ground, region, usual))
                plain = min(region.depth / chance(region, usual), support(region))
                if found[-1].significance <= CLEAR < plain and region.size < LOCAL * count:
                    doubtful[region.core] = True
    return _distinct(found, count), doubtful


def _weighed(surface: Surface, ground: Ground, region: Region, usual: float) -> Candidate:
    # Points scatter by noise² + waviness², and smoothed sites by noise² / pool + waviness².
    pool = SMOOTHED_SITES * len(surface.points) / len(surface.sites)
    scatter = max(_point_scatter(surface.points, surface.start, region.ring, region.patch), ground.floor)
    noise = np.sqrt(max((scatter**2 - region.scatter**2) * pool / (pool - 1), scatter**2 / 16))
    wavy = np.sqrt(max(region.scatter**2 - 1.3 * noise**2 / pool, 0))
    by_chance, by_form = chance(region, usual), misfit(region, wavy)
    shared = max(by_chance**2 - (UNFITTED * noise) ** 2 / pool, region.patch[DOUBT] ** 2)
    pooled = np.sqrt(shared + 2 * noise**2 / surface.counts[region.core].sum() + by_form**2)
    sharp = region.shared_depth / np.sqrt((region.patch[SCATTER] / 1.6) ** 2 + 2 * (shared + by_form**2))
    significance = min(max(region.depth / np.hypot(by_chance, by_form), sharp), support(region))
    return Candidate(
        region, significance, max(significance, min(region.depth / pooled, 3 * significance)), noise, wavy
    )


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
