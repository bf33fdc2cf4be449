"""The part's own features are rare too. But they run on, or lie between faces, and a defect does neither."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from rakelight.core.frameworks.local.neighbourhoods import Nodes
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.kernels import kernel
from rakelight.core.surface.links import Links, as_matrix
from rakelight.core.surface.normals import sums

LONGEST = 0.5  # defect, over the side of a square of the scan's area
SHARP = 2.5  # in medians: the thickness of a crease
ONE_FACE = 0.8  # the least length of the mean of the normals around a defect


def background(values: Floats, nodes: Nodes, extent: float | None = None) -> Floats:
    """Per node, the highest level of `values` that joins it to a region longer than `extent`.

    This is morphology's diameter opening. By default the extent is that of the longest defect.
    """
    extent = extent or LONGEST * float(np.sqrt(nodes.area.sum()))
    return _opened(values, nodes.points, nodes.links, extent, np.argsort(-values, kind="stable"))


def creases(nodes: Nodes) -> Bools:
    """The nodes on long edges."""
    return background(nodes.thickness, nodes) > SHARP * np.median(nodes.thickness)


def between_faces(chosen: Bools, nodes: Nodes) -> Bools:
    """The regions of `chosen` nodes that no single face surrounds: bores, corners, caps and handles."""
    linked = as_matrix(nodes.links)[chosen]
    region = connected_components(linked[:, chosen], directed=False)[1]
    around = nodes.area * ~chosen
    agreement = np.linalg.norm(sums(linked @ (around[:, None] * nodes.normals), region), axis=1)
    found = chosen.copy()
    found[chosen] = (agreement <= ONE_FACE * np.bincount(region, linked @ around))[region]
    return found


@kernel
def _opened(values: Floats, points: Floats, links: Links, extent: float, order: Ints) -> Floats:
    """Regions grow as the level falls. Each node becomes the root of the short regions beside it."""
    root, parent, long = np.full(len(values), -1), np.arange(len(values)), np.zeros(len(values), np.bool_)
    low, high = points.copy(), points.copy()
    for i in order:
        root[i] = i
        for e in range(links.start[i], links.start[i + 1]):
            other = np.int64(links.to[e])
            if root[other] < 0:
                continue
            while root[other] != other:
                root[other] = root[root[other]]
                other = root[other]
            if long[other]:
                long[i] = True
                continue
            root[other], parent[other], diagonal = i, i, 0.0
            for a in range(3):
                low[i, a], high[i, a] = min(low[i, a], low[other, a]), max(high[i, a], high[other, a])
                diagonal += (high[i, a] - low[i, a]) ** 2
            long[i] |= diagonal > extent**2
    levels = values.copy()
    for n in range(len(order) - 1, -1, -1):
        levels[order[n]] = levels[parent[order[n]]]
    return levels
