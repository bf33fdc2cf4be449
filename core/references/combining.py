"""One estimate from several."""

from dataclasses import replace

import numpy as np

from rakelight.core.references.estimate import AGREED, NOTABLE, SIGNIFICANT, Doubt, Estimate, Source
from rakelight.core.references.lookalikes.source import Lookalikes
from rakelight.core.references.regions import regions_of
from rakelight.core.references.smooth.blend import PATCH_NODES
from rakelight.core.references.traits import SHAPED, Traits
from rakelight.core.support.arrays import Bools
from rakelight.core.surface.links import spread, widened
from rakelight.core.surface.surface import Surface

MARGIN = 3  # links around a mark that its own estimate still covers
REACH = 10  # links: as far as the narrower patches of look-alikes reach
FEATURED = 0.1  # share of a region and its surroundings that features take up, if it lies among them
SAME = 0.4  # share of a region: with more of it in a known mark, it is that mark


def overruled(surface: Surface, weaker: Estimate, stronger: Estimate) -> Estimate:
    """The stronger where the two differ by more than it could be off, and elsewhere the more precise.

    The stronger is also taken where the weaker is only the finest patches, or has a doubt, and the stronger
    finds a region: those patches always agree with a wide dent. Around a significant region of the weaker,
    the stronger must have no doubt, and either leave less of that region or have a sigma that is under
    `SIGNIFICANT` times the weaker's.
    """
    before, after = regions_of(surface, weaker), regions_of(surface, stronger)
    claimed = widened(surface.links, (after.significance > NOTABLE)[after.number], 2)
    differ = (
        weaker.independent & stronger.known & (np.abs(before.level - after.level) > AGREED * stronger.sigma)
    )
    differ &= np.abs(before.level - after.level) > weaker.sigma
    # A mark of a few sites has no majority of differing neighbours, so it is compared as a whole.
    left = before.share(np.where(stronger.known, np.abs(after.level) + stronger.sigma, before.depth.max()))
    flat = before.significant & (before.size < SHAPED) & (left < before.depth / AGREED)
    differ = widened(surface.links, (differ & (surface.smoothed(differ) > 0.5)) | flat[before.number], 2)
    unexplained = ~weaker.independent & (np.abs(weaker.offset) > AGREED * weaker.scatter)
    unexplained &= np.minimum(stronger.sigma, np.abs(stronger.offset)) < np.abs(weaker.offset)
    doubted = (weaker.doubt > 0) & (stronger.doubt == 0)
    precise = stronger.sigma < np.where(weaker.independent & ~doubted, 1, AGREED) * weaker.sigma
    precise &= ~weaker.independent | (stronger.doubt == 0)
    taken = stronger.known & (differ | unexplained | precise | (claimed & (doubted | ~weaker.independent)))
    found = widened(surface.links, before.significant[before.number] & (weaker.doubt == 0), 3)
    smaller = np.abs(after.level) < np.abs(before.level) / np.where(weaker.source == Source.TWINS, 3, 1)
    taken &= ~found | ((stronger.doubt == 0) & (smaller | (stronger.sigma < SIGNIFICANT * weaker.sigma)))
    taken |= ~stronger.known & (stronger.doubt > 0) & ~weaker.independent
    # A region keeps the doubt that it looks machined, if both estimates give it the same depth.
    machined = (weaker.doubt == Doubt.MACHINED) & ~differ & (before.number > 0)
    return weaker.with_rows_of(
        replace(stronger, doubt=np.where(machined, weaker.doubt, stronger.doubt)), taken
    )


def needs_lookalikes(surface: Surface, estimate: Estimate, featured: Bools) -> Bools:
    """Per site: whether look-alikes could tell more than `estimate` does.

    They can near `featured` surface that has no exact twins, and where sharp marks lie close together.
    """
    links, marks = surface.links, regions_of(surface, estimate)
    number = spread(links, marks.numbers_of(marks.significance > NOTABLE), MARGIN)
    exact = (
        (estimate.source == Source.TWINS) & (estimate.sigma < AGREED * surface.noise) & (estimate.doubt == 0)
    )
    traits = Traits(surface, estimate, marks, featured, None)
    # A blow makes its surroundings seem featured, so it is left out. So are lone sites among exact twins.
    blows = (number > 0) & ~(traits.linear | traits.steep)[number]
    inexact = featured & (surface.smoothed(exact, 2) < 0.5) & (number == 0) & ~widened(links, blows, MARGIN)
    wanted, near = widened(links, inexact, REACH), spread(links, number * ~blows, REACH)
    own, other = np.repeat(near, np.diff(links.start)), near[links.to]
    wanted |= (np.bincount(own[(own != other) & (other > 0)], minlength=len(marks.size)) > 0)[near] & (
        near > 0
    )
    touched = (np.bincount(number, wanted, len(marks.size)) > 0)[number] & (number > 0)
    return wanted | widened(links, touched & featured, MARGIN)


def with_lookalikes(
    surface: Surface, estimate: Estimate, alike: Lookalikes | None, featured: Bools
) -> Estimate:
    """`estimate`, with the look-alikes' in its place on `featured` surface, except at marks.

    An independent estimate that is more precise and has no doubt stays. A smooth patch says nothing of
    featured surface, so where the look-alikes that were sought are not found, it is not assessed.
    """
    if alike is None:
        return estimate
    marks = regions_of(surface, estimate)
    marked = widened(surface.links, (marks.significance > NOTABLE)[marks.number], MARGIN)
    better = ~estimate.independent | (estimate.sigma > alike.patches.sigma) | (estimate.doubt > 0)
    return estimate.with_rows_of(
        alike.patches, widened(surface.links, featured, 2) & alike.wanted & ~marked & better
    )


def with_rings(surface: Surface, estimate: Estimate, alike: Lookalikes | None, featured: Bools) -> Estimate:
    """`estimate`, with the regions that look-alikes found from their rings, unless it has them already.

    Free-form surface has no exact look-alikes, so a wide region on plain surface is left to the spans.
    """
    if alike is None or not alike.found.any():
        return estimate
    marks, count = regions_of(surface, estimate), alike.found.max() + 1
    found = marks.significant[marks.number] & (estimate.doubt == 0)
    again = np.bincount(alike.found, found, count) > SAME * np.bincount(alike.found, None, count)
    significant = (
        np.bincount(alike.found, np.abs(alike.estimate.offset) > SIGNIFICANT * alike.estimate.sigma, count)
        > 0
    )
    again |= ~significant & (np.bincount(alike.found, found, count) > 0)
    around = spread(surface.links, alike.found, REACH) * ~widened(surface.links, found, 2 * MARGIN)
    plain = np.bincount(around, featured, count) < FEATURED * np.bincount(around, None, count)
    again |= plain & (np.bincount(alike.found, None, count) > PATCH_NODES)
    own = -alike.estimate.group
    return estimate.with_rows_of(alike.estimate, (own > 0) & ~again[np.minimum(own, count - 1)])
