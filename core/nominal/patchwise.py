"""Like parts as a bank of look-alikes, where no single pose lays a scan on them.

Mouldings vary, a thread starts anywhere and a nut turns, and each scan shows another side.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

import numpy as np

from rakelight.core.errors import NoFit
from rakelight.core.fit import Fit
from rakelight.core.nominal.nominal import Nominal
from rakelight.core.nominal.source import with_parts
from rakelight.core.progress import Progress, silent
from rakelight.core.references.estimate import Doubt
from rakelight.core.references.lookalikes.source import Lookalikes
from rakelight.core.references.reference import Reference
from rakelight.core.references.regions import Regions, regions_of
from rakelight.core.support.arrays import Ints, evenly
from rakelight.core.support.statistics import deviation_of
from rakelight.core.surface.links import components
from rakelight.core.surface.surface import Surface

TRIED = 3  # good parts that are laid on each other
MOST_DIFFERENCES = 3  # places at which two good parts may differ, as at a sprung flange, while one pose holds
LEAST_MATCHED = 0.75  # share of a scan's patches that must have their like on the other parts
OVERLAY = 20_000  # points
GOOD_PARTS_NOTICE = (
    "The good parts differ too much to be aligned as a whole, so the scan was compared with them patch by "
    "patch. A bow, or a whole feature that is missing or out of place, may not show."
)
POOR_POSE_NOTICE = (
    "Aligned as a whole, the scan differs from the good parts in many places that have their like on them. "
    "So it was compared patch by patch, and those places are one suspect."
)
LOT_NOTICE = (
    "It was compared with the rest of its lot, which cannot show damage that most of the lot shares. "
    "What stands out on this scan alone, but is on the others too, is a suspect."
)


def is_patchwise(nominal: Nominal, progress: Progress = silent) -> bool:
    """Whether it is a lot, or good parts that do not fit each other. Marked regions and pairs need a pose."""
    if not nominal.trusted:
        return True
    if len(nominal.parts) < 2 or _needs_a_pose(nominal):
        return False
    return nominal.prepared("patchwise", lambda: _disagree(nominal, progress))


def where_pose_fails(
    surface: Surface, aligned: Reference, nominal: Nominal, patchwise: Callable[[], Reference]
) -> Reference:
    """`aligned`, unless it differs from good scans in many places, most of which have their like on them.

    A scanner's shadows and smear cause such differences when the part lies another way. The result is then
    `patchwise()`, in which those places are one suspect.
    """
    regions = aligned.regions
    place = _differences(surface, regions, aligned.suspect)
    if _needs_a_pose(nominal) or place.max() <= MOST_DIFFERENCES**2:
        return aligned
    other = patchwise()
    assert aligned.fit
    assert other.lookalikes
    found = other.regions.significant[other.regions.number] | (other.suspect > 0)
    unmatched = np.count_nonzero(np.bincount(place, found)[1:])
    if other.lookalikes.matched_share < LEAST_MATCHED or unmatched > place.max() / 2:
        return aligned
    differs = ((place > 0) | (aligned.suspect > 0)) & ~found
    height = np.where(aligned.suspect > 0, aligned.height, np.abs(regions.level))
    return replace(
        other,
        suspect=np.where(differs, np.int8(Doubt.ELSEWHERE), other.suspect),
        height=np.where(differs, height, other.height),
        fit=aligned.fit._replace(notices=(*aligned.fit.notices, POOR_POSE_NOTICE)),
    )


def _differences(surface: Surface, regions: Regions, suspect: Ints) -> Ints:
    """Per site: a number for the place at which it differs from an aligned part, or 0."""
    differs = regions.significant[regions.number] | (suspect == Doubt.IMPRECISE)
    return components(surface.links, differs.astype(np.int32))


def _needs_a_pose(nominal: Nominal) -> bool:
    return bool(nominal.zones or nominal.pairs or any(each.faces is not None for each in nominal.parts))


def _disagree(nominal: Nominal, progress: Progress) -> bool:
    """Whether the first good parts differ too much for one pose.

    If there are only a few and no two fit at all, they may just show different sides, which does not count.
    """
    fitted, donors = False, nominal.donors(progress)
    for first, second in combinations(nominal.bank[:TRIED], 2):
        scan, other = nominal.parts[first], nominal.parts[second]
        try:
            comparison = with_parts(donors[first].surface, scan, Nominal(other), False, silent)
        except NoFit:
            continue
        surface = donors[first].surface
        regions = regions_of(surface, comparison.estimate)
        if _differences(surface, regions, comparison.suspect).max() <= MOST_DIFFERENCES:
            return False
        fitted = True
    return fitted or len(nominal.parts) > TRIED


def fit_of(surface: Surface, nominal: Nominal, alike: Lookalikes) -> Fit:
    """How well the scan matches the other parts, patch by patch. Raises `NoFit` for another part."""
    count, patches = len(alike.bank.donors) - 1, alike.patches
    title = f"{count} good parts" if nominal.trusted else f"{count} other part{'s' * (count > 1)} of its lot"
    if alike.matched_share < LEAST_MATCHED:
        raise NoFit(
            f"The scan does not fit the nominal, {title}. Only {alike.matched_share:.0%} of it has its like "
            "there, so it may be another part, or in another unit."
        )
    known = evenly(np.flatnonzero(patches.known), OVERLAY)
    feet = surface.sites[known] - patches.offset[known, None] * patches.normal[known]
    return Fit(
        title,
        float(np.average(patches.known, weights=surface.counts)),
        surface.frame.scale * deviation_of(patches.offset[known]),
        surface.frame.outward(feet),
        notices=(GOOD_PARTS_NOTICE if nominal.trusted else LOT_NOTICE,),
    )
