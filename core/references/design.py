"""What stands off the smooth surface and is taken as design, because it repeats."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rakelight.core.references.regions import Regions
from rakelight.core.references.repeats.source import Repeats
from rakelight.core.support.arrays import Floats, Ints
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


def design_of(surface: Surface, repeats: Repeats, signs: Floats, marks: Regions, rows: Ints) -> Design:
    """The marks that twins repeat, and those of `marks` that have a number in `rows`."""
    twinned = np.flatnonzero(repeats.design)
    families = _families(surface, repeats, signs, twinned) if len(twinned) else twinned
    number, columns = (
        np.zeros(len(surface.sites), np.int32),
        [(np.zeros(1), np.zeros(1, int), np.zeros(1, int))],
    )
    for regions, chosen, family in (
        (repeats.marks, twinned, families),
        (marks, np.flatnonzero(rows), -rows[rows > 0]),
    ):
        renumbered = np.zeros(len(regions.size), np.int32)
        renumbered[chosen] = np.arange(len(chosen)) + sum(len(each[0]) for each in columns)
        number = np.where(number, number, renumbered[regions.number])
        columns.append(((regions.depth * regions.side)[chosen], regions.peak[chosen], family))
    return Design(number, *map(np.concatenate, zip(*columns, strict=True)))


def _families(surface: Surface, repeats: Repeats, signs: Floats, design: Ints) -> Ints:
    """Marks are alike if they are twins, or of one height and one area."""
    marks = repeats.marks
    number = np.r_[marks.numbers_of(repeats.design), 0]
    tops = np.flatnonzero((number[:-1] > 0) & (np.abs(marks.level) > 0.7 * marks.depth[marks.number]))
    twins = number[repeats.twins[-1].sites[tops]]
    own, column = np.nonzero(twins)
    graph = coo_array((np.ones(len(own)), (number[tops[own]], twins[own, column])), (len(marks.size),) * 2)
    family = np.unique(connected_components(graph, directed=False)[1][design], return_inverse=True)[1]
    sizes = np.c_[marks.depth, np.bincount(marks.number, surface.area)][design]
    typical = np.log([np.median(sizes[family == each], axis=0) for each in range(family.max() + 1)])
    side = np.sign(np.bincount(family, (marks.side * signs[marks.peak])[design]))
    similar = (np.abs(typical[:, None] - typical) < (SIZE_TOLERANCE, 2 * SIZE_TOLERANCE)).all(axis=2) & (
        side[:, None] == side
    )
    families: Ints = connected_components(similar, directed=False)[1][family]
    return families
