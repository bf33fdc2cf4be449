"""Several good parts: the scan is compared with the nearest, and what varies among them is tolerated."""

from typing import NamedTuple

import numpy as np

from rakelight.core.estimates.estimate import SIGNIFICANT, Estimate, Source
from rakelight.core.estimates.regions import regions_of
from rakelight.core.nominal.coverage import Cover
from rakelight.core.nominal.placing import Placer
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.statistics import MEDIAN_TO_DEVIATION, deviation_of
from rakelight.core.surface.links import NEIGHBOURS, averaged, components, widened
from rakelight.core.surface.surface import Surface

RIPPLE = 1.5  # in the scan's noise: the most that is put down to the scanner. More is the part's own shape
BEYOND = 2.0  # in the good parts' deviations: so far past the nearest of them is a defect
VARYING = 3.0  # in sigmas: where they differ by more, each patch is also aligned on its own
SMEARED = 4  # links: so far from an edge a scanner's spot and its filters still reach
GENTLE = 0.1  # normals that turn by less are on no edge. What is off there is damage, however much of it
RANKS = (0.5, 0.7, 0.8, 0.9, 0.95)  # quantiles that part the sites by turning: most of a part is plain
NINE_IN_TEN = 1.645  # in deviations: what so much of normal noise lies within
FEWEST_ALIKE = 300  # sites: one defect may cover half of fewer


class Choice(NamedTuple):
    """A row per site."""

    cover: Ints
    """The one that it is compared with, or −1."""
    spread: Floats
    """The deviation among the good parts, beyond what noise explains."""


def ripple_of(surface: Surface, covers: list[Cover], noise: float) -> float:
    """How far sound surface is off, once averaged over a site and its neighbours."""
    measured = np.median([deviation_of(_level(surface, each)[each.covered]) for each in covers])
    return max(float(np.clip(measured, noise / 4, RIPPLE * noise)), surface.floor)


def local_ripple(surface: Surface, covers: list[Cover], normal: Floats, noise: float, usual: float) -> Floats:
    """Per site: the ripple of the places where the nominal, whose `normal` is given, turns as much.

    A scanner smears each edge in a way that depends on how the part lies, so real scans differ most there.
    """
    covered = np.any([each.covered for each in covers], axis=0)
    # Smear leaves an edge turning. Where the scan has none at all, as on a stripped thread, it is no excuse.
    turning = np.minimum(surface.turning(normal, SMEARED), 2 * surface.turning(surface.normals, SMEARED))
    rank = np.searchsorted(np.quantile(turning[covered], RANKS), turning)
    levels, ripple = [_level(surface, each) for each in covers], np.full(len(rank), usual)
    for n in np.flatnonzero(np.bincount(rank, covered) > FEWEST_ALIKE):
        alike = [level[each.covered & (rank == n)] for level, each in zip(levels, covers, strict=True)]
        typical, wide = np.median(
            [np.quantile(np.abs(each), (0.5, 0.9)) for each in alike if len(each)], axis=0
        )
        typical, wide = typical * MEDIAN_TO_DEVIATION, wide / NINE_IN_TEN
        # Smear has long tails. So has damage, but that does not raise what is typical.
        ripple[rank == n] = min(wide, typical * max(typical / usual, 1))
    most = usual + SMEARED * surface.site_spacing * np.maximum(turning - GENTLE, 0)
    return np.clip(ripple, max(noise / 4, surface.floor), most)  # type: ignore[no-any-return]


def without_odd_ones(surface: Surface, covers: list[Cover], noise: float) -> tuple[list[Cover], list[bool]]:
    """Each cover but for where it alone differs from the others, as damage does; and whether it does so.

    Otherwise one damaged master would excuse the same damage on every part.
    """
    if len(covers) < 3:
        return covers, [False] * len(covers)
    levels = np.array([np.where(each.covered, _level(surface, each), np.nan) for each in covers])
    sigma = sigma_of(
        ripple_of(surface, covers, noise),
        np.max([each.slack for each in covers], axis=0),
        np.zeros(len(surface.sites)),
    )
    kept, odd = [], []
    for n, cover in enumerate(covers):
        others = np.delete(levels, n, axis=0)
        low, high = np.fmin.reduce(others), np.fmax.reduce(others)
        beyond = np.maximum(low - levels[n], levels[n] - high) - VARYING * (high - low)
        beyond = np.nan_to_num(beyond / sigma) * (np.isfinite(others).sum(axis=0) > 1)
        piece = components(surface.links, (beyond > 1).astype(np.int32))
        apart = (np.bincount(piece, beyond > SIGNIFICANT) > NEIGHBOURS)[piece] & (piece > 0)
        kept.append(cover._replace(covered=cover.covered & ~widened(surface.links, apart, 2)))
        odd.append(bool(apart.any()))
    return kept, odd


def chosen(placer: Placer, covers: list[Cover], ripple: float) -> tuple[list[Cover], Choice]:
    """The whole part's fit finds wide damage. Where the good parts vary, a patch's finds the narrow."""
    surface = placer.surface
    whole = _nearest(surface, covers, ripple)
    varying = (whole.cover >= 0) & (surface.smoothed(whole.spread > VARYING * ripple, 4) > 0.5)
    if not varying.any():
        return covers, whole
    patchwise = [placer.patchwise(each, varying) for each in covers]
    patches = _nearest(surface, patchwise, ripple)
    offset, slack = (np.array([getattr(each, name) for each in covers]) for name in ("offset", "slack"))
    own = whole.cover, np.arange(len(varying))
    sigma = np.where(whole.cover >= 0, sigma_of(ripple, slack[own], whole.spread), np.inf)
    regions = regions_of(surface, Estimate.of(Source.NOMINAL, offset[own], surface.normals, sigma, 3 * sigma))
    varying &= (patches.cover >= 0) & ~widened(surface.links, regions.significant[regions.number], 2)
    cover = np.where(varying, patches.cover + len(covers), whole.cover)
    return covers + patchwise, Choice(cover, np.where(varying, patches.spread, whole.spread))


def sigma_of(ripple: float | Floats, slack: Floats, spread: Floats) -> Floats:
    """A model's error has bounds, where noise has tails, so less of it counts."""
    return np.hypot(ripple, np.hypot(slack / 2, spread * BEYOND / SIGNIFICANT))


def _level(surface: Surface, cover: Cover) -> Floats:
    return averaged(surface.links, cover.offset, cover.covered * surface.counts)


def _nearest(surface: Surface, covers: list[Cover], ripple: float) -> Choice:
    covered = np.array([each.covered for each in covers])
    levels = np.array([_level(surface, each) for each in covers])
    sizes = np.array([averaged(surface.links, np.abs(each.offset), each.covered * 1.0) for each in covers])
    best, count = np.where(covered, sizes, np.inf).argmin(axis=0), covered.sum(axis=0)
    mean = (levels * covered).sum(axis=0) / np.maximum(count, 1)
    variance = ((levels - mean) ** 2 * covered).sum(axis=0) / np.maximum(count - 1, 1)
    variance = averaged(surface.links, variance, np.maximum(count - 1.0, 0), 3)
    return Choice(np.where(count > 0, best, -1), np.sqrt(np.maximum(variance - ripple**2, 0)))
