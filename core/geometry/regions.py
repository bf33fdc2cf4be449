"""From a peak to a region: alternately span it from its ring, and outline what the span leaves."""

from typing import NamedTuple

import numpy as np

from rakelight.core.arrays import Bools, Floats, Ints
from rakelight.core.geometry.fit import AXES, RADIUS, ROW, offset, quantile
from rakelight.core.geometry.ladder import Rung
from rakelight.core.geometry.links import gap_squared
from rakelight.core.geometry.peaks import WIDEST, peaks_of
from rakelight.core.geometry.ring import (
    DIRECTIONS,
    ENCLOSED,
    FACING,
    FEWEST,
    Ground,
    Window,
    clear,
    cosine_with,
    enclosure,
    new_window,
    outline,
    ring_sample,
    smoothed,
    span,
    surround,
)
from rakelight.core.kernels import in_chunks, kernel
from rakelight.core.progress import Progress

LARGEST = 0.3  # share of the sites: anomalies are sparse, so anything larger is the part's shape
FAINT = 2.5  # in scatters of the ring: a shallower region is not worth outlining
ROUNDS = 7
PEAKED = (
    1.6  # a cone's depth over that of its deepest fifth: a sharper peak is another defect inside the region
)
GENTLE = 1.5  # a skirt is this many times less steep than the wall
CLOSE = 2.5  # in spacings: sites this near each other are on one surface, and not strays
UPRIGHT = 0.15  # cosine to the span's normal below which a site is on a wall
BEHIND = -0.9  # and below which it is on the far face of a thin wall
STAGE = "Checking candidates"


class Region(NamedTuple):
    """Sites that lie to one side of the surface that spans them. Depths count towards that side."""

    patch: Floats
    sites: Ints
    """The region, from its deepest site on, then the margin around it."""
    size: int
    """How many of `sites` are the region."""
    ring: Ints
    side: float
    """1 along the sites' normals, −1 against them."""
    depth: float
    """The greatest, smoothed, or less if most of the region is far shallower."""
    foot: float
    """The depth at which its wall gives way to a gentler skirt."""
    shared_depth: float
    """The greatest that three close sites reach."""
    scatter: float
    """Of the ring, smoothed likewise."""
    leak: float
    """The share of the outline at which the region stops only for want of ring."""
    walls: float
    """The share of the region that stands upright."""
    ringed: float
    """The share of a whole ring that is there: not round an edge, nor beyond the scan's border."""
    sound: float
    """The share of the ring that the span explains."""

    @property
    def core(self) -> Ints:
        """The region's own sites."""
        return self.sites[: self.size]


def regions_of(rung: Rung, ground: Ground, least: float, progress: Progress) -> list[Region]:
    """The regions that grow from a rung's peaks of `least` or more."""
    peaks = peaks_of(rung, least)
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
        peak, cell = np.int64(seed), seeds.cell[seed]
        side, normal, patch = np.sign(seeds.smooth[cell]), seeds.normals[cell].copy(), np.zeros(ROW)
        size = _start(ground, window, seeds, peak)
        for turn in range(ROUNDS):
            margin_end, end = surround(ground, window, size, normal)
            ring = ring_sample(window, margin_end, end)
            if len(ring) < FEWEST // 2:
                break
            for i in ring:
                window.residual[i] = (
                    offset(patch, ground.sites, i)[0] if turn else seeds.distance[seeds.cell[i]]
                )
            weights = span(ground, window, ring, end, peak, patch)
            for a in range(3):
                normal[a] = patch[AXES + 6 + a] * patch[RADIUS]
            flat = outline(ground.sites, ring, weights, patch)
            typical, scatter = _ring_scatter(ground, window, ring)
            depth = 0.0
            for i in window.walk[:size]:
                value = side * smoothed(ground, window, i)
                if value > depth and enclosure(flat, patch, ground.sites, i) > ENCLOSED:
                    depth, peak = value, i
            if depth < FAINT * typical:
                break
            bar = max(2 * typical, 0.1 * depth)
            new_size, leak = _grow(ground, window, flat, patch, peak, side * depth, bar, grown, taken)
            if new_size > LARGEST * count:
                break
            if abs(new_size - size) <= 0.15 * size + 4 or turn == ROUNDS - 1:
                region = grown[:new_size]
                ringed = min(
                    _facing(ground, window.walk[margin_end:end], normal),
                    enclosure(flat, patch, ground.sites, peak) / DIRECTIONS,
                )
                depth, foot = _profile(ground, window, region, side * depth)
                shared = _shared_depth(ground, window, region, ring, side)
                walls, sound = _turned(ground, region, normal, UPRIGHT), weights.sum() / len(ring)
                sites = _with_margin(window, region, margin_end, taken)
                measures = depth, foot, shared, scatter, leak, walls, ringed, sound
                found.append(Region(patch, sites, new_size, ring, side, *measures))
                break
            clear(window, end)
            size = new_size
            for n in range(size):
                window.walk[n], window.inside[grown[n]] = grown[n], True
        clear(window, end)
    return found


