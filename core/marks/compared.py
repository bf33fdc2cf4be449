"""The marks where there is a nominal. The scan's own estimates judge only what that does not cover."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rakelight.core.estimates.estimate import NOTABLE, SIGNIFICANT
from rakelight.core.estimates.regions import regions_of
from rakelight.core.marks.choosing import chosen
from rakelight.core.marks.points import deviations, points_of
from rakelight.core.marks.proposing import sign, standing_out
from rakelight.core.marks.reference import Reference
from rakelight.core.marks.table import Kind, Proposal, table_of
from rakelight.core.nominal.source import Comparison
from rakelight.core.support.arrays import Bools
from rakelight.core.surface.links import widened
from rakelight.core.surface.surface import Surface

STRIP = 2  # links: a narrower strip is too small for any estimate to judge, and is left as not assessed


def reference_with(surface: Surface, comparison: Comparison, own: Callable[[], Reference]) -> Reference:
    """`own` fits the reference from the scan alone, and is called only if that is needed."""
    estimate, deviation, accepted = comparison.estimate, comparison.deviation, comparison.accepted
    # Design widens the surface's tolerance, so that what is deeper still shows.
    sigma = np.hypot(np.maximum(estimate.sigma, surface.resolution), accepted / SIGNIFICANT)
    estimate = replace(estimate, sigma=sigma, scatter=np.hypot(estimate.scatter, 2 * accepted / SIGNIFICANT))
    regions, noise = standing_out(regions_of(surface, estimate)), float(np.median(estimate.scatter))
    proposals = [Proposal(regions, table_of(Kind.NOMINAL, regions))]
    signs = (Kind.MOVED, Kind.MISSING, Kind.EXTRA, Kind.IMPRECISE)
    proposals += [
        sign(surface, kind, heights * (accepted == 0), noise)
        for kind, heights in zip(signs, comparison.signs, strict=True)
        if heights.any()
    ]
    taken, other = estimate.known | comparison.seam, None
    if (inner := ~widened(surface.links, taken, STRIP)).any():
        rest, other = widened(surface.links, inner, STRIP + 1) & ~taken, own()
        estimate = estimate.with_rows_of(other.estimate, rest)
        deviation = np.where(surface.per_point(rest), deviations(surface, estimate), deviation)
        proposals.append(listed_within(other, rest & (accepted == 0)))
    found = chosen(surface, estimate, proposals)
    points = points_of(surface, found, 0.0, deviation)
    reference = Reference(
        found.estimate, found.regions, found.marks, points, fit=comparison.fit, accepted=accepted
    )
    if not other:
        return reference
    return replace(reference, smooth=other.smooth, repeats=other.repeats, lookalikes=other.lookalikes)


def listed_within(reference: Reference, sites: Bools) -> Proposal:
    """The defects and suspects of a reference, that lie mostly among the `sites`."""
    regions = reference.regions
    kept = (regions.significance > NOTABLE) & (regions.share(sites) > 1 / 2)
    kept[0] = True
    return Proposal(replace(regions, number=regions.number * sites).only(kept), reference.marks[kept])
