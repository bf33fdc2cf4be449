"""The triangles of a mesh: their size, and how far they cut across the surface that was scanned."""

from typing import NamedTuple

import numpy as np

from rakelight.core.support.arrays import Bools, Floats, Ints

CREASE = 0.5  # the cosine between triangles below which they meet at an edge, and follow no curve
EXACT = 1e-5  # in radians: triangles that meet at less were drawn as one plane
WIDE = 0.1  # of the part's diagonal
UNEVEN = 12  # times the typical side
CHUNK = 100_000  # triangles or sides at a time, which bounds the memory


class Facets(NamedTuple):
    """A row for each triangle that has an area."""

    corners: Ints
    """Vertices that coincide are named by the first of them."""
    normals: Floats
    areas: Floats
    sides: Floats
    """The lengths from each corner to the next."""
    errors: Floats
    """How far it typically lies from the smooth surface through the vertices."""
    coplanar: Bools
    """Whether a neighbour lies exactly in its plane."""


def facets_of(points: Floats, faces: Ints) -> Facets:
    """Chords g and h that meet at an angle θ sag from their arc by θ g h / 4 (g + h), in the geometric mean.

    Here g and h are the heights of two triangles over their common side. A triangle's error is half its
    greatest sag, so a wide flat one beside a finely meshed fillet has next to none.
    """
    x, y, z = (points - points[0]).T
    _, first, same = np.unique(x + np.e * y + np.pi * z, return_index=True, return_inverse=True)
    merged = np.where((points[first[same]] == points).all(axis=1), first[same], np.arange(len(points)))
    normals, sides = np.empty(faces.shape), np.empty(faces.shape, np.float32)
    for start in range(0, len(faces), CHUNK):
        own = points[faces[rows := slice(start, start + CHUNK)]]
        onward = np.roll(own, -1, axis=1) - own
        normals[rows], sides[rows] = np.cross(onward[:, 0], onward[:, 1]), np.sqrt(np.vecdot(onward, onward))
    doubled = np.sqrt(np.vecdot(normals, normals))
    kept = doubled > 0
    normals = np.divide(normals, doubled[:, None], out=normals, where=kept[:, None]).astype(np.float32)[kept]
    corners, sides, doubled = merged.astype(np.int32)[faces[kept]], sides[kept], doubled[kept]

    errors, coplanar = np.zeros(len(corners)), np.zeros(len(corners), bool)
    shared = _shared_sides(corners, len(points))
    for start in range(0, shared.shape[1], CHUNK):
        pairs = shared[:, start : start + CHUNK]
        one, other = both = pairs // 3
        g, h = doubled[both] / sides.ravel()[pairs]
        cosines = np.abs(np.vecdot(normals[one], normals[other]))
        angles = np.arctan2(np.linalg.norm(np.cross(normals[one], normals[other]), axis=1), cosines)
        sags = (cosines > CREASE) * angles * g * h / (4 * (g + h))
        np.maximum.at(errors, both.ravel(), np.tile(sags / 2, 2))
        coplanar[both[:, angles < EXACT]] = True
    return Facets(corners, normals, doubled / 2, sides, errors, coplanar)


def _shared_sides(corners: Ints, count: int) -> Ints:
    """(2, n): the places in `corners.ravel()` from which two triangles run along the same side."""
    onward = np.roll(corners, -1, axis=1)
    keys = np.multiply(np.minimum(corners, onward), count, dtype=np.int64).ravel()
    keys += np.maximum(corners, onward).ravel()
    order = np.argsort(keys).astype(np.int32)
    keys.sort()
    twice = keys[1:] == keys[:-1]
    return np.array([order[:-1][twice], order[1:][twice]])


def is_drawn(points: Floats, facets: Facets) -> bool:
    """Whether most of the area is in triangles that are far larger than the rest, and exactly flat.

    A scanner's software leaves large triangles too, but no two of those lie in one plane.
    """
    if not facets.coplanar.any():
        return False
    limit = min(WIDE * np.linalg.norm(np.ptp(points, axis=0)), UNEVEN * np.median(facets.sides))
    large = facets.coplanar & (facets.sides.max(axis=1) > limit)
    return bool(facets.areas[large].sum() > facets.areas.sum() / 2)
