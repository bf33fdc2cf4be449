"""Overlapping patches of a surface, each with a frame of its own and its heights in that frame."""

from typing import NamedTuple

import numpy as np

from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import in_chunks, inner, kernel
from rakelight.core.surface.borders import tangents, turn_tangents
from rakelight.core.surface.links import Links, dot, gap_squared
from rakelight.core.surface.surface import Surface

RADIUS = 6.0  # of a patch, in pitches of the level that gives its members: it then has about a hundred
MEMBERS = 128  # at most
SIDE = 7  # cells across a patch
FULL = 1.5  # members that fill a cell


class Patches(NamedTuple):
    """A row per patch."""

    sites: Ints
    """The site in its middle."""
    members: Ints
    """Sites from the middle outwards, and −1 for the rest."""
    frames: Floats
    """Rows: the way in which its normals spread most, the way across, and its mean normal."""
    origins: Floats
    """Over the middle site, at the members' mean height."""
    heights: Floats
    """SIDE × SIDE means, in radii."""
    fullness: Floats
    """Of each of those cells, from 0 to 1."""


def patches_at(surface: Surface, sites: Ints, radius: float, marks: Ints | None = None) -> Patches:
    """Around each of `sites`. `marks` number regions from 1, and a patch leaves out the one it is on."""
    count, nodes = len(sites), surface.level(level_for(surface, radius))
    marks = np.zeros(len(surface.sites), np.int32) if marks is None else marks.astype(np.int32)
    patches = Patches(
        sites.astype(np.int32),
        np.full((count, MEMBERS), -1, np.int32),
        np.empty((count, 3, 3)),
        np.empty((count, 3)),
        *np.zeros((2, count, SIDE, SIDE), np.float32),
    )
    graph = nodes.links, nodes.sites, nodes.cell
    in_chunks(_describe, count, surface.sites, surface.normals, *graph, marks, radius, patches)
    return patches


def level_for(surface: Surface, radius: float) -> int:
    """The level whose nodes make the members of so wide a patch."""
    return max(round(np.log2(radius / surface.site_spacing / RADIUS)), 0)


@kernel
def _describe(
    first: int,
    last: int,
    sites: Floats,
    normals: Floats,
    links: Links,
    nodes: Ints,
    cell: Ints,
    marks: Ints,
    radius: float,
    patches: Patches,
) -> None:
    seen, walk = np.full(len(nodes), -1, np.int32), np.empty(MEMBERS, np.int32)
    weights = np.empty(MEMBERS)
    for p in range(first, last):
        middle, members = patches.sites[p], patches.members[p]
        walk[0], seen[cell[middle]], head, count = cell[middle], p, 0, 1
        while head < count:
            for e in range(links.start[walk[head]], links.start[walk[head] + 1]):
                node = links.to[e]
                if seen[node] != p and count < MEMBERS:
                    seen[node], walk[count] = p, node
                    count += gap_squared(sites, nodes[node], sites, middle) < radius**2
            head += 1
        kept = 0
        for n in range(count):
            i = nodes[walk[n]]
            if not marks[middle] or marks[i] != marks[middle]:
                weights[kept] = max(1 - gap_squared(sites, i, sites, middle) / radius**2, 1e-3) ** 2
                members[kept], kept = i, kept + 1
        _set_frame(normals, members[:kept], weights, patches.frames[p])
        _set_heights(sites, members[:kept], weights, radius, patches, p)


@inner
def _set_frame(normals: Floats, members: Ints, weights: Floats, frame: Floats) -> None:
    x = y = uu = uv = vv = 0.0
    z = 1e-9
    for n, i in enumerate(members):
        x, y, z = (
            x + weights[n] * normals[i, 0],
            y + weights[n] * normals[i, 1],
            z + weights[n] * normals[i, 2],
        )
    length = np.sqrt(x * x + y * y + z * z) + 1e-30
    frame[2, 0], frame[2, 1], frame[2, 2] = x / length, y / length, z / length
    tangents(x, y, z, frame)
    for n, i in enumerate(members):
        u, v = dot(frame, 0, normals, i), dot(frame, 1, normals, i)
        uu, uv, vv = uu + weights[n] * u * u, uv + weights[n] * u * v, vv + weights[n] * v * v
    turn_tangents(frame, uu, uv, vv)


@inner
def _set_heights(
    sites: Floats, members: Ints, weights: Floats, radius: float, patches: Patches, p: int
) -> None:
    """Each member is shared among the four cells around it."""
    middle, frame, heights, fullness = (
        patches.sites[p],
        patches.frames[p],
        patches.heights[p],
        patches.fullness[p],
    )
    level = total = 0.0
    for n, i in enumerate(members):
        level, total = level + weights[n] * dot(frame, 2, sites, i), total + weights[n]
    level /= total + 1e-30
    for a in range(3):
        patches.origins[p, a] = sites[middle, a] + (level - dot(frame, 2, sites, middle)) * frame[2, a]
    across, along = dot(frame, 0, sites, middle), dot(frame, 1, sites, middle)
    for i in members:
        u = (dot(frame, 0, sites, i) - across) / radius * SIDE / 2 + SIDE // 2
        v = (dot(frame, 1, sites, i) - along) / radius * SIDE / 2 + SIDE // 2
        height = (dot(frame, 2, sites, i) - level) / radius
        for row in range(max(int(u), 0), min(int(u) + 2, SIDE)):
            for column in range(max(int(v), 0), min(int(v) + 2, SIDE)):
                share = max(1 - abs(u - row), 0.0) * max(1 - abs(v - column), 0.0)
                heights[row, column] += share * height
                fullness[row, column] += share
    for row in range(SIDE):
        for column in range(SIDE):
            heights[row, column] /= fullness[row, column] + 1e-9
            fullness[row, column] = min(fullness[row, column] / FULL, 1.0)
