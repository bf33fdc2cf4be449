"""Which side of a mesh is the outside. Files wind their triangles any way, so rays decide."""

from typing import NamedTuple

import numpy as np

from rakelight.core.nominal.hierarchy import crossings, hierarchy_of
from rakelight.core.nominal.triangles import Triangles, across, row_numbers, welded
from rakelight.core.support.arrays import Array, Bools, Floats, Ints
from rakelight.core.surface.links import groups

RAYS = 20_000  # from each side of the mesh, spread by area
RAYS_PER_PATCH = 12  # more, so that the smallest has a vote
CLEARANCE = 1e-4  # in radii of the mesh: a ray starts clear of any face that coincides with its own
LEAK = 0.002  # of the rays from the inside: so many escape through cracks, and more through a missing face


class Wound(NamedTuple):
    """Each triangle once, facing out if the mesh is closed, and else as most of its patch did in the file."""

    triangles: Triangles
    across: Ints
    """Per edge: the one that runs back along it, or −1."""
    patch: Ints
    """Per triangle: its set of joined triangles, which are wound one way."""
    closed: bool
    """Whether one side of it cannot be seen at all."""


def wound(triangles: Triangles) -> Wound:
    vertex = welded(triangles)
    shut = Triangles(triangles.corners.reshape(-1, 3)[np.unique(vertex, return_index=True)[1]][vertex])
    _, first, copies = np.unique(row_numbers(np.sort(vertex, axis=1)), return_index=True, return_counts=True)
    first, copies = first[shut.areas[first] > 0], copies[shut.areas[first] > 0]
    triangles, vertex = Triangles(shut.corners[first]), vertex[first]
    patch, reversed_ = _patches(vertex)
    triangles, vertex = Triangles(_turned(triangles.corners, reversed_)), _turned(vertex, reversed_)

    by_area = triangles.spread(RAYS)[1]
    face = np.r_[by_area, np.repeat(np.unique(patch, return_index=True)[1], RAYS_PER_PATCH)]
    front, back = _met(triangles, face)
    seen, seen_behind = (np.bincount(patch[face], each == 0) for each in (front, back))
    # No ray escapes from the wall of a cavity, but from its outside each meets an even number of faces.
    parity = np.bincount(patch[face], back % 2 - front % 2)
    inward = np.where(seen == seen_behind, parity < 0, seen < seen_behind)[patch]
    closed = bool(np.where(inward[face], front == 0, back == 0)[:RAYS].mean() < LEAK)
    if not closed:
        inward = (np.bincount(patch, triangles.areas * (reversed_ - 0.5)) > 0)[patch]
    # A face that is given twice and shows from neither side is where two bodies touch.
    doubled = np.bincount(patch, copies == 1) == 0
    kept = ~(doubled & (seen + seen_behind == 0))[patch]
    corners, vertex = (_turned(each, inward)[kept] for each in (triangles.corners, vertex))
    return Wound(Triangles(corners), across(vertex), patch[kept], closed)


def slanted(normals: Floats) -> Floats:
    """A random direction on the side of each normal, as light would leave a matt surface."""
    ways = np.random.default_rng(0).normal(size=normals.shape)
    return normals + 0.99 * ways / np.linalg.norm(ways, axis=1, keepdims=True)  # type: ignore[no-any-return]


def _met(triangles: Triangles, face: Ints) -> list[Ints]:
    """The number of triangles that a ray meets from the front of each of `face`, and one from its back."""
    hierarchy = hierarchy_of(triangles.corners, triangles.normals)
    points, normals = triangles.points_on(face), triangles.normals[face]
    ways = slanted(normals)
    return [
        np.add(*crossings(hierarchy, points + side * CLEARANCE * normals, side * ways)) for side in (1, -1)
    ]


def _patches(vertex: Ints) -> tuple[Ints, Bools]:
    """Per triangle: its set of joined triangles, and whether to reverse it to wind that set one way."""
    count, other = len(vertex), across(vertex).ravel()
    edge = np.flatnonzero(other >= 0)
    a, b, opposed = edge // 3, other[edge] // 3, vertex.ravel()[edge] == vertex.ravel()[other[edge]]
    # Each triangle is there as given and reversed, and is paired with its neighbour's copy that agrees.
    side = groups(2 * count, np.r_[a, a + count], np.r_[b + count * opposed, b + count * ~opposed])
    given, turned = side[:count], side[count:]
    return np.unique(np.minimum(given, turned), return_inverse=True)[1], turned < given


def _turned(corners: Array, chosen: Bools) -> Array:
    corners = corners.copy()
    corners[chosen] = corners[chosen, ::-1]
    return corners
