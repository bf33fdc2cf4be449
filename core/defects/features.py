"""What stands off the smooth surface and is taken as design, in groups of the like."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rakelight.core.defects.defect import Feature
from rakelight.core.references.reference import Reference
from rakelight.core.support.arrays import Floats
from rakelight.core.surface.surface import Surface

ALIKE = 0.1  # relative difference of height or width


def features_of(surface: Surface, reference: Reference, signs: Floats) -> tuple[Feature, ...]:
    """Features are alike if they are twins, or of one size. `signs` turn each site's normal outwards."""
    if reference.fit or not reference.repeats:
        return ()
    marks, design = reference.repeats.marks, np.flatnonzero(reference.repeats.design)
    if not len(design):
        return ()
    number = np.r_[marks.numbers_of(reference.repeats.design), 0]
    tops = np.flatnonzero((number[:-1] > 0) & (np.abs(marks.level) > 0.7 * marks.depth[marks.number]))
    twins = number[reference.repeats.twins[-1].sites[tops]]
    own, column = np.nonzero(twins)
    graph = coo_array((np.ones(len(own)), (number[tops[own]], twins[own, column])), (len(marks.size),) * 2)
    family = np.unique(connected_components(graph, directed=False)[1][design], return_inverse=True)[1]
    # Rows that no motion joins are alike too, if their features have one height and one area.
    sizes = np.c_[marks.depth, np.bincount(marks.number, surface.area)][design]
    typical = np.log([np.median(sizes[family == each], axis=0) for each in range(family.max() + 1)])
    side = np.sign(np.bincount(family, (marks.side * signs[marks.peak])[design]))
    similar = (np.abs(typical[:, None] - typical) < (ALIKE, 2 * ALIKE)).all(axis=2) & (side[:, None] == side)
    family = connected_components(similar, directed=False)[1][family]
    group = np.argsort(np.argsort(-np.bincount(family), kind="stable"))[family] + 1
    of_point = number[surface.site_of]
    rows = np.flatnonzero(of_point)
    rows = rows[np.argsort(of_point[rows], kind="stable")]
    found = []
    for each, indices, alike in zip(
        design, np.split(rows, np.flatnonzero(np.diff(of_point[rows])) + 1), group, strict=True
    ):
        peak = marks.peak[each]
        height = surface.frame.depth_scale * marks.depth[each] * marks.side[each] * signs[peak]
        found.append(Feature(indices, float(height), surface.frame.outward(surface.sites[peak]), int(alike)))
    return tuple(sorted(found, key=lambda feature: feature.group))
