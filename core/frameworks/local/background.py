"""The part's own features are rare too, but they run on: edges, fillets, rims and borders. A defect ends."""

import numpy as np

from rakelight.core.arrays import Floats, Ints
from rakelight.core.geometry.links import Links
from rakelight.core.kernels import kernel


def background(values: Floats, points: Floats, links: Links, extent: float) -> Floats:
    """Per node, the highest level that it keeps to in a connected region whose box's diagonal exceeds `extent`.

    This is the diameter opening of mathematical morphology. A smaller piece of surface gets its least value.
    """
    return _opened(values, points, links, extent, np.argsort(-values, kind="stable"))


@kernel
def _opened(values: Floats, points: Floats, links: Links, extent: float, order: Ints) -> Floats:
    """Regions grow as the level falls. Each node takes in the short regions beside it, and becomes their root."""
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
