"""Span a region with the smooth surface that its surroundings lie on, as an inspector lays a straightedge."""

from typing import NamedTuple

import numpy as np

from rakelight.core.references.smooth.patches.fit import (
    QUARTIC,
    ROW,
    fit,
    local,
    offset,
    scatter_of,
    soundness,
)
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.kernels import kernel, wide
from rakelight.core.surface.links import Links

MARGIN = 0.6  # area left out around a region, over the region's: a dent fades out beyond its outline
RING = 1.6  # area of the ring over the region's
FEWEST, MOST = 60, 640  # sites that a ring is fitted to
DIRECTIONS, ENCLOSED = 16, 10  # a site needs ring in 10 of 16 directions, or the span extrapolates
FACING = 0.55  # cosine between a ring site's normal and the region's, below which it is on another face
BEHIND = -0.9  # and below which it is on the far face of a thin wall


class Ground(NamedTuple):
    """The sites, as ring kernels need them."""

    sites: Floats
    normals: Floats
    counts: Floats
    area: Floats
    links: Links
    stiffness: float
    noise: float
    floor: float


class Window(NamedTuple):
    """One thread's scratch space. `walk` lists a region, then its margin, then its ring."""

    walk: Ints
    inside: Bools
    """Whether a site is in `walk`."""
    facing: Bools
    residual: Floats


@kernel
def new_window(count: int) -> Window:
    """Room for a window on `count` sites."""
    return Window(
        np.empty(count, np.int32), np.zeros(count, np.bool_), np.zeros(count, np.bool_), np.zeros(count)
    )


@kernel
def enter(window: Window, sites: Ints) -> int:
    """Begin a walk with these sites. Counts them."""
    for n, i in enumerate(sites):
        window.walk[n], window.inside[i] = i, True
    return len(sites)


@kernel
def clear(window: Window, size: int) -> None:
    """Forget the first `size` sites of the walk."""
    for n in range(size):
        window.inside[window.walk[n]] = False


@kernel
def cosine_with(ground: Ground, site: int, direction: Floats) -> float:
    """Of the angle between a site's normal and a unit vector."""
    normals = ground.normals
    return float(
        normals[site, 0] * direction[0] + normals[site, 1] * direction[1] + normals[site, 2] * direction[2]
    )


@kernel
def surround(ground: Ground, window: Window, size: int, normal: Floats, breadth: float) -> tuple[int, int]:
    """Extend the walk beyond a region of `size` sites, layer by layer. Returns where margin and ring end."""
    walk, inside, facing, _ = window
    start, to = ground.links
    head, tail, margin_end, found, layers = 0, size, 0, 0, 0
    wanted = breadth * max(FEWEST, RING * size)
    while (
        head < tail and (found < wanted or layers < 2) and (not margin_end or tail < margin_end + 4 * wanted)
    ):
        layer_end = tail
        for n in range(head, layer_end):
            for e in range(start[walk[n]], start[walk[n] + 1]):
                if not inside[to[e]] and cosine_with(ground, to[e], normal) > BEHIND:
                    inside[to[e]], walk[tail] = True, to[e]
                    tail += 1
        for n in range(layer_end if head else 0, tail):
            i = walk[n]
            facing[i] = cosine_with(ground, i, normal) > FACING
            found += margin_end > 0 and facing[i]
        head, layers = layer_end, layers + (margin_end > 0)
        if not margin_end and tail >= (1 + MARGIN) * size:
            margin_end = tail
    return margin_end or tail, tail


