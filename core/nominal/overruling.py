"""The reference where there is a nominal. The scan's own sources judge only what that does not cover."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rakelight.core.nominal.source import Comparison
from rakelight.core.references.classifying import DEEP_SCATTERS
from rakelight.core.references.estimate import NOTABLE, SIGNIFICANT, Doubt
from rakelight.core.references.points import deviations, points_of
from rakelight.core.references.reference import Reference
from rakelight.core.references.regions import regions_of
from rakelight.core.surface.links import NEIGHBOURS, widened
from rakelight.core.surface.surface import Surface

STRIP = 2  # links: a narrower strip is too small for any source to judge, and is left as not assessed


def reference_with(surface: Surface, comparison: Comparison, own: Callable[[], Reference]) -> Reference:
    """`own` fits the reference from the scan alone, and is called only if that is needed."""
    estimate, deviation = comparison.estimate, comparison.deviation
    suspect, height, other = comparison.suspect, comparison.height, None
    taken = estimate.known | comparison.seam
    inner = ~widened(surface.links, taken, STRIP)
    if inner.any():
        rest, other = widened(surface.links, inner, STRIP + 1) & ~taken, own()
        estimate = estimate.with_rows_of(other.estimate, rest)
        deviation = np.where(surface.per_point(rest), deviations(surface, estimate), deviation)
        theirs = rest & (suspect == 0)
        suspect, height = np.where(theirs, other.suspect, suspect), np.where(theirs, other.height, height)
    # Design widens the surface's tolerance, so that what is deeper still shows.
    accepted = comparison.accepted
    sigma, scatter = (
        np.hypot(estimate.sigma, accepted / SIGNIFICANT),
        np.hypot(estimate.scatter, 2 * accepted / SIGNIFICANT),
    )
    estimate, suspect = replace(estimate, sigma=sigma, scatter=scatter), suspect * (accepted == 0)
    regions = regions_of(surface, estimate)
    # Damage on the rim of a gap is no less certain for that.
    suspect = suspect * ~(regions.significant[regions.number] & comparison.estimate.known)
    # Where the nominal is itself unsure, what is deep is not called sound for that.
    unsure = (regions.significance > NOTABLE) & ~regions.significant & (regions.size > NEIGHBOURS)
    unsure &= regions.depth > DEEP_SCATTERS * np.median(estimate.scatter) + accepted[regions.peak]
    unsure = unsure[regions.number] & comparison.estimate.known & (suspect == 0)
    suspect, height = (
        np.where(unsure, Doubt.IMPRECISE, suspect),
        np.where(unsure, np.abs(regions.level), height),
    )
    points = points_of(surface, estimate, regions, 0.0, deviation)
    sources = (other.smooth, other.repeats, other.lookalikes) if other else (None, None, None)
    return Reference(estimate, regions, points, suspect, height, *sources, fit=comparison.fit)
