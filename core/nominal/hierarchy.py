"""Searching many triangles, by a hierarchy of bounding boxes. A point is a triangle of no size."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from rakelight.core.support.arrays import Floats, Ints, Vector
from rakelight.core.support.kernels import in_chunks, inner, kernel

LEAF = 4  # triangles in the smallest box
TIE = 1 + 1e-6  # triangles that share the nearest edge are equally near, but for rounding
AWAY = -0.2  # the cosine between two normals below which they are on opposite sides of a wall


class Hierarchy(NamedTuple):
    """Box n holds boxes 2n + 1 and 2n + 2, which each have half of its triangles."""

    corners: Floats
    """(T, 3, 3), in the order of the boxes."""
    normals: Floats
    number: Ints
    """Of each triangle, as it was given."""
    spans: Ints
    boxes: Floats
    """The lowest corner of each, and then the highest."""


def hierarchy_of(corners: Floats, normals: Floats) -> Hierarchy:
    # A balanced k-d tree of their boxes halves them in the same way, if no two share a coordinate.
    ends = np.c_[corners.min(axis=1), corners.max(axis=1)]
    order = cKDTree(ends + np.random.default_rng(0).normal(0, 1e-9, ends.shape), leafsize=LEAF).indices
    count = 2 ** (1 + int(np.ceil(np.log2(max(len(corners) / LEAF, 1))))) - 1
    spans, boxes = np.empty((count, 2), np.int32), np.empty((count, 6))
    hierarchy = Hierarchy(corners[order], normals[order], order, spans, boxes)
    _bound(hierarchy)
    return hierarchy


def nearest(hierarchy: Hierarchy, points: Floats, facing: Floats | None, reach: float) -> tuple[Ints, Floats]:
    """Per point: the number of the nearest triangle, or −1 if none is in reach; and the way from there."""
    found, ways = np.empty(len(points), np.int64), np.zeros((len(points), 3))
    facing = np.zeros((0, 3)) if facing is None else np.ascontiguousarray(facing, np.float64)
    points = np.ascontiguousarray(points, np.float64)
    in_chunks(_nearest, len(points), hierarchy, points, facing, float(reach), found, ways)
    return found, ways


def crossings(hierarchy: Hierarchy, starts: Floats, ways: Floats) -> tuple[Ints, Ints]:
    """Per ray: the number of triangles that it meets from behind, and from in front."""
    counts = np.zeros((len(starts), 2), np.int64)
    in_chunks(
        _cross, len(starts), hierarchy, np.ascontiguousarray(starts), np.ascontiguousarray(ways), counts
    )
    return counts[:, 0], counts[:, 1]


@kernel
def _bound(hierarchy: Hierarchy) -> None:
    corners, _, _, spans, boxes = hierarchy
    branches = len(spans) // 2
    spans[0, 0], spans[0, 1] = 0, len(corners)
    for n in range(branches):
        spans[2 * n + 1, 0], spans[2 * n + 2, 1] = spans[n, 0], spans[n, 1]
        spans[2 * n + 1, 1] = spans[2 * n + 2, 0] = (spans[n, 0] + spans[n, 1]) // 2
    for n in range(len(spans) - 1, -1, -1):
        for a in range(3):
            low, high = np.inf, -np.inf
            if n < branches:
                low = min(boxes[2 * n + 1, a], boxes[2 * n + 2, a])
                high = max(boxes[2 * n + 1, a + 3], boxes[2 * n + 2, a + 3])
            else:
                for t in range(spans[n, 0], spans[n, 1]):
                    for c in range(3):
                        low, high = min(low, corners[t, c, a]), max(high, corners[t, c, a])
            boxes[n, a], boxes[n, a + 3] = low, high


@inner
def _to_box(boxes: Floats, n: int, p: Vector) -> float:
    x = max(boxes[n, 0] - p[0], p[0] - boxes[n, 3], 0.0)
    y = max(boxes[n, 1] - p[1], p[1] - boxes[n, 4], 0.0)
    z = max(boxes[n, 2] - p[2], p[2] - boxes[n, 5], 0.0)
    return float(x * x + y * y + z * z)


@inner
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inner
def _less(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inner
def _from_triangle(a: Vector, b: Vector, c: Vector, p: Vector) -> Vector:
    """p − (a + s·ab + u·ac) at its shortest, by the region of the triangle's plane in which p lies."""
    ab, ac, ap = _less(b, a), _less(c, a), _less(p, a)
    d1, d2 = _dot(ab, ap), _dot(ac, ap)
    if d1 <= 0 and d2 <= 0:
        return ap
    both = _dot(ab, ac)
    d3, d4, d5, d6 = d1 - _dot(ab, ab), d2 - both, d1 - both, d2 - _dot(ac, ac)
    at_a, at_b, at_c = d3 * d6 - d5 * d4, d5 * d2 - d1 * d6, d1 * d4 - d3 * d2
    if d3 >= 0 and d4 <= d3:
        s, u = 1.0, 0.0
    elif d6 >= 0 and d5 <= d6:
        s, u = 0.0, 1.0
    elif at_c <= 0 and d1 >= 0 and d3 <= 0:
        s, u = d1 / (d1 - d3), 0.0
    elif at_b <= 0 and d2 >= 0 and d6 <= 0:
        s, u = 0.0, d2 / (d2 - d6)
    elif at_a <= 0 and d4 >= d3 and d5 >= d6:
        u = (d4 - d3) / (d4 - d3 + d5 - d6)
        s = 1 - u
    else:
        s, u = at_b / (at_a + at_b + at_c), at_c / (at_a + at_b + at_c)
    return ap[0] - s * ab[0] - u * ac[0], ap[1] - s * ab[1] - u * ac[1], ap[2] - s * ab[2] - u * ac[2]


