"""The smooth surface at one scale: overlapping patches, blended."""

from typing import NamedTuple

import numpy as np

from rakelight.core.estimates.spans.patch import CUBIC, PATCH, Nodes, fit, height, local
from rakelight.core.support.arrays import Array, Floats, Ints
from rakelight.core.support.kernels import in_chunks, inner, kernel, wide
from rakelight.core.surface.links import Links, dot

PATCH_NODES = 128  # ten to a term: enough to outvote a defect, few enough to be fast
SAME_FACE = 0.64  # cos 50°: normals that differ by more belong to different faces
SUPPORT = 0.6  # a patch that finds less than this share of its nodes on its own face is inside a feature
REACH = 1.5  # in radii: how far a patch has a say
NEAR_CENTRE = 12  # nodes among which a patch picks its starting point


class Blend(NamedTuple):
    """Nodes measured from the patches around them."""

    offset: Floats
    normals: Floats
    scatter: Floats
    """That of those patches, or 0 where there is none."""


def fit_patches(nodes: Nodes, roughness: Floats, links: Links, centres: Ints) -> Array:
    """A patch per centre, fitted to the nodes around it that lie on the same face."""
    patches = np.zeros(len(centres), PATCH)
    in_chunks(_fit, len(centres), nodes, roughness, links, centres, patches)
    return patches


def blend(points: Floats, cell: Ints, patches: Array, links: Links) -> Blend:
    """Each point measured from the patch of its `cell` and those linked to that."""
    blended = Blend(np.zeros(len(points)), np.zeros_like(points), np.zeros(len(points)))
    in_chunks(_blend, len(points), points, cell, patches, links, blended)
    return blended


@inner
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
    first: int, last: int, nodes: Nodes, roughness: Floats, links: Links, centres: Ints, patches: Array
) -> None:
    normals, seen = nodes.normals, np.full(len(roughness), -1, np.int32)
    walk, weights = np.empty(PATCH_NODES, np.int32), np.empty(PATCH_NODES)
    for p in range(first, last):
        centre = wide(centres[p])
        for n in range(_gather(links, normals, centre, -2.0, seen, 2 * p, walk[:NEAR_CENTRE])):
            if roughness[walk[n]] < roughness[centre]:
                centre = wide(walk[n])
        count = _gather(links, normals, centre, SAME_FACE, seen, 2 * p + 1, walk)
        if count < SUPPORT * min(PATCH_NODES, len(seen)) or count < 2 * CUBIC:
            continue
        for n in range(count):
            weights[n] = max(dot(normals, walk[n], normals, centre), 0.0) ** 8 / (
                1 + (roughness[walk[n]] / (4 * roughness[centre] + nodes.floor)) ** 4
            )
        fit(patches[p], nodes, walk[:count], weights[:count], wide(CUBIC), centre)


@kernel
def _blend(
    first: int, last: int, points: Floats, cell: Ints, patches: Array, links: Links, out: Blend
) -> None:
    """A patch counts by its nearness, its precision and how well it explains the point.

    So at an edge each face's patches prevail on their own side, and the edge stays sharp.
    """
    for i in range(first, last):
        own, finest = cell[i], np.inf
        for e in range(links.start[own] - 1, links.start[own + 1]):
            patch = patches[own if e < links.start[own] else links.to[e]]
            if patch.radius > 0:
                finest = min(finest, patch.scatter)
        total = distance = scatter = x = y = z = 0.0
        for e in range(links.start[own] - 1, links.start[own + 1]):
            patch = patches[own if e < links.start[own] else links.to[e]]
            u, v, w = local(patch, points, i)
            nearness = 1 - (u * u + v * v) / REACH**2
            if patch.radius > 0 and nearness > 0:
                d, a, b, c = height(patch, u, v, w)
                d, axes = d * patch.radius, patch.axes
                share = nearness**4 / patch.scatter**2 / (9 * finest**2 + d * d)
                total, distance, scatter = (
                    total + share,
                    distance + share * d,
                    scatter + share * patch.scatter,
                )
                x += share * (a * axes[0, 0] + b * axes[1, 0] + c * axes[2, 0])
                y += share * (a * axes[0, 1] + b * axes[1, 1] + c * axes[2, 1])
                z += share * (a * axes[0, 2] + b * axes[1, 2] + c * axes[2, 2])
        if total > 0:
            unit = 1 / np.sqrt(x * x + y * y + z * z + 1e-300)
            out.normals[i, 0], out.normals[i, 1], out.normals[i, 2] = x * unit, y * unit, z * unit
            out.offset[i], out.scatter[i] = distance / total, scatter / total
