"""Every point against the nominal, once that is placed, and how far sound surface may be off it."""

from functools import partial
from typing import NamedTuple

import numpy as np

from rakelight.core.estimates.estimate import SIGNIFICANT, Estimate, Source
from rakelight.core.estimates.regions import regions_of
from rakelight.core.nominal.coverage import Cover
from rakelight.core.nominal.placing import Placer
from rakelight.core.nominal.variation import Choice, chosen, local_ripple, ripple_of, sigma_of
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import each_of
from rakelight.core.support.statistics import deviation_of
from rakelight.core.surface.surface import Surface

BLOCK = 10_000  # sites whose points are compared at once
ROUNDING = 0.4  # in point spacings: how much a scanner's spot takes off a square edge
SQUARE = 1 - np.sqrt(0.5)  # what the mean normal loses in length across such an edge
QUIET = 1.5  # in what points scatter about their neighbours: that leaves out the noise which they share
SMEAR = 1.5  # times the usual ripple: less of a rise is the chance of measuring it on fewer sites


class Measured(NamedTuple):
    estimate: Estimate
    deviation: Floats
    """Per point."""
    excused: Floats
    """Per site: its depth, if it would be a defect but that edges like it differ as much; or 0."""


def measured(placer: Placer, covers: list[Cover]) -> Measured:
    """A carrier is measured apart, so that its noise is not taken for the part's."""
    own = _of_one_body(placer, covers)
    if not (carriers := [each.carrier for each in covers if each.carrier and each.carrier.covered.any()]):
        return own
    theirs = _of_one_body(placer, carriers)
    rest = theirs.estimate.known & ~own.estimate.known
    return Measured(
        own.estimate.with_rows_of(theirs.estimate, rest),
        np.where(placer.surface.per_point(rest), theirs.deviation, own.deviation),
        np.where(rest, theirs.excused, own.excused),
    )


def _of_one_body(placer: Placer, covers: list[Cover]) -> Measured:
    surface = placer.surface
    noises = np.array([each.placed.shape.noise / each.placed.zoom for each in covers])
    theirs = np.median(noises) / 2
    covers, choice = chosen(placer, covers, ripple_of(surface, covers, float(np.hypot(placer.noise, theirs))))
    deviation, normal, slack = _per_point(surface, covers, choice)
    known = choice.cover >= 0
    offset = np.add.reduceat(deviation, surface.start[:-1], dtype=np.float64) / surface.counts
    left = (deviation - surface.per_point(surface.smoothed(offset)))[surface.per_point(known)]
    noise = max(deviation_of(left[:: 1 + len(left) // 50_000]), surface.floor)
    # Wide sites, as a line scan has, take the part's curvature for noise. Their single points do not.
    exact = [
        each._replace(offset=np.where(choice.cover == n, offset, each.offset))
        for n, each in enumerate(covers)
    ]
    both = float(np.hypot(min(placer.noise, QUIET * noise), theirs))
    usual = ripple_of(surface, exact[: len(noises)], both)
    ripple = local_ripple(surface, exact[: len(noises)], normal, both, usual)
    turn = (1 - np.linalg.norm(surface.smoothed(normal), axis=1)) / SQUARE
    drawn = noises[choice.cover % len(noises)] == 0
    slack = np.hypot(slack, drawn * np.clip(turn, 0, 1) * 2 * ROUNDING / SIGNIFICANT * surface.spacing)

    def estimate_with(ripple: Floats) -> Estimate:
        sigma = np.where(known, sigma_of(ripple, slack, choice.spread), np.inf)
        scatter = np.sqrt(noise**2 + ripple**2 / 2 + slack**2 + (choice.spread / 2) ** 2)
        return Estimate.of(Source.NOMINAL, offset, normal, sigma, scatter)

    # Edges that are all worn alike look just as smeared ones do.
    strict = regions_of(surface, estimate_with(np.minimum(ripple, usual)))
    excused = strict.significant[strict.number] & (ripple > SMEAR * usual)
    return Measured(estimate_with(ripple), deviation, np.abs(strict.level) * excused)


def _per_point(surface: Surface, covers: list[Cover], choice: Choice) -> tuple[Floats, Floats, Floats]:
    """Each point's deviation from its site's chosen cover, and each site's normal and slack."""
    deviation, normal = np.zeros(len(surface.points), np.float32), surface.normals.copy()
    slack = np.zeros(len(normal))

    def measure(cover: Cover, sites: Ints) -> None:
        rows, site = surface.points_of(sites), np.repeat(sites, np.diff(surface.start)[sites])
        landing = cover.placed.land(surface.points[rows] + cover.shift[site], cover.facing[site])
        deviation[rows] = cover.side[site] * landing.offset
        np.maximum.at(slack, site, landing.slack)

    for n, cover in enumerate(covers):
        own = np.flatnonzero(choice.cover == n)
        normal[own], slack[own] = cover.normal[own], cover.slack[own]
        each_of(partial(measure, cover), [own[start : start + BLOCK] for start in range(0, len(own), BLOCK)])
    return deviation, normal, slack
