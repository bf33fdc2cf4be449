"""The triangles of a mesh: their size, and how far they cut across the surface that was scanned."""

from typing import NamedTuple

import numpy as np

from rakelight.core.support.arrays import Bools, Floats, Ints, Vector
from rakelight.core.support.kernels import in_chunks, inner, kernel, wide
from rakelight.core.surface.links import dot

CREASE = 0.5  # the cosine between triangles below which they meet at an edge, and follow no curve
EXACT = 1e-5  # in radians: triangles that meet at less were drawn as one plane
WIDE = 0.1  # of the part's diagonal
UNEVEN = 12  # times the typical side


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
    corners, count = merged.astype(np.int32)[faces], len(faces)
    normals, sides = np.empty((2, count, 3), np.float32)
    facets = Facets(corners, normals, np.empty(count), sides, np.zeros(count), np.zeros(count, bool))
    in_chunks(_measure, count, np.array(points, float, order="C"), facets)
    if not (kept := facets.areas > 0).all():
        facets = Facets._make(each[kept] for each in facets)
    _sag(_shared_sides(facets.corners, len(points)), facets)
    return facets


@inner
def _crossed(a: Vector, b: Vector) -> tuple[Vector, float]:
    """a × b, and its length."""
    x, y, z = a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
    return (x, y, z), np.sqrt(x * x + y * y + z * z)


@inner
def _side(points: Floats, corners: Ints, t: int, n: int) -> Vector:
    i, j = corners[t, n], corners[t, (n + 1) % 3]
    return points[j, 0] - points[i, 0], points[j, 1] - points[i, 1], points[j, 2] - points[i, 2]


@kernel
def _measure(first: int, last: int, points: Floats, facets: Facets) -> None:
    corners, normals, areas, sides, _, _ = facets
    for t in range(first, last):
        normal, doubled = _crossed(_side(points, corners, t, wide(0)), _side(points, corners, t, wide(1)))
        areas[t] = doubled / 2
        for n in range(3):
            x, y, z = _side(points, corners, t, n)
            normals[t, n], sides[t, n] = normal[n] / doubled, np.sqrt(x * x + y * y + z * z)


@kernel
def _sag(shared: Ints, facets: Facets) -> None:
    _, normals, areas, sides, errors, coplanar = facets
    for n in range(shared.shape[1]):
        (one, i), (other, j) = divmod(shared[0, n], 3), divmod(shared[1, n], 3)
        a, b = (
            (normals[one, 0], normals[one, 1], normals[one, 2]),
            (normals[other, 0], normals[other, 1], normals[other, 2]),
        )
        g, h, cosine = (
            2 * areas[one] / sides[one, i],
            2 * areas[other] / sides[other, j],
            abs(dot(normals, one, normals, other)),
        )
        angle = np.arctan2(_crossed(a, b)[1], cosine)
        for t in (one, other):
            errors[t] = max(errors[t], (cosine > CREASE) * angle * g * h / (8 * (g + h)))
            coplanar[t] |= angle < EXACT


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
