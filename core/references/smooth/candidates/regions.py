"""From a peak to a region: alternately span it from its ring, and outline what the span leaves."""

from typing import NamedTuple

import numpy as np

from rakelight.core.progress import Progress
from rakelight.core.references.smooth.candidates.peaks import WIDEST, peaks_of
from rakelight.core.references.smooth.candidates.ring import (
    BEHIND,
    DIRECTIONS,
    ENCLOSED,
    FACING,
    FEWEST,
    Ground,
    Window,
    clear,
    cosine_with,
    enclosure,
    enter,
    new_window,
    outline,
    ring_sample,
    smoothed,
    span,
    surround,
)
from rakelight.core.references.smooth.candidates.traits import (
    Region,
    dividing,
    floor_share,
    profile,
    scatters,
    sharpness,
    turned,
)
from rakelight.core.references.smooth.patches.fit import (
    AXES,
    DOUBT,
    QUARTIC_PART,
    RADIUS,
    ROW,
    SCATTER,
    offset,
)
from rakelight.core.references.smooth.patches.ladder import Rung
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.kernels import in_chunks, kernel, wide

LARGEST = 0.3  # share of the sites: anomalies are sparse, so anything larger is the part's shape
OUTGROWN = 24  # times a rung's widest start: a larger region is left to the coarser rungs
FAINT = 2.5  # in scatters of the ring: a shallower region is not worth outlining
ROUNDS = 7  # of spanning and outlining, at most
SURE, BROAD = 20.0, 2.5  # a span whose doubt exceeds a 20th of the depth is tried again with a broader ring
UPRIGHT = 0.15  # cosine to the span's normal below which a site is on a wall
STAGE = "Checking candidates"


def regions_of(rung: Rung, ground: Ground, least: float, done: Bools, progress: Progress) -> list[Region]:
    """The regions that grow from a rung's peaks of `least` or more, except at sites that are `done`."""
    peaks = peaks_of(rung, least)
    peaks = peaks[~done[rung.level.sites[peaks]]]
    level, count = rung.level, len(ground.sites)
    widest = int(min(WIDEST * count / len(level.sites), LARGEST * count))
    seeds = Seeds(
        level.sites[peaks], level.cell, rung.smooth, rung.offsets.distance, rung.offsets.normals, widest
    )
    chunks = in_chunks(_regions, len(peaks), ground, seeds, progress=progress, stage=STAGE)
    return [region for chunk in chunks for region in chunk]


class Seeds(NamedTuple):
    """A rung's peaks, as sites, and its view of each site's `cell`."""

    peaks: Ints
    cell: Ints
    smooth: Floats
    distance: Floats
    normals: Floats
    widest: int


@kernel
def _regions(first: int, last: int, ground: Ground, seeds: Seeds) -> list[Region]:
    count = len(ground.sites)
    window, grown, taken = new_window(count), np.empty(count, np.int32), np.zeros(count, np.bool_)
    found = []
    for seed in seeds.peaks[first:last]:
        region = _settle(ground, window, seeds, seed, _start(ground, window, seeds, seed), 1.0, grown, taken)
        if region is not None:
            found.append(region)
            doubt = region.patch[DOUBT] + region.patch[QUARTIC_PART] / 5
            if 2 * FAINT * region.scatter < region.depth < SURE * doubt:
                other = _settle(ground, window, seeds, seed, enter(window, region.sites), BROAD, grown, taken)
                if other is not None:
                    found.append(other)
    return found


