"""A mesh with its large triangles cut up, so that colours can change within them."""

import numpy as np

from rakelight.core.support.arrays import Floats, Ints

MOST_ADDED = 500_000
"""Vertices. Only a mesh of needles asks for more."""


def refined(points: Floats, faces: Ints, longest: float) -> tuple[Floats, Ints]:
    """Each triangle is halved across its longest side until that is short enough. `points` stay first."""
    done, most = list[Ints](), len(points) + MOST_ADDED
    halved, middles = np.empty(0, np.int64), np.empty(0, np.int64)
    while len(faces) and len(points) < most:
        sides = side_lengths(points, faces)
        long = sides.max(axis=1) > longest
        done.append(faces[~long])
        a, b, c = np.take_along_axis(faces[long], (sides[long].argmax(axis=1)[:, None] + range(3)) % 3, 1).T
        # A neighbour may have halved the same side in an earlier round.
        keys = np.minimum(a, b).astype(np.int64) << 32 | np.maximum(a, b)
        new = np.setdiff1d(keys, halved)
        halved, middles = np.r_[halved, new], np.r_[middles, len(points) + np.arange(len(new))]
        halved, middles = halved[order := np.argsort(halved, kind="stable")], middles[order]
        points = np.r_[points, (points[new >> 32] + points[new & 0xFFFFFFFF]) / 2]
        middle = middles[np.searchsorted(halved, keys)]
        faces = np.r_[np.c_[a, middle, c], np.c_[middle, b, c]]
    return points, np.concatenate([*done, faces]).astype(np.int32)


def side_lengths(points: Floats, faces: Ints) -> Floats:
    """From each corner to the next."""
    sides = (points[faces[:, (start + 1) % 3]] - points[faces[:, start]] for start in range(3))
    return np.column_stack([np.sqrt(np.vecdot(side, side)) for side in sides])
