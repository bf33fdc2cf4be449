"""Span a region with the smooth surface that its surroundings lie on, as an inspector lays a straightedge."""

from typing import NamedTuple

import numpy as np

from rakelight.core.estimates.spans.patch import (
    QUARTIC,
    Nodes,
    Patch,
    fit,
    local,
    offset,
    scatter_of,
    soundness,
)
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.kernels import allocating, inner, wide
from rakelight.core.surface.borders import SECTORS, sector
from rakelight.core.surface.links import Links, dot

MARGIN = 0.6  # area left out around a region, over the region's: a dent fades out beyond its outline
RING = 1.6  # area of the ring over the region's
LEAST_RING_SITES, MOST_RING_SITES = 60, 480  # sites that a ring is fitted to
FACING = 0.55  # cosine between a ring site's normal and the region's, below which it is on another face
JOINED = 0.85  # share of an undivided ring that is in one piece
BEHIND = -0.9  # and below which it is on the far face of a thin wall


class Sites(NamedTuple):
    """The surface, as the kernels of a span need it."""

    nodes: Nodes
    links: Links
    counts: Floats
    pitch: Floats
    rim: Bools
    """On or beside a border of the scan."""
    left_out: Bools
    """Known to stand out, and so no part of any ring."""


class Window(NamedTuple):
    """One thread's scratch space. `walk` lists a region, then its margin, then its ring."""

    walk: Ints
    inside: Bools
    """Whether a site is in `walk`."""
    facing: Bools
    residual: Floats
    taken: Bools


@allocating
def new_window(count: int) -> Window:
    """Room for a window on `count` sites."""
    inside, facing, taken = np.zeros(count, np.bool_), np.zeros(count, np.bool_), np.zeros(count, np.bool_)
    return Window(np.empty(count, np.int32), inside, facing, np.zeros(count), taken)


@inner
def enter(window: Window, sites: Ints) -> int:
    """Begin a walk with these sites. Counts them."""
    for n, i in enumerate(sites):
        window.walk[n], window.inside[i] = i, True
    return len(sites)


@inner
def clear(window: Window, size: int) -> None:
    """Forget the first `size` sites of the walk."""
    for n in range(size):
        window.inside[window.walk[n]] = False