@kernel
def _settle(
    ground: Ground,
    window: Window,
    seeds: Seeds,
    seed: int,
    size: int,
    breadth: float,
    grown: Ints,
    taken: Bools,
) -> Region | None:
    """The region that the first `size` sites of the walk lead to, if any. Leaves the window clear."""
    peak, cell = wide(seed), seeds.cell[seed]
    side, normal, patch = np.sign(seeds.smooth[cell]), seeds.normals[cell].copy(), np.zeros(ROW)
    for turn in range(ROUNDS):
        margin_end, end = surround(ground, window, size, normal, breadth)
        ring = ring_sample(window, margin_end, end)
        if len(ring) < FEWEST // 2:
            break
        for i in ring:
            window.residual[i] = offset(patch, ground.sites, i)[0] if turn else seeds.distance[seeds.cell[i]]
        weights = span(ground, window, ring, end, peak, patch)
        for a in range(3):
            normal[a] = patch[AXES + 6 + a] * patch[RADIUS]
        flat = outline(ground.sites, ring, weights, patch)
        typical, scatter = scatters(ground, window, ring)
        depth = 0.0
        for i in window.walk[:size]:
            value = side * smoothed(ground, window, i)
            if value > depth and enclosure(flat, patch, ground.sites, i) > ENCLOSED:
                depth, peak = value, i
        if depth < FAINT * typical:
            break
        bar = max(min(2 * typical, 0.2 * depth), typical, 0.1 * depth)
        new_size, leak, enclosed = _grow(ground, window, flat, patch, peak, side * depth, bar, grown, taken)
        if new_size > min(LARGEST * len(taken), OUTGROWN * seeds.widest):
            break
        region = grown[:new_size]
        if abs(new_size - size) <= 0.15 * size + 4 or turn == ROUNDS - 1:
            ringed = min(enclosed, 1 - turned(ground, window.walk[margin_end:end], normal, FACING))
            depth, foot = profile(ground, window, region, side * depth)
            shared, step = sharpness(ground, window, region, ring, side)
            walls, sound = turned(ground, region, normal, UPRIGHT), weights.sum() / len(ring)
            sites = _with_margin(window, region, margin_end, taken)
            floor = floor_share(window, region, side, patch[SCATTER])
            divides = dividing(ground, window, ring, max(depth / 2, 3 * patch[SCATTER]), grown, taken)
            clear(window, end)
            traits = depth, foot, shared, step, scatter, leak, walls, ringed, sound, floor, divides
            return Region(patch, sites, new_size, ring, side, *traits)
        clear(window, end)
        size = enter(window, region)
    clear(window, end)
    return None


@kernel
def _start(ground: Ground, window: Window, seeds: Seeds, peak: int) -> int:
    """Begin the walk with the sites around `peak` that the rung sees well off, or not at all. Counts them."""
    walk, inside, top = window.walk, window.inside, seeds.smooth[seeds.cell[peak]]
    (start, to), normal = ground.links, seeds.normals[seeds.cell[peak]]
    walk[0], inside[peak], head, size = peak, True, 0, 1
    while head < size < seeds.widest:
        for e in range(start[walk[head]], start[walk[head] + 1]):
            off = not seeds.smooth[seeds.cell[to[e]]] / top < 0.3
            if off and not inside[to[e]] and cosine_with(ground, to[e], normal) > BEHIND:
                walk[size], inside[to[e]] = to[e], True
                size += 1
        head += 1
    return size


@kernel
def _grow(
    ground: Ground,
    window: Window,
    flat: Floats,
    patch: Floats,
    peak: int,
    top: float,
    bar: float,
    region: Ints,
    taken: Bools,
) -> tuple[int, float, float]:
    """Fill `region` from `peak` with enclosed sites deeper than `bar`.

    Returns their count, the leak, and the mean share of directions in which they have ring.
    """
    start, to = ground.links
    side, head, size, rim, leak = np.sign(top), 0, 1, 0, 0.0
    directions = DIRECTIONS
    region[0], taken[peak] = peak, True
    while head < size:
        for e in range(start[region[head]], start[region[head] + 1]):
            other, inside = to[e], window.inside[to[e]]
            if not taken[other]:
                taken[other] = inside
                value = side * (smoothed(ground, window, other) if inside else window.residual[region[head]])
                around = enclosure(flat, patch, ground.sites, other) if inside and value > bar else 0
                if around >= ENCLOSED:
                    region[size], size, directions = other, size + 1, directions + around
                else:
                    rim, leak = rim + 1, leak + min(max((value - bar) / (0.5 * abs(top)), 0.0), 1.0)
        head += 1
    for i in region[:size]:
        taken[i] = False
        for e in range(start[i], start[i + 1]):
            taken[to[e]] = False
    return size, leak / max(rim, 1), directions / (size * DIRECTIONS)


@kernel
def _with_margin(window: Window, region: Ints, margin_end: int, taken: Bools) -> Ints:
    sites, count = np.empty(len(region) + margin_end, np.int32), len(region)
    for n, i in enumerate(region):
        sites[n], taken[i] = i, True
    for i in window.walk[:margin_end]:
        sites[count] = i
        count += window.facing[i] and not taken[i]
    for i in region:
        taken[i] = False
    return sites[:count]
