"""A feature that is out of place on a plate. Nothing holds a flat face sideways, so the pose follows it."""

import numpy as np
from scipy.spatial.transform import Rotation

from rakelight.core.estimates.estimate import SIGNIFICANT
from rakelight.core.nominal.coverage import Cover
from rakelight.core.nominal.good import GoodPart
from rakelight.core.support.arrays import Floats
from rakelight.core.surface.links import quick_tree
from rakelight.core.surface.surface import Surface

SAME_OUTLINE = 0.95  # share of either outline that must lie within a pitch of the other
ROUNDS = 20  # of ICP: an outline slides along itself, and so converges slowly
SETTLED = 2.0  # an outline is out of place if laying it on the other makes its gaps this many times smaller


def off_its_outline(surface: Surface, cover: Cover, noise: float) -> Floats:
    """Per site: how far it is out of place, if the scan has the good part's outline at another pose; or 0."""
    placed, none = cover.placed, np.zeros(len(surface.sites))
    if (
        not isinstance(placed.shape, GoodPart)
        or min(len(placed.shape.outline), surface.borders.sum()) < ROUNDS
    ):
        return none
    own, theirs = surface.sites[surface.borders], placed.back(placed.shape.outline)
    tree, laid, middle = quick_tree(theirs), own, own.mean(axis=0)
    before = tree.query(own)[0]
    for _ in range(ROUNDS):
        ends = theirs[tree.query(laid)[1]]
        turn = Rotation.align_vectors(ends - ends.mean(axis=0), own - middle)[0]
        laid = turn.apply(own - middle) + ends.mean(axis=0)
    after, back = tree.query(laid)[0], quick_tree(laid).query(theirs)[0]
    shift = float(np.linalg.norm(laid - own, axis=1).mean())
    same = min(np.mean(each < surface.site_spacing) for each in (after, back)) > SAME_OUTLINE
    if not same or shift < surface.site_spacing or before.mean() < SETTLED * after.mean():
        return none
    landing = placed.land(turn.apply(surface.sites - middle) + ends.mean(axis=0))
    off = (
        ~landing.beyond
        & ~landing.doubtful
        & (np.abs(landing.offset) > SIGNIFICANT * np.hypot(noise, landing.slack))
    )
    return shift * (surface.smoothed(off) > 1 / 2)
