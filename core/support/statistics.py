"""Robust statistics, for kernels and for arrays."""

import numpy as np

from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import inner

GEOMETRIC = 0.53  # of normal noise: the geometric mean of its size, over its deviation
MEDIAN_TO_DEVIATION = 1.4826  # of normal noise: its standard deviation over its median size


def deviation_of(values: Floats) -> float:
    """The standard deviation about 0, by the median, so that up to half of the values may be wild."""
    return MEDIAN_TO_DEVIATION * float(np.median(np.abs(values))) if len(values) else 0.0


@inner
def quantile(values: Floats, share: float) -> float:
    """The value that `share` of them lie below. Reorders them; NumPy's takes seconds to compile."""
    rank, low, high = min(int(share * len(values)), len(values) - 1), 0, len(values) - 1
    while low < high:
        pivot, below, level = values[(low + high) // 2], low, low
        for i in range(low, high + 1):
            values[i], values[below] = values[below], values[i]
            below += values[below] < pivot
        level = below
        if rank >= below:
            for i in range(below, high + 1):
                values[i], values[level] = values[level], values[i]
                level += not values[level] > pivot
            if rank < level:
                break
            low = level
        else:
            high = below - 1
    return float(values[rank])


def quantiles(values: Floats, groups: Ints, count: int, share: float, empty: float = 0.0) -> Floats:
    """Per group from 0 to `count`: the value that `share` of its `values` lie below."""
    sizes = np.bincount(groups, minlength=count)
    ordered = np.r_[values[np.lexsort((values, groups))], empty]
    ranks = np.cumsum(sizes) - sizes + np.minimum(share * sizes, sizes - 1).astype(int)
    found: Floats = ordered[np.where(sizes, ranks, -1)]
    return found
