"""What stands off the smooth surface and is taken as design, because it repeats."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from rakelight.core.estimates.regions import Regions
from rakelight.core.estimates.twins.repeats import Repeats
from rakelight.core.marks.table import Proposal
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.surface.links import groups
from rakelight.core.surface.surface import Surface

SIZE_TOLERANCE = 0.1  # relative difference of height or width


class Design(NamedTuple):
    """Features, numbered from 1. Arrays per feature have a row 0, for the surface that is in none."""

    number: Ints
    """Per site."""
    height: Floats
    """Along the sites' normals."""
    peak: Ints
    family: Ints
    """The same for features that are alike."""


def design_of(surface: Surface, repeats: Repeats, signs: Floats, spanned: Proposal, listed: Bools) -> Design:
    """Those of the `spanned` regions that twins repeat, unless they are mostly `listed`."""
    regions = spanned.regions
    marks = regions.only(regions.significant & (spanned.table.repeated > 0.5) & (regions.share(listed) < 0.5))
    family = np.zeros(1, int)
    if repeats.stepped and len(marks.size) > 1:
        family = np.r_[0, _families(surface, marks, repeats.stepped.sites, signs)]
    return Design(marks.number, marks.depth * marks.side, marks.peak, family)


def _families(surface: Surface, marks: Regions, twin_sites: Ints, signs: Floats) -> Ints:
    """Marks are alike if they are twins, or of one height and one area."""
    tops = np.flatnonzero((marks.number > 0) & (np.abs(marks.level) > 0.7 * marks.depth[marks.number]))
    twins = np.r_[marks.number, 0][twin_sites[tops]]
    own, column = np.nonzero(twins)
    twinned = groups(len(marks.size), marks.number[tops[own]], twins[own, column])
    family = np.unique(twinned[1:], return_inverse=True)[1]
    sizes = np.c_[marks.depth, np.bincount(marks.number, surface.area)][1:]
    typical = np.log([np.median(sizes[family == each], axis=0) for each in range(family.max() + 1)])
    side = np.sign(np.bincount(family, (marks.side * signs[marks.peak])[1:]))
    similar = (np.abs(typical[:, None] - typical) < (SIZE_TOLERANCE, 2 * SIZE_TOLERANCE)).all(axis=2)
    families: Ints = connected_components(similar & (side[:, None] == side), directed=False)[1][family]
    return families
