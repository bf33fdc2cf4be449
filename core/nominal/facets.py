"""How far a mesh's triangles may lie from the curved faces that they stand for."""

import numpy as np

from rakelight.core.nominal.triangles import Triangles
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.kernels import kernel
from rakelight.core.surface.links import groups

FACETED = np.radians(35)  # triangles that meet at more than this are on different faces
COPLANAR = np.radians(0.1)  # and at less than this on one flat, but for rounding
UNEVEN = 4.0  # a mesher's steps along one curve differ by less than this, in area and in angle


def sagitta(triangles: Triangles, across: Ints) -> Floats:
    """Per triangle. A chord w of angle θ sags by wθ / 8, and the sags across its three edges add up.

    A curve goes on bending beyond each of its facets. Flats that meet at a shallow angle do not.
    """
    normals, other = triangles.normals, across.ravel()
    own, widths = np.arange(len(other)) // 3, (2 * triangles.areas[:, None] / triangles.lengths).ravel()
    bends = normals[other // 3] - normals[own]
    angles = np.where(other >= 0, 2 * np.arcsin(np.minimum(np.linalg.norm(bends, axis=1) / 2, 1)), np.pi)
    flat = groups(len(normals), own[angles < COPLANAR], other[angles < COPLANAR] // 3)
    area = np.bincount(flat, triangles.areas)[flat]

    creases = np.flatnonzero((angles >= COPLANAR) & (angles < FACETED))
    creases = creases[np.argsort(flat[own[creases]], kind="stable")]
    start = np.searchsorted(flat[own[creases]], np.arange(flat.max() + 2))
    facet = np.zeros(len(other), bool)
    facet[creases] = _bends_on(start, bends[creases])
    # A wide flat between two bevels bends both ways too.
    facet &= area[own] < UNEVEN * area[other // 3]
    curved = (facet | facet[other] | (angles < COPLANAR)) & (other >= 0)
    sags = np.minimum(widths, widths[other]) * angles / 8 * curved
    return sags.reshape(-1, 3).sum(axis=1)  # type: ignore[no-any-return]


@kernel
def _bends_on(start: Ints, bends: Floats) -> Bools:
    """Per crease, which are sorted by their flat: whether the flat has a like one on its far side."""
    found = np.zeros(len(bends), np.bool_)
    for flat in range(len(start) - 1):
        for i in range(start[flat], start[flat + 1]):
            size = bends[i, 0] ** 2 + bends[i, 1] ** 2 + bends[i, 2] ** 2
            for j in range(start[flat], start[flat + 1]):
                along = bends[i, 0] * bends[j, 0] + bends[i, 1] * bends[j, 1] + bends[i, 2] * bends[j, 2]
                if -along * UNEVEN > size:
                    found[i] = True
                    break
    return found
