"""Where a rung of the ladder leaves more unexplained than the surface around does."""

import numpy as np

from rakelight.core.references.smooth.patches.ladder import Rung
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import kernel
from rakelight.core.surface.links import Links

PROMINENT = 1.5  # in scatters of single nodes, so about 4 of the smoothed values
WIDEST = 64  # nodes: anything wider is left to the next rung


def peaks_of(rung: Rung, least: float) -> Ints:
    """The nodes at which the smoothed offsets peak, by `least` or more."""
    bar = np.maximum(PROMINENT * np.minimum(rung.scatter, rung.offsets.scatter), least)
    high = np.flatnonzero(np.abs(rung.smooth) > bar)
    return _summits(rung.level.links, rung.smooth, high[np.argsort(-np.abs(rung.smooth[high]))])


@kernel
def _summits(links: Links, values: Floats, order: Ints) -> Ints:
    """Of the nodes in `order`, the local extremes that do not lie on the upper half of a greater one."""
    peaks, count = np.empty(len(order), np.int32), 0
    owner, queue = np.full(len(values), -1, np.int32), np.empty(len(values), np.int32)
    for i in order:
        highest = owner[i] < 0
        for e in range(links.start[i], links.start[i + 1]):
            highest = highest and not values[links.to[e]] / values[i] > 1
        if not highest:
            continue
        peaks[count], queue[0], owner[i], head, size = i, i, i, 0, 1
        count += 1
        while head < size < WIDEST:
            for e in range(links.start[queue[head]], links.start[queue[head] + 1]):
                if owner[links.to[e]] != i and values[links.to[e]] / values[i] > 0.5:
                    queue[size], owner[links.to[e]] = links.to[e], i
                    size += 1
            head += 1
    return peaks[:count]
