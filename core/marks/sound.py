"""What sound surface is measured from: the most precise estimate that finds no mark there."""

from dataclasses import replace

import numpy as np

from rakelight.core.estimates.estimate import AGREED, NOTABLE, Estimate
from rakelight.core.estimates.lookalikes.novelty import Lookalikes
from rakelight.core.marks.evidence import most_evidence_of, unexplained
from rakelight.core.marks.table import Proposal
from rakelight.core.support.arrays import Bools
from rakelight.core.surface.links import widened
from rakelight.core.surface.surface import Surface

UNLIKE = 2.0  # times the usual miss


def sound_estimate(
    surface: Surface, patches: Estimate, proposals: list[Proposal], alike: Lookalikes | None, featured: Bools
) -> Estimate:
    """A smooth patch says nothing of `featured` surface, so there look-alikes take its place.

    An estimate that was fitted through a place is surer of it than it should be.
    """
    sound = patches
    if alike:
        theirs, own = (surface.smoothed(np.abs(each.offset), 2) for each in (alike.estimate, patches))
        better = ~patches.known | (theirs < AGREED * own)
        sound = sound.with_rows_of(
            alike.estimate, widened(surface.links, featured, 2) & alike.wanted & better
        )
    for proposal in proposals:
        estimate = proposal.estimate
        assert estimate
        own = np.where(sound.independent, sound.sigma, np.hypot(2 * sound.sigma, sound.offset))
        # A faint region stays, for a low λ to flag, unless it looks like a fault of its estimate.
        apart = proposal.regions.significant | (most_evidence_of(proposal.table) <= NOTABLE)
        free = estimate.independent & ~widened(surface.links, apart[proposal.regions.number])
        sound = sound.with_rows_of(estimate, free & (estimate.sigma < own))
    if alike:
        # What is unlike anywhere else is no evidence of sound surface, even if it makes no mark.
        sound = sound.without((alike.novelty > UNLIKE) & (alike.miss > UNLIKE) & featured)
    for proposal in proposals:
        sound = sound.without(widened(surface.links, unexplained(proposal.table)[proposal.regions.number]))
    return replace(sound, scatter=np.maximum(sound.scatter, surface.resolution))