@kernel
def ring_sample(window: Window, margin_end: int, end: int) -> Ints:
    """An even sample of the ring's sites that face the region's way."""
    ring, count = np.empty(end - margin_end, np.int32), 0
    for n in range(margin_end, end):
        ring[count] = window.walk[n]
        count += window.facing[window.walk[n]]
    for n in range(min(count, MOST)):
        ring[n] = ring[n * max(count, MOST) // MOST]
    return ring[: min(count, MOST)]


@kernel
def span(ground: Ground, window: Window, ring: Ints, end: int, probe: int, patch: Floats) -> Floats:
    """Fit `patch` to the ring, starting from the window's residuals and then replacing them.

    Returns the ring's weights.
    """
    before, weights = np.empty(len(ring)), np.ones(len(ring))
    for n, i in enumerate(ring):
        before[n] = window.residual[i]
    scatter = max(scatter_of(before, weights), ground.noise, ground.floor)
    for n in range(len(ring)):
        weights[n] = soundness(before[n], scatter)
    fit(
        patch,
        ground.sites,
        ground.normals,
        ring,
        weights,
        QUARTIC,
        ground.stiffness,
        ground.noise,
        ground.floor,
        probe,
    )
    for i in window.walk[:end]:
        window.residual[i] = offset(patch, ground.sites, i)[0]
    return weights


@kernel
def spanning(ground: Ground, window: Window, sites: Ints) -> tuple[Ints, Floats, bool]:
    """`sites` with their surroundings on that face, a patch across them, and whether a ring holds it."""
    normal, patch = np.zeros(3), np.zeros(ROW)
    for i in sites:
        for a in range(3):
            normal[a] += ground.normals[i, a]
    length = np.sqrt(normal[0] ** 2 + normal[1] ** 2 + normal[2] ** 2) + 1e-30
    for a in range(3):
        normal[a] /= length
    margin_end, end = surround(ground, window, enter(window, sites), normal, 1.0)
    ring = ring_sample(window, margin_end, end)
    spanned = len(ring) >= FEWEST // 2
    if spanned:
        for i in ring:
            window.residual[i] = 0.0
        weights = span(ground, window, ring, end, wide(sites[0]), patch)
        flat, inner = outline(ground.sites, ring, weights, patch), 0
        for i in sites:
            inner += enclosure(flat, patch, ground.sites, i) >= ENCLOSED
        spanned = inner > len(sites) / 2
    around, count = np.empty(end, np.int32), 0
    for n in range(end):
        around[count] = window.walk[n]
        count += n < len(sites) or window.facing[window.walk[n]]
    clear(window, end)
    return around[:count], patch, spanned


@kernel
def smoothed(ground: Ground, window: Window, site: int) -> float:
    """The mean residual over the points of a site and of its neighbours on the same face."""
    start, to = ground.links
    total, weight = ground.counts[site] * window.residual[site], ground.counts[site]
    for e in range(start[site], start[site + 1]):
        other = to[e]
        share = ground.counts[other] * (window.inside[other] & (window.facing[other] == window.facing[site]))
        total, weight = total + share * window.residual[other], weight + share
    return float(total / weight)


@kernel
def outline(sites: Floats, ring: Ints, weights: Floats, patch: Floats) -> Floats:
    """(2, n): where the ring's sound sites lie in the patch's plane."""
    flat, count = np.empty((2, len(ring)), np.float32), 0
    for n, i in enumerate(ring):
        flat[0, count], flat[1, count], _ = local(patch, sites, i)
        count += weights[n] > 0.5
    for n in range(count, len(ring)):
        flat[0, n], flat[1, n] = flat[0, 0], flat[1, 0]
    return flat


@kernel
def enclosure(flat: Floats, patch: Floats, sites: Floats, site: int) -> int:
    """In how many of 16 directions from a site the `outline` lies. A straight edge leaves 9 at most."""
    u, v, _ = local(patch, sites, site)
    seen = np.uint32(0)
    for n in range(flat.shape[1]):
        a, b = flat[0, n] - np.float32(u), flat[1, n] - np.float32(v)
        oblique = min(abs(a), abs(b)) > np.float32(0.41421) * max(abs(a), abs(b))  # tan 22.5°
        sector = np.uint32((a > 0) + 2 * (b > 0) + 4 * (abs(a) > abs(b)) + 8 * oblique)
        seen = np.uint32(seen | np.uint32(1) << sector)
    count = 0
    for bit in range(DIRECTIONS):
        count += int(seen >> bit & 1)
    return count
