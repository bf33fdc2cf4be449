"""Lines around regions of a drawn surface."""

import numpy as np

from rakelight.core.support.arrays import Bools, Floats, Ints

WHOLE_TURN = 5.8
"""Radians. The triangles about a point make less only where the scan ends."""


def outline(points: Floats, faces: Ints, inside: Bools) -> Floats:
    """(n, 2, 3): segments halfway between the points `inside` and the rest, and along the scan's border."""
    faces = faces[inside[faces].any(axis=1)]
    sides = np.stack([faces, np.roll(faces, -1, axis=1)], axis=-1)
    ends_inside = inside[sides]
    crossing = points[sides[ends_inside[..., 0] != ends_inside[..., 1]]].mean(axis=1).reshape(-1, 2, 3)

    onward = points[sides[..., 1]] - points[faces]
    back = -np.roll(onward, 1, axis=1)
    corners = np.arctan2(np.linalg.norm(np.cross(onward, back), axis=-1), np.vecdot(onward, back))
    on_border = inside & (np.bincount(faces.ravel(), corners.ravel(), len(points)) < WHOLE_TURN)
    border, uses = np.unique(np.sort(sides[on_border[sides].all(axis=-1)]), axis=0, return_counts=True)
    return np.concatenate([crossing, points[border[uses == 1]]])
