"""A reference surface at one scale: overlapping patches, blended."""

from typing import NamedTuple

import numpy as np

from rakelight.core.references.smooth.patches.fit import CUBIC, RADIUS, ROW, SCATTER, fit, offset
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import in_chunks, kernel, wide
from rakelight.core.surface.links import Links, dot, gap_squared

SAME_FACE = 0.64  # cos 50°: normals that differ by more belong to different faces
SUPPORT = 0.6  # a patch that finds less than this share of its nodes on its own face is inside a feature
REACH = 1.5  # in radii: how far a patch has a say
NEAR_CENTRE = 12  # nodes among which a patch picks its starting point


class Patches(NamedTuple):
    """One patch per cell of a coarse level. One that could not be fitted has radius 0."""

    rows: Floats
    links: Links


class Offsets(NamedTuple):
    """Points measured from a reference."""

    distance: Floats
    normals: Floats
    scatter: Floats
    """That of the patches near each point, or 0 where there is none."""


def fit_patches(
    nodes: Floats,
    normals: Floats,
    roughness: Floats,
    links: Links,
    centres: Ints,
    size: int,
    stiffness: float,
    noise: float,
    floor: float,
) -> Floats:
    """A row per centre, fitted to the `size` nodes around it that lie on the same face."""
    rows = np.zeros((len(centres), ROW))
    in_chunks(
        _fit, len(centres), nodes, normals, roughness, links, centres, size, stiffness, noise, floor, rows
    )
    return rows


def measure(points: Floats, start: Ints, cell: Ints, patches: Patches, *, normals: bool = True) -> Offsets:
    """Offsets of `points[start[g]:start[g + 1]]` from the patches around `cell[g]`, for every group g.

    Without `normals`, only the distances are kept.
    """
    kept, dtype = len(points) * normals, points.dtype
    offsets = Offsets(np.zeros(len(points), dtype), np.zeros((kept, 3), dtype), np.zeros(kept, dtype))
    in_chunks(_blend, len(cell), points, start.astype(np.int32, copy=False), cell, patches, offsets)
    return offsets


@kernel
def _gather(
    links: Links, normals: Floats, centre: int, least: float, seen: Ints, mark: int, walk: Ints
) -> int:
    """Fill `walk` outwards from `centre` with nodes whose normals agree with its by `least`. Counts them."""
    walk[0], seen[centre], head, tail = centre, mark, 0, 1
    while head < tail < len(walk):
        for e in range(links.start[walk[head]], links.start[walk[head] + 1]):
            other = links.to[e]
            if seen[other] != mark and tail < len(walk):
                seen[other], walk[tail] = mark, other
                tail += dot(normals, other, normals, centre) > least
        head += 1
    return tail


@kernel
def _fit(
    first: int,
    last: int,
    nodes: Floats,
    normals: Floats,
    roughness: Floats,
    links: Links,
    centres: Ints,
    size: int,
    stiffness: float,
    noise: float,
    floor: float,
    rows: Floats,
) -> None:
    seen, walk, weights = np.full(len(nodes), -1, np.int32), np.empty(size, np.int32), np.empty(size)
    for p in range(first, last):
        centre = wide(centres[p])
        for n in range(_gather(links, normals, centre, -2.0, seen, 2 * p, walk[:NEAR_CENTRE])):
            if roughness[walk[n]] < roughness[centre]:
                centre = wide(walk[n])
        count = _gather(links, normals, centre, SAME_FACE, seen, 2 * p + 1, walk)
        if count < SUPPORT * min(size, len(nodes)) or count < 2 * CUBIC:
            continue
        for n in range(count):
            weights[n] = max(dot(normals, walk[n], normals, centre), 0.0) ** 8 / (
                1 + (roughness[walk[n]] / (4 * roughness[centre] + floor)) ** 4
            )
        fit(rows[p], nodes, normals, walk[:count], weights[:count], CUBIC, stiffness, noise, floor, centre)


@kernel
def _blend(
    first: int, last: int, points: Floats, start: Ints, cell: Ints, patches: Patches, offsets: Offsets
) -> None:
    """A patch counts by its nearness, its precision and how well it explains the point.

    So at an edge each face's patches prevail on their own side, and the edge stays sharp.
    """
    rows, links = patches
    near, shares = np.empty(64, np.int32), np.empty(64)
    for group in range(first, last):
        own, count, finest = cell[group], 0, np.inf
        for e in range(links.start[own] - 1, min(links.start[own + 1], links.start[own] + len(near) - 1)):
            p = own if e < links.start[own] else links.to[e]
            if rows[p, RADIUS] > 0:
                nearness = 1 - gap_squared(points, start[group], rows, p) / (REACH * rows[p, RADIUS]) ** 2
                if nearness > 0:
                    near[count], shares[count] = p, nearness**4 / rows[p, SCATTER] ** 2
                    finest, count = min(finest, rows[p, SCATTER]), count + 1
        for i in range(start[group], start[group + 1] if count else 0):
            total = distance = scatter = x = y = z = 0.0
            for n in range(count):
                d, a, b, c = offset(rows[near[n]], points, i)
                share = shares[n] / (9 * finest**2 + d * d)
                total, distance = total + share, distance + share * d
                scatter += share * rows[near[n], SCATTER]
                x, y, z = x + share * a, y + share * b, z + share * c
            offsets.distance[i] = distance / total
            if len(offsets.scatter):
                unit = 1 / np.sqrt(x * x + y * y + z * z + 1e-100)
                offsets.normals[i, 0], offsets.normals[i, 1], offsets.normals[i, 2] = (
                    x * unit,
                    y * unit,
                    z * unit,
                )
                offsets.scatter[i] = scatter / total
