"""Telling damage from the shadows and smear of a good scan that was seen another way.

There are two witnesses, the pose and the look-alikes. Smear has its like somewhere on the good scans, and a
one-off feature lies at the same place on them. Damage does neither.
"""

from dataclasses import replace

import numpy as np

from rakelight.core.estimates.estimate import AGREED, NOTABLE
from rakelight.core.estimates.regions import regions_of
from rakelight.core.marks.choosing import MARGIN
from rakelight.core.marks.novel import FOOT
from rakelight.core.marks.proposing import REACH, sign, standing_out
from rakelight.core.marks.reference import Reference
from rakelight.core.marks.table import Kind, Proposal, table_of
from rakelight.core.support.arrays import Bools
from rakelight.core.surface.links import widened
from rakelight.core.surface.surface import EDGE, Surface

BOTH = 0.75  # share of a region that the pose must cover, to be a witness of it


def sorted_at_edges(
    surface: Surface, aligned: Reference, other: Reference, off: Bools, found: Bools
) -> tuple[Bools, Bools, list[Proposal]]:
    """The sites `off` the pose, and those that the `other` has `found`, that give way; and to which marks."""
    pose, regions, number = aligned.estimate, other.regions, other.regions.number
    edges = widened(
        surface.links, surface.borders | ~aligned.posed | (surface.turning(pose.normal, 2) > EDGE), REACH
    )
    own, theirs = ((each.share(edges) > 1 / 2)[each.number] for each in (aligned.regions, regions))
    # Within the pose's own error, a mark cannot be told from a one-off feature.
    faint = theirs & (regions.depth < regions.share(np.where(aligned.posed, pose.sigma, 0)))[number]
    defects = found & regions.significant[number] & ~faint
    # Another view shows other surface beside shadows.
    unseen = defects & ((regions.share(aligned.posed) < BOTH) & (regions.share(surface.borders) > 0))[number]
    borne_out = found & (regions.share(np.abs(pose.offset) / pose.sigma * aligned.posed) > AGREED)[number]
    twice, own, theirs = _missed_twice(surface, aligned, other), own & off, theirs & found
    theirs &= ~(defects | borne_out)
    apart = widened(surface.links, defects | borne_out | (twice.regions.number > 0), MARGIN)
    smear = np.abs(np.where(own, pose.offset, regions.level * theirs)) * ~apart
    signs = {Kind.UNSEEN: np.abs(regions.level) * unseen, Kind.ELSEWHERE: smear}
    return own, theirs | unseen, [twice, *(sign(surface, *each, other.noise) for each in signs.items())]


def _missed_twice(surface: Surface, aligned: Reference, other: Reference) -> Proposal:
    """What differs from the pose at the very sites that look-alikes miss. The weaker witness counts."""
    alike, marks = other.lookalikes, other.regions
    assert alike
    missed = (alike.novelty > FOOT) & widened(surface.links, alike.sharpness > AGREED, MARGIN)
    # Look-alikes bend into damage, so the pose shows more of it than they do.
    pose, own = (surface.smoothed(np.abs(each.offset), MARGIN) for each in (aligned.estimate, alike.estimate))
    regions = regions_of(surface, aligned.estimate.without(~(missed & (pose > own) & aligned.posed)))
    second = regions.share(np.where(marks.significance > NOTABLE, marks.significance, 0)[marks.number])
    np.maximum.at(second, regions.number, np.minimum(alike.novelty, alike.sharpness))
    regions = standing_out(replace(regions, significance=np.minimum(regions.significance, second)))
    return Proposal(regions, table_of(Kind.NOMINAL, regions), aligned.estimate)