@kernel
def _nearest(
    first: int,
    last: int,
    hierarchy: Hierarchy,
    points: Floats,
    facing: Floats,
    reach: float,
    found: Ints,
    ways: Floats,
) -> None:
    """Of triangles that are equally near, the one that faces the point most squarely tells its side.

    Points come in order along the surface, so the last one's box is searched first, and bounds the rest.
    """
    corners, normals, number, spans, boxes = hierarchy
    stack, gaps, branches = np.empty(64, np.int64), np.empty(64), len(spans) // 2
    box = 0
    for i in range(first, last):
        p = points[i, 0], points[i, 1], points[i, 2]
        towards = (facing[i, 0], facing[i, 1], facing[i, 2]) if len(facing) else (0.0, 0.0, 0.0)
        best, least, squarest = -1, reach**2, 0.0
        # With the box come the other halves of all that hold it, the widest last.
        n, top = box, 1 + int(np.log2(box + 1))
        stack[top - 1], gaps[top - 1] = n, 0.0
        for level in range(top - 2, -1, -1):
            stack[level] = n + 1 if n % 2 else n - 1
            gaps[level], n = _to_box(boxes, stack[level], p), (n - 1) // 2
        while top:
            top -= 1
            n = stack[top]
            if gaps[top] > least * TIE:
                continue
            if n < branches:
                left, right = _to_box(boxes, 2 * n + 1, p), _to_box(boxes, 2 * n + 2, p)
                stack[top], stack[top + 1] = 2 * n + 1 + (left < right), 2 * n + 2 - (left < right)
                gaps[top], gaps[top + 1], top = max(left, right), min(left, right), top + 2
                continue
            for t in range(spans[n, 0], spans[n, 1]):
                normal = normals[t, 0], normals[t, 1], normals[t, 2]
                a = corners[t, 0, 0], corners[t, 0, 1], corners[t, 0, 2]
                if _dot(towards, normal) < AWAY or _dot(_less(p, a), normal) ** 2 > least * TIE:
                    continue
                b = corners[t, 1, 0], corners[t, 1, 1], corners[t, 1, 2]
                way = _from_triangle(a, b, (corners[t, 2, 0], corners[t, 2, 1], corners[t, 2, 2]), p)
                gap = _dot(way, way)
                if gap <= least * TIE:
                    rise = abs(_dot(way, normal))
                    if gap * TIE < least or rise >= squarest:
                        best, box, least, squarest = t, n, min(gap, least), rise
                        ways[i, 0], ways[i, 1], ways[i, 2] = way
        found[i] = number[best] if best >= 0 else -1


@inner
def _volume(a: Vector, b: Vector, c: Vector) -> float:
    return _dot(a, (b[1] * c[2] - b[2] * c[1], b[2] * c[0] - b[0] * c[2], b[0] * c[1] - b[1] * c[0]))


@inner
def _meets_box(boxes: Floats, n: int, p: Vector, way: Vector) -> bool:
    enters, leaves = 0.0, np.inf
    for a in range(3):
        speed = way[a] or 1e-30
        low, high = (boxes[n, a] - p[a]) / speed, (boxes[n, a + 3] - p[a]) / speed
        enters, leaves = max(enters, min(low, high)), min(leaves, max(low, high))
    return bool(enters <= leaves * TIE)


@kernel
def _cross(first: int, last: int, hierarchy: Hierarchy, starts: Floats, ways: Floats, counts: Ints) -> None:
    """A ray meets a triangle if its way is a positive mix of the ways to the three corners."""
    corners, normals, _, spans, boxes = hierarchy
    stack, branches = np.empty(64, np.int64), len(spans) // 2
    for i in range(first, last):
        p, way = (starts[i, 0], starts[i, 1], starts[i, 2]), (ways[i, 0], ways[i, 1], ways[i, 2])
        stack[0], top = 0, 1
        while top:
            top -= 1
            n = stack[top]
            if not _meets_box(boxes, n, p, way):
                continue
            if n < branches:
                stack[top], stack[top + 1], top = 2 * n + 1, 2 * n + 2, top + 2
                continue
            for t in range(spans[n, 0], spans[n, 1]):
                a = _less((corners[t, 0, 0], corners[t, 0, 1], corners[t, 0, 2]), p)
                b = _less((corners[t, 1, 0], corners[t, 1, 1], corners[t, 1, 2]), p)
                c = _less((corners[t, 2, 0], corners[t, 2, 1], corners[t, 2, 2]), p)
                whole = _volume(a, b, c)
                if (
                    min(whole * _volume(way, b, c), whole * _volume(a, way, c), whole * _volume(a, b, way))
                    > 0
                ):
                    counts[i, int(_dot(way, (normals[t, 0], normals[t, 1], normals[t, 2])) < 0)] += 1
