"""Regions that may be defects, from every rung, each with its significance."""

from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt

import numpy as np

from rakelight.core.progress import Progress, portion
from rakelight.core.references.smooth.candidates.regions import regions_of
from rakelight.core.references.smooth.candidates.ring import Ground
from rakelight.core.references.smooth.candidates.significance import (
    CLEAR,
    UNFITTED,
    WHOLE,
    designed,
    misfit,
    ring_scatter,
    support,
    unringed,
    usual_relief,
)
from rakelight.core.references.smooth.candidates.traits import Region
from rakelight.core.references.smooth.patches.fit import DOUBT, SCATTER, UNEVEN, WARP, offset, quantile
from rakelight.core.references.smooth.patches.ladder import Rung
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import kernel
from rakelight.core.surface.surface import Surface

SMOOTHED_SITES = 9  # a site and its neighbours
LEAST_PEAK = 1.5, 0.5  # in noise deviations, on the finest rung and on the others
THREEFOLD = 1.6  # what it is worth that three sites agree
STEPPED = 180  # sites from which a region needs a sure span, however sharp its rim
NARROWEST = 2.5  # smoothing makes a line of single sites this many times shallower
POOLING = 3.0  # the most that pooling may gain, since noise is never quite independent
HIDDEN = 0.15  # of a span's warp: what degrees too faint to fit may add, which only pooling would notice
PLAIN = 10.0  # in scatters of the ring: so deep a region is not called sound just because its span is unsure
SKIRT, WAVES = 0.2, 15.0  # a skirt reaches at least this share of the depth, within this many waves
SAME = 1.5  # a region that shares its peak with a stronger one counts only if this much larger
FEATURE = 0.07  # share of the sites beyond which a region that may be form is taken to be so
SMALL = 300  # sites: a larger region is far more often the part's own form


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
    def clear(self) -> bool:
        """Whether the decomposition flags it at the automatic λ."""
        return self.significance > CLEAR

    @property
    def skirt(self) -> float:
        """The depth to which wavy surface sags around a defect, without being part of it."""
        depth = self.region.depth
        return min(max(self.region.foot, SKIRT * depth), depth / 2, WAVES * self.waviness)


def find_candidates(
    surface: Surface, rungs: list[Rung], ground: Ground, outward: Floats, progress: Progress
) -> tuple[list[Candidate], list[Region]]:
    """The candidates, strongest first; and the regions that stand out but may be the part's own form."""
    found, set_aside, usual, done = [], [], usual_relief(rungs), np.zeros(len(surface.sites), bool)
    for n, rung in enumerate(reversed(rungs)):
        least = LEAST_PEAK[rung is not rungs[0]] * ground.noise
        step = portion(progress, n / len(rungs), (n + 1) / len(rungs))
        for region in regions_of(rung, ground, least, done, step):
            if unringed(region):
                continue
            if designed(region, surface, outward):
                set_aside.append(region)
            else:
                found.append(_weighed(surface, ground, region, usual))
                done[region.core] |= region.size > SMALL and found[-1].significance > 2 * CLEAR
    return _distinct(found, len(done)), set_aside + [each.region for each in found if each.doubtful]


def _weighed(surface: Surface, ground: Ground, region: Region, usual: Callable[[float], float]) -> Candidate:
    """A defect may show in smoothed sites, in a few sharp ones, or only in all its points together."""
    # Points scatter by noise² + waviness², and smoothed sites by noise² / pool + waviness².
    pool = SMOOTHED_SITES * len(surface.points) / len(surface.sites)
    total = max(_point_scatter(surface.points, surface.start, region.ring, region.patch), ground.floor)
    noise = sqrt(max((total**2 - region.scatter**2) * pool / (pool - 1), total**2 / 16))
    waviness = sqrt(max(region.scatter**2 - UNEVEN * noise**2 / pool, 0))
    scatter, doubt = ring_scatter(region, usual(region.size)), region.patch[DOUBT]
    # Waves as fine as the scan's texture are no sign of a form that the span has missed.
    form = misfit(region, sqrt(max(waviness**2 - usual(1) ** 2, 0)))
    # The variances that no averaging removes: of the surface, and of the span.
    wavy, unsure = max(scatter**2 - (UNFITTED * noise) ** 2 / pool, 0), doubt**2 + form**2
    smooth = region.depth / sqrt(scatter**2 + unsure)
    # Three sites must each reach the step. A wrong span makes no step, but a step vouches only for so much.
    # Where the outline leaks or the ring is broken, the step may be an edge of the part.
    edge = region.step * (region.leak / 2 + max(WHOLE - region.sound, 0))
    beyond = min(max(region.size / STEPPED, 0.2), 1) ** 2
    by_step = sqrt((region.patch[SCATTER] / THREEFOLD) ** 2 + 4 * wavy + beyond * unsure + edge**2)
    sharp = min(region.step, NARROWEST * region.depth) / by_step
    significance = min(max(smooth, sharp), support(region))
    left = 2 * noise**2 / surface.counts[region.core].sum() + (HIDDEN * region.patch[WARP]) ** 2
    gain = min(sqrt(max(region.size / (2 * SMOOTHED_SITES), 1)), POOLING)
    pooled = min(max(region.depth / sqrt(wavy + unsure + left), significance), gain * significance)
    whole = region.ringed > 0.9 and region.size < FEATURE * len(surface.sites)
    least = CLEAR / 3 if region.size <= SMALL else 0.7 * CLEAR if whole else CLEAR
    doubtful = least < significance <= CLEAR and min(region.depth / scatter, support(region)) > PLAIN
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