@allocating
def surround(sites: Sites, window: Window, size: int, patch: Patch, breadth: float) -> tuple[Ints, int, int]:
    """Extend the walk beyond a region of `size` sites that faces the way of `patch`, layer by layer.

    Returns an even sample of the ring, and where the margin and the ring end.
    """
    walk, inside, facing = window.walk, window.inside, window.facing
    (start, to), normals, axes = sites.links, sites.nodes.normals, patch.axes
    head, tail, margin_end, found, layers = 0, size, 0, 0, 0
    wanted = breadth * max(LEAST_RING_SITES, RING * size)
    while (
        head < tail and (found < wanted or layers < 2) and (not margin_end or tail < margin_end + 4 * wanted)
    ):
        layer_end = tail
        for n in range(head, layer_end):
            for e in range(start[walk[n]], start[walk[n] + 1]):
                if not inside[to[e]] and dot(normals, to[e], axes, 2) > BEHIND:
                    inside[to[e]], walk[tail] = True, to[e]
                    tail += 1
        for i in walk[layer_end if head else 0 : tail]:
            facing[i] = dot(normals, i, axes, 2) > FACING
            found += margin_end > 0 and facing[i] and not sites.left_out[i]
        head, layers = layer_end, layers + (margin_end > 0)
        if not margin_end and tail >= (1 + MARGIN) * size:
            margin_end = tail
    margin_end = margin_end or tail
    ring, count = np.empty(tail - margin_end + 1, np.int32), 0
    for i in walk[margin_end:tail]:
        ring[count] = i
        count += facing[i] and not sites.left_out[i]
    for n in range(min(count, MOST_RING_SITES)):
        ring[n] = ring[n * max(count, MOST_RING_SITES) // MOST_RING_SITES]
    return ring[: min(count, MOST_RING_SITES)], margin_end, tail


@allocating
def span(sites: Sites, window: Window, ring: Ints, end: int, probe: int, patch: Patch) -> Floats:
    """Fit `patch` to the ring, starting from the window's residuals and then replacing them.

    Returns the ring's weights.
    """
    before, weights = np.empty(len(ring)), np.ones(len(ring))
    for n, i in enumerate(ring):
        before[n] = window.residual[i]
    scatter = max(scatter_of(before, weights), sites.nodes.noise, sites.nodes.floor)
    for n in range(len(ring)):
        weights[n] = soundness(before[n], scatter)
    fit(patch, sites.nodes, ring, weights, wide(QUARTIC), probe)
    for i in window.walk[:end]:
        window.residual[i] = offset(patch, sites.nodes.points, i)[0]
    return weights


@inner
def smoothed(sites: Sites, window: Window, site: int) -> float:
    """The mean residual over the points of a site and of its neighbours on the same face."""
    start, to = sites.links
    total, weight = sites.counts[site] * window.residual[site], sites.counts[site]
    for e in range(start[site], start[site + 1]):
        other = to[e]
        share = sites.counts[other] * (window.inside[other] & (window.facing[other] == window.facing[site]))
        total, weight = total + share * window.residual[other], weight + share
    return float(total / weight)


@allocating
def hull_of(points: Floats, ring: Ints, weights: Floats, patch: Patch) -> Floats:
    """The convex hull of the ring's sound sites in the patch's plane, as rows of a u + b v + c ≤ 0."""
    flat, count, first = np.empty((len(ring), 2)), 0, 0
    for n, i in enumerate(ring):
        flat[count, 0], flat[count, 1], _ = local(patch, points, i)
        if weights[n] > 0.5:
            first, count = count if flat[count, 0] < flat[first, 0] else first, count + 1
    sides, here = np.empty((count, 3)), first
    for side in range(count):
        a = b = 0.0
        best = here
        for n in range(count):
            u, v = flat[n, 0] - flat[here, 0], flat[n, 1] - flat[here, 1]
            if (a == 0 and b == 0) or a * u + b * v > 0:
                best, a, b = n, v, -u
        length = np.sqrt(a * a + b * b) + 1e-30
        sides[side, 0], sides[side, 1] = a / length, b / length
        sides[side, 2], here = -(a * flat[here, 0] + b * flat[here, 1]) / length, best
        if here == first:
            return sides[: side + 1]
    return sides


@inner
def enclosed(sites: Sites, hull: Floats, patch: Patch, site: int) -> bool:
    """Whether the span interpolates at a site. Along a border, no ring can lie beyond it."""
    u, v, _ = local(patch, sites.nodes.points, site)
    # The hull's own corners are within it, however they are rounded.
    slack, beyond = 2 * sites.rim[site] * sites.pitch[site] / patch.radius + 1e-6, -np.inf
    for n in range(len(hull)):
        beyond = max(beyond, hull[n, 0] * u + hull[n, 1] * v + hull[n, 2])
    return bool(len(hull) > 2 and beyond <= slack and dot(sites.nodes.normals, site, patch.axes, 2) > -FACING)


@allocating
def surrounded(points: Floats, region: Ints, ring: Ints, weights: Floats, patch: Patch) -> float:
    """The share of directions in which the sites of a region have sound ring."""
    flat, step, found, tried = np.empty((len(ring), 2)), 1 + len(region) // 12, 0, 0
    for n, i in enumerate(ring):
        flat[n, 0], flat[n, 1], _ = local(patch, points, i)
    for i in region[::step]:
        (u, v, _), seen = local(patch, points, i), 0
        for n in range(len(ring)):
            seen |= sector(flat[n, 0] - u, flat[n, 1] - v) * (weights[n] > 0.5)
        for pair in range(0, SECTORS, 2):
            found, tried = found + (seen >> pair & 3 > 0), tried + 1
    return found / tried


@allocating
def divided(links: Links, window: Window, ring: Ints, bar: float, end: int) -> bool:
    """Whether the ring falls into pieces, if only sites within `bar` of the span may join them."""
    queue, taken, size, largest = np.empty(end, np.int32), window.taken, 0, 0
    for first in ring:
        if not taken[first] and abs(window.residual[first]) <= bar:
            queue[size], taken[first], head, size, before = first, True, size, size + 1, size
            while head < size:
                for j in links.to[links.start[queue[head]] : links.start[queue[head] + 1]]:
                    if window.inside[j] and not taken[j] and abs(window.residual[j]) <= bar:
                        queue[size], taken[j], size = j, True, size + 1
                head += 1
            largest = max(largest, size - before)
    for i in queue[:size]:
        taken[i] = False
    return largest < JOINED * size
