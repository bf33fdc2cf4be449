"""One estimate from several."""

from dataclasses import replace

import numpy as np

from rakelight.core.references.estimate import AGREED, CLEAR, DOUBTFUL, Doubt, Estimate
from rakelight.core.references.regions import regions_of
from rakelight.core.surface.links import widened
from rakelight.core.surface.surface import Surface


def overruled(surface: Surface, weaker: Estimate, stronger: Estimate) -> Estimate:
    """The stronger where the two differ by more than it could be off, and elsewhere the more precise.

    The finest patches always agree with a wide dent, so they never count against what stands out.
    """
    before, after = regions_of(surface, weaker), regions_of(surface, stronger)
    claimed = widened(surface.links, (after.significance > DOUBTFUL)[after.number], 2)
    differ = weaker.held & stronger.known & (np.abs(before.level - after.level) > AGREED * stronger.sigma)
    differ &= np.abs(before.level - after.level) > weaker.sigma
    differ = widened(surface.links, differ & (surface.smoothed(differ) > 0.5), 2)
    unexplained = ~weaker.held & (np.abs(weaker.offset) > AGREED * weaker.scatter)
    doubted = (weaker.doubt > 0) & (stronger.doubt == 0)
    precise = stronger.sigma < np.where(weaker.held & ~doubted, 1, AGREED) * weaker.sigma
    precise &= ~weaker.held | (stronger.doubt == 0)
    taken = stronger.known & (differ | unexplained | precise | (claimed & (doubted | ~weaker.held)))
    found = widened(surface.links, before.clear[before.number] & (weaker.doubt == 0), 3)
    smaller = np.abs(after.level) < np.abs(before.level)
    taken &= ~found | ((stronger.doubt == 0) & (smaller | (stronger.sigma < CLEAR * weaker.sigma)))
    taken |= ~stronger.known & (stronger.doubt > 0) & ~weaker.held
    # What a machine made stays so, if both estimates see the same of it.
    machined = (weaker.doubt == Doubt.MACHINED) & ~differ & (before.number > 0)
    return weaker.with_rows_of(
        replace(stronger, doubt=np.where(machined, weaker.doubt, stronger.doubt)), taken
    )
