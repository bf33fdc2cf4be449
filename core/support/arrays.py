"""Names for the array types that cross module boundaries."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Vector = tuple[float, float, float]


def read_only(array: Array) -> Array:
    """A view that cannot be written to, for arrays that caches and callers share."""
    view = array.view()
    view.flags.writeable = False
    return view


def evenly(rows: Array, count: int) -> Array:
    """At most `count` of `rows`. Sites lie along a space-filling curve, so these cover the same surface."""
    some: Array = rows[np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(int)]
    return some


def coarsened(values: Floats) -> Floats:
    """Without their last digits, which differ between processors and must not decide between equals."""
    return values.astype(np.float32).astype(float)
