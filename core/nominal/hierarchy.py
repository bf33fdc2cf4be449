"""Searching many triangles, by a hierarchy of oriented boxes. A point is a triangle of no size."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from rakelight.core.support.arrays import Floats, Ints, Vector
from rakelight.core.support.kernels import at, in_chunks, inner, kernel
from rakelight.core.surface.borders import tangents, turn_tangents
from rakelight.core.surface.links import dot
from rakelight.core.surface.normals import plane_of

LEAF = 4  # triangles in the smallest box
TIE = 1 + 1e-6  # triangles that share the nearest edge are equally near, but for rounding
SAMPLED = 64  # corners that set the axes of a box
PADDING = 1e-12  # keeps a corner within its box, however the two are rounded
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
    """Five rows each: its own axes, which hug long thin facets; its lowest corner; and its highest."""


def hierarchy_of(corners: Floats, normals: Floats) -> Hierarchy:
    # A balanced k-d tree of their boxes halves them in the same way, if no two share a coordinate.
    ends = np.c_[corners.min(axis=1), corners.max(axis=1)]
    order = cKDTree(ends + np.random.default_rng(0).normal(0, 1e-9, ends.shape), leafsize=LEAF).indices
    count = 2 ** (1 + int(np.ceil(np.log2(max(len(corners) / LEAF, 1))))) - 1
    spans, boxes = np.empty((count, 2), np.int32), np.empty((count, 5, 3))
    hierarchy = Hierarchy(corners[order], normals[order], order, spans, boxes)
    _halve(spans, len(corners))
    in_chunks(_bound, count, hierarchy.corners.reshape(-1, 3), spans, boxes)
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
def _halve(spans: Ints, count: int) -> None:
    spans[0, 0], spans[0, 1] = 0, count
    for n in range(len(spans) // 2):
        spans[2 * n + 1, 0], spans[2 * n + 2, 1] = spans[n, 0], spans[n, 1]
        spans[2 * n + 1, 1] = spans[2 * n + 2, 0] = (spans[n, 0] + spans[n, 1]) // 2


@kernel
def _bound(first: int, last: int, corners: Floats, spans: Ints, boxes: Floats) -> None:
    """The axes of a box are the principal ones of its corners."""
    for n in range(first, last):
        box, start, end = boxes[n], 3 * spans[n, 0], 3 * spans[n, 1]
        rows = np.arange(start, max(end, start + 1), 1 + (end - start) // SAMPLED) % len(corners)
        x, y, z = plane_of(corners, rows).normal
        box[2, 0], box[2, 1], box[2, 2] = x, y, z
        tangents(x, y, z, box)
        su = sv = uu = uv = vv = 0.0
        for i in rows:
            u, v = dot(box, 0, corners, i), dot(box, 1, corners, i)
            su, sv, uu, uv, vv = su + u, sv + v, uu + u * u, uv + u * v, vv + v * v
        turn_tangents(box, uu - su * su / len(rows), uv - su * sv / len(rows), vv - sv * sv / len(rows))
        for a in range(3):
            low, high = np.inf, -np.inf
            for i in range(start, end):
                low, high = min(low, dot(box, a, corners, i)), max(high, dot(box, a, corners, i))
            box[3, a], box[4, a] = low - PADDING, high + PADDING


@inner
def _along(boxes: Floats, n: int, axis: int, p: Vector) -> float:
    return float(boxes[n, axis, 0] * p[0] + boxes[n, axis, 1] * p[1] + boxes[n, axis, 2] * p[2])


@inner
def _to_box(boxes: Floats, n: int, p: Vector) -> float:
    total = 0.0
    for a in range(3):
        along = _along(boxes, at(n), a, p)
        total += max(boxes[at(n), 3, a] - along, along - boxes[at(n), 4, a], 0.0) ** 2
    return total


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
        stack[0], gaps[0], top = 0, 0.0, 1
        if box:
            stack[1], gaps[1], top = box, _to_box(boxes, box, p), 2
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
        along, speed = _along(boxes, n, a, p), _along(boxes, n, a, way) or 1e-30
        low, high = (boxes[n, 3, a] - along) / speed, (boxes[n, 4, a] - along) / speed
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