@kernel
def _start(ground: Ground, window: Window, seeds: Seeds, peak: int) -> int:
    """Begin the walk with the sites around `peak` that the rung sees well off, or not at all. Counts them."""
    walk, inside, top = window.walk, window.inside, seeds.smooth[seeds.cell[peak]]
    start, to = ground.links
    walk[0], inside[peak], head, size = peak, True, 0, 1
    while head < size < seeds.widest:
        for e in range(start[walk[head]], start[walk[head] + 1]):
            if not inside[to[e]] and not seeds.smooth[seeds.cell[to[e]]] / top < 0.3:
                walk[size], inside[to[e]] = to[e], True
                size += 1
        head += 1
    return size


@kernel
def _ring_scatter(ground: Ground, window: Window, ring: Ints) -> tuple[float, float]:
    """The ring's standard deviation by its median, and by its 80th percentile, which notices rough spots."""
    sizes = np.empty(len(ring))
    for n, i in enumerate(ring):
        sizes[n] = abs(smoothed(ground, window, i))
    return max(1.4826 * quantile(sizes, 0.5), ground.floor), max(quantile(sizes, 0.8) / 1.2816, ground.floor)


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
) -> tuple[int, float]:
    """Fill `region` from `peak` with enclosed sites deeper than `bar`. Returns their count, and the leak."""
    start, to = ground.links
    side, head, size, rim, leak = np.sign(top), 0, 1, 0, 0.0
    region[0], taken[peak] = peak, True
    while head < size:
        for e in range(start[region[head]], start[region[head] + 1]):
            other, inside = to[e], window.inside[to[e]]
            if not taken[other]:
                taken[other] = inside
                value = side * (smoothed(ground, window, other) if inside else window.residual[region[head]])
                if inside and value > bar and enclosure(flat, patch, ground.sites, other) >= ENCLOSED:
                    region[size] = other
                    size += 1
                else:
                    rim, leak = rim + 1, leak + min(max((value - bar) / (0.5 * abs(top)), 0.0), 1.0)
        head += 1
    for i in region[:size]:
        taken[i] = False
        for e in range(start[i], start[i + 1]):
            taken[to[e]] = False
    return size, leak / max(rim, 1)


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


@kernel
def _profile(ground: Ground, window: Window, region: Ints, top: float) -> tuple[float, float]:
    """A region's `depth` and `foot`, from how its radius grows at each tenth of the depth `top`."""
    depths, radii = np.empty(len(region)), np.zeros(10)
    for n, i in enumerate(region):
        depths[n] = smoothed(ground, window, i) / top
        for tenth in range(10):
            radii[tenth] += min(max(10 * depths[n] - tenth + 0.5, 0.0), 1.0)
    steepest, foot = np.inf, 0
    for tenth in range(7, 0, -1):
        run = np.sqrt(radii[tenth]) - np.sqrt(radii[tenth + 1])
        steepest = min(steepest, run)
        if run <= GENTLE * steepest and (foot == 0 or foot == tenth + 1 or run == steepest):
            foot = tenth
    return abs(top) * min(1.0, PEAKED * quantile(depths, 0.8)), abs(top) * foot / 10 * (foot > 1)


@kernel
def _shared_depth(ground: Ground, window: Window, region: Ints, ring: Ints, side: float) -> float:
    start, to = ground.links
    areas, best = np.empty(len(ring)), 0.0
    for n, i in enumerate(ring):
        areas[n] = ground.area[i]
    reach = CLOSE**2 * quantile(areas, 0.5)
    for i in region:
        deepest = second = 0.0
        for e in range(start[i], start[i + 1]):
            if window.inside[to[e]] and gap_squared(ground.sites, i, ground.sites, to[e]) < reach:
                value = side * window.residual[to[e]]
                deepest, second = max(deepest, value), max(second, min(deepest, value))
        best = max(best, min(second, side * window.residual[i]))
    return best


@kernel
def _turned(ground: Ground, sites: Ints, normal: Floats, cosine: float) -> float:
    """The share of `sites` whose normals make less than `cosine` with `normal`."""
    count = 0
    for i in sites:
        count += cosine_with(ground, i, normal) < cosine
    return count / len(sites)


@kernel
def _facing(ground: Ground, sites: Ints, normal: Floats) -> float:
    """The far face of a thin wall does not count against it."""
    return 1 - _turned(ground, sites, normal, FACING) + _turned(ground, sites, normal, BEHIND)
