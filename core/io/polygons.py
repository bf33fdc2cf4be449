"""Faces of any size as triangles."""

import numpy as np
from numpy.typing import ArrayLike

from rakelight.core.arrays import Ints


def triangles(corners: ArrayLike, sizes: ArrayLike) -> Ints:
    """Fans (c₀, cᵢ, cᵢ₊₁) of the polygons whose `corners` follow one another, `sizes` at a time."""
    corners, sizes = np.asarray(corners, np.int64), np.asarray(sizes, np.int64)
    if (sizes == 3).all():
        return corners.reshape(-1, 3)
    counts = np.maximum(sizes - 2, 0)
    first = np.repeat(np.cumsum(sizes) - sizes, counts)
    step = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return corners[np.column_stack([first, first + step + 1, first + step + 2])]


def strip_triangles(corners: ArrayLike) -> Ints:
    """The triangles of strips that are parted by -1, all wound like the first of their strip."""
    corners = np.asarray(corners, np.int64)
    place = np.arange(len(corners))
    odd = (place - np.maximum.accumulate(np.where(corners < 0, place + 1, 0)))[:-2] % 2 == 1
    faces = np.column_stack([corners[:-2], corners[1:-1], corners[2:]])
    faces[odd] = faces[odd, ::-1]
    whole: Ints = faces[(faces >= 0).all(axis=1)]
    return whole
