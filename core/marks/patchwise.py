"""Like parts as a bank of look-alikes, where no single pose lays a scan on them.

Mouldings vary, a thread starts anywhere and a nut turns, and each scan shows another side.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

import numpy as np

from rakelight.core.errors import NoFit
from rakelight.core.estimates.estimate import NOTABLE
from rakelight.core.estimates.lookalikes.novelty import COARSE
from rakelight.core.estimates.regions import Regions, regions_of
from rakelight.core.fit import SHARED_DAMAGE, Fit
from rakelight.core.marks.choosing import Chosen, chosen
from rakelight.core.marks.compared import listed_within, reference_with
from rakelight.core.marks.points import points_of
from rakelight.core.marks.reference import Reference
from rakelight.core.marks.smear import sorted_at_edges
from rakelight.core.marks.table import Kind, Proposal
from rakelight.core.nominal.nominal import Nominal
from rakelight.core.nominal.source import with_parts
from rakelight.core.progress import Progress, silent
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Bools, Ints, evenly
from rakelight.core.support.statistics import deviation_of
from rakelight.core.surface.inspected import inspected
from rakelight.core.surface.links import components
from rakelight.core.surface.surface import Surface

TRIED = 3  # good parts that are laid on each other
MOST_DIFFERENCES = 3  # places at which two good parts may differ, as at a sprung flange, while one pose holds
LEAST_MATCHED = 0.75  # share of a scan's patches that have their like on other parts of its design
SAME_PART = 1 / 3  # with less, it is another part
UNWITNESSED = 0.1  # share of a region: with more, it may just be where the other scans end
OVERLAY = 20_000  # points
GOOD_PARTS_NOTICE = (
    "The good parts differ too much to be aligned as a whole, so the scan was compared with them patch by "
    "patch. A bow, or a whole feature that is missing or out of place, may not show."
)
POOR_POSE_NOTICE = (
    "Many edges differ from the good parts, perhaps through the direction of the scan. They are listed as "
    "one suspect."
)


def is_patchwise(nominal: Nominal, progress: Progress = silent) -> bool:
    """Whether it is a lot, or good parts that do not fit each other. Marked regions and pairs need a pose."""
    if not nominal.trusted:
        return True
    if len(nominal.parts) < 2 or _needs_a_pose(nominal):
        return False
    return nominal.prepared("patchwise", lambda: _disagree(nominal, progress))


def with_patches(
    surface: Surface, aligned: Reference, nominal: Nominal, patchwise: Callable[[], Reference]
) -> Reference:
    """`aligned`, and what look-alikes on good scans add where one pose is less precise than they are.

    A scanner's shadows and smear differ when the part lies another way. If the pose leaves many differences
    that are no defects patch by patch, those beside edges and shadows are one suspect.
    """
    regions, kind = aligned.regions, aligned.marks.kind[aligned.regions.number]
    place = _differences(surface, regions, kind == Kind.IMPRECISE)
    many, loose = (
        place.max() > MOST_DIFFERENCES**2,
        np.median(aligned.estimate.sigma) > COARSE * surface.site_spacing,
    )
    if any(each.faces is not None for each in nominal.parts) or not (many or loose):
        return aligned
    other = patchwise()
    assert aligned.fit
    assert other.lookalikes
    if other.lookalikes.matched_share < LEAST_MATCHED:
        return aligned
    found = _unlike_the_pose(surface, other, aligned) & (aligned.accepted == 0)
    # What the pose is too loose to be sure of, the look-alikes have judged.
    sure = (kind != Kind.IMPRECISE) & ((kind != Kind.NOMINAL) | regions.significant[regions.number])
    flagged = found & other.regions.significant[other.regions.number]
    fit, further = aligned.fit, list[Proposal]()
    if many and np.count_nonzero(np.bincount(place, flagged)[1:]) <= place.max() / 2:
        off = ((place > 0) | aligned.suspect) & (kind != Kind.MOVED)
        own, theirs, further = sorted_at_edges(surface, aligned, other, off, found)
        sure, found = sure & ~own, found & ~theirs
        fit = fit._replace(notices=(*fit.notices, POOR_POSE_NOTICE))
    proposals = [listed_within(aligned, sure), listed_within(other, found).measured_from(other.estimate)]
    base = aligned.estimate.with_rows_of(other.estimate, ~aligned.posed & bool(further))
    return replace(_with(surface, other, chosen(surface, base, proposals + further)), fit=fit)


def _unlike_the_pose(surface: Surface, patchwise: Reference, aligned: Reference) -> Bools:
    """The sites of the listed marks, but for those that the good part has at the very same place."""
    regions, depths = patchwise.regions, np.abs(patchwise.regions.level)
    left = np.where(aligned.posed, np.abs(surface.smoothed(aligned.estimate.offset)), np.inf)
    unlike = regions.share(np.minimum(left, depths)) > regions.share(depths) / 2
    return (unlike & (regions.significance > NOTABLE))[regions.number]


def with_pose(surface: Surface, scan: Scan, lot: Nominal, reference: Reference) -> Reference:
    """A lot's `reference`, and where the scan differs from some of the others as a whole, if those agree.

    Patches cannot show a bow, or a feature that is missing or out of place. No part of a lot is known to be
    good, so it takes two to witness a difference.
    """
    if lot.prepared("patchwise", lambda: _disagree(lot, silent)):
        return reference
    others = [n for n in lot.donors() if not np.array_equal(lot.parts[n].points, scan.points)][:TRIED]
    some = lot.prepared(f"aligned {others}", lambda: lot.trusting(others))
    try:
        comparison = with_parts(surface, scan, some, False, silent)
    except NoFit:
        return reference
    aligned = reference_with(surface, comparison, lambda: reference)
    regions, kind = aligned.regions, aligned.marks.kind[aligned.regions.number]
    witnessed = regions.share(np.broadcast_to(comparison.witnesses, kind.shape) < 2) < UNWITNESSED
    sure = ((kind == Kind.NOMINAL) & (regions.significant & witnessed)[regions.number]) | (kind == Kind.MOVED)
    if not sure.any():
        return reference
    proposals = [
        listed_within(each, sites).measured_from(each.estimate)
        for each, sites in ((aligned, sure), (reference, sure | True))
    ]
    return _with(surface, reference, chosen(surface, reference.estimate, proposals))


def _with(surface: Surface, reference: Reference, found: Chosen) -> Reference:
    points = points_of(surface, found, 0.0)
    return replace(
        reference, estimate=found.estimate, regions=found.regions, marks=found.marks, points=points
    )


def _differences(surface: Surface, regions: Regions, excused: Bools) -> Ints:
    """Per site: a number for the place at which it differs from an aligned part, or 0."""
    return components(surface.links, (regions.significant[regions.number] | excused).astype(np.int32))


def _needs_a_pose(nominal: Nominal) -> bool:
    return bool(nominal.zones or nominal.pairs or any(each.faces is not None for each in nominal.parts))


def _disagree(nominal: Nominal, progress: Progress) -> bool:
    """Whether most pairs of the first good parts differ too much for one pose. One pair may agree by chance.

    If there are only a few and no two fit at all, they may just show different sides, which does not count.
    """
    agreed, donors = list[bool](), nominal.donors(progress)
    for first, second in combinations(list(donors)[:TRIED], 2):
        scan, other = inspected(nominal.given[first]).scan, nominal.trusting([second])
        try:
            comparison = with_parts(donors[first].surface, scan, other, False, silent)
        except NoFit:
            continue
        surface = donors[first].surface
        regions = regions_of(surface, comparison.estimate)
        agreed.append(
            _differences(surface, regions, comparison.signs.imprecise > 0).max() <= MOST_DIFFERENCES
        )
        if len(agreed) == 2 and agreed[0] == agreed[1]:
            break
    return 2 * sum(agreed) <= len(agreed) if agreed else len(nominal.parts) > TRIED or not nominal.trusted


def with_fit(surface: Surface, nominal: Nominal, reference: Reference) -> Reference:
    """With how well the scan matches the other parts, patch by patch. Raises `NoFit` for another part.

    A scan that is largely unlike them is badly damaged, or a variant. What has no like is then not assessed.
    """
    alike = reference.lookalikes
    assert alike
    count, patches = len(alike.bank.donors) - 1, alike.estimate
    title = f"{count} good parts" if nominal.trusted else f"{count} other part{'s' * (count > 1)} of its lot"
    if alike.matched_share < SAME_PART:
        raise NoFit(
            f"The scan does not fit the nominal, {title}. Only {alike.matched_share:.0%} of it has its like "
            "there, so it may be another part, or in another unit."
        )
    known = evenly(np.flatnonzero(patches.known), OVERLAY)
    feet = surface.sites[known] - patches.offset[known, None] * patches.normal[known]
    fit = Fit(
        title,
        float(np.average(patches.known, weights=surface.counts)),
        surface.frame.scale * deviation_of(patches.offset[known]),
        surface.frame.outward(feet),
        notices=(GOOD_PARTS_NOTICE if nominal.trusted else SHARED_DAMAGE,),
    )
    if alike.matched_share >= LEAST_MATCHED:
        return replace(reference, fit=fit)
    agrees = reference.points.agrees & surface.per_point(alike.swept[0].on_other_scans > 0)
    return replace(reference, points=replace(reference.points, agrees=agrees), fit=fit)
