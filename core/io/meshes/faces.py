"""Faces of any size as triangles, and vertices that a file repeats."""

import numpy as np
from numpy.typing import ArrayLike

from rakelight.core.support.arrays import Floats, Ints

_MIXER = np.uint64(0x9E3779B97F4A7C15)
"""2⁶⁴ over the golden ratio, which spreads a word's bits well when it multiplies it."""


def triangles(corners: ArrayLike, sizes: ArrayLike) -> Ints:
    """Fans (c₀, cᵢ, cᵢ₊₁) of the polygons whose `corners` follow one another, `sizes` at a time."""
    corners, sizes = np.asarray(corners, np.int64), np.asarray(sizes, np.int64)
    if (sizes == 3).all():
        return corners.reshape(-1, 3)
    counts = np.maximum(sizes - 2, 0)
    first = np.repeat(np.cumsum(sizes) - sizes, counts)
    step = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    fans: Ints = corners[np.column_stack([first, first + step + 1, first + step + 2])]
    return fans


def strip_triangles(corners: ArrayLike) -> Ints:
    """The triangles of strips that are parted by -1, all wound like the first of their strip."""
    corners = np.asarray(corners, np.int64)
    place = np.arange(len(corners))
    odd = (place - np.maximum.accumulate(np.where(corners < 0, place + 1, 0)))[:-2] % 2 == 1
    faces = np.column_stack([corners[:-2], corners[1:-1], corners[2:]])
    faces[odd] = faces[odd, ::-1]
    whole: Ints = faces[(faces >= 0).all(axis=1)]
    return whole


def first_rows(points: Floats) -> Ints:
    """For each point, the first row with the same coordinates.

    Sorting one hash of each row is many times quicker than sorting the rows.
    """
    keys = np.zeros(len(points), np.uint64)
    for axis in points.T:
        keys ^= np.add(axis, 0.0, dtype=np.float64).view(np.uint64)  # Adding zero turns -0.0 into 0.0.
        keys = (keys ^ (keys >> np.uint64(32))) * _MIXER
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    rows = first[group]
    return np.where((points[rows] == points).all(axis=1), rows, np.arange(len(points)))
