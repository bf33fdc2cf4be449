"""Regions that stand out from the ring of surface around them."""

from typing import NamedTuple

import numpy as np

from rakelight.core.arrays import Floats, Ints
from rakelight.core.geometry.fit import AXES, DOUBT, RADIUS, ROW, SCATTER, local, offset, quantile
from rakelight.core.geometry.ladder import Rung
from rakelight.core.geometry.links import Links, averaged
from rakelight.core.geometry.ring import (
    FEWEST,
    Ground,
    Window,
    clear,
    enclosure,
    new_window,
    outline,
    ring_sample,
    span,
    surround,
)
from rakelight.core.kernels import in_chunks, kernel

ENCLOSED = 10
LARGEST = 0.3


class Candidate(NamedTuple):
    patch: Floats
    window: Ints
    size: int
    margin_end: int
    peak: int
    sign: float
    depth: float
    scatter: float
    median: float
    third: float
    closure: float
    sectors: int
    sound: float
    hover: float
    steep: float
    rounds: int


def propose(rung: Rung, first: bool, ground: Ground) -> tuple[Ints, Floats]:
    distance, _, scatter = rung.offsets
    covered = scatter > 0
    if not covered.any():
        return np.empty(0, np.int32), distance
    smooth = averaged(rung.level.links, distance, covered * 1.0)
    bar = np.minimum(np.median(scatter[covered]), scatter) * 1.5
    bar = np.maximum(bar, (1.5 if first else 0.5) * ground.noise)
    high = np.flatnonzero(covered & (np.abs(smooth) > bar))
    return _peaks(rung.level.links, smooth, high[np.argsort(-np.abs(smooth[high]))]), smooth


@kernel
def _peaks(links: Links, values: Floats, order: Ints) -> Ints:
    peaks, count = np.empty(len(order), np.int32), 0
    owner, queue = np.full(len(values), -1, np.int32), np.empty(len(values), np.int32)
    for i in order:
        highest = owner[i] < 0
        for e in range(links.start[i], links.start[i + 1]):
            highest = highest and values[links.to[e]] / values[i] <= 1
        if not highest:
            continue
        peaks[count], queue[0], owner[i], head, size = i, i, i, 0, 1
        count += 1
        while head < size < 64:
            for e in range(links.start[queue[head]], links.start[queue[head] + 1]):
                if owner[links.to[e]] != i and values[links.to[e]] / values[i] > 0.5:
                    queue[size], owner[links.to[e]] = links.to[e], i
                    size += 1
            head += 1
    return peaks[:count]


def verify(rung: Rung, first: bool, ground: Ground) -> list[Candidate]:
    peaks, smooth = propose(rung, first, ground)
    level = rung.level
    largest = int(min(64 * len(ground.sites) / len(level.sites), LARGEST * len(ground.sites)))
    chunks = in_chunks(
        _verify,
        len(peaks),
        ground,
        level.sites[peaks],
        level.cell,
        smooth,
        rung.offsets.distance,
        rung.offsets.normals,
        largest,
    )
    verify.count = len(peaks)
    return [candidate for chunk in chunks for candidate in chunk]


@kernel
def _smooth(ground: Ground, window: Window, site: int) -> float:
    start, to = ground.links
    total, weight = ground.counts[site] * window.residual[site], ground.counts[site]
    for e in range(start[site], start[site + 1]):
        other = to[e]
        share = ground.counts[other] * (window.inside[other] & (window.facing[other] == window.facing[site]))
        total, weight = total + share * window.residual[other], weight + share
    return total / weight


@kernel
def _verify(
    first: int,
    last: int,
    ground: Ground,
    peaks: Ints,
    cell: Ints,
    hint: Floats,
    raw: Floats,
    normals: Floats,
    largest: int,
) -> list[Candidate]:
    count = len(ground.sites)
    window, region, taken = new_window(count), np.empty(count, np.int32), np.zeros(count, np.bool_)
    walk, inside, facing, residual = window
    start, to = ground.links
    found = []
    for peak in peaks[first:last]:
        top = hint[cell[peak]]
        sign, normal = np.sign(top), normals[cell[peak]].copy()
        walk[0], inside[peak], head, size = peak, True, 0, 1
        while head < size < largest:
            for e in range(start[walk[head]], start[walk[head] + 1]):
                if not inside[to[e]] and hint[cell[to[e]]] / top > 0.3:
                    walk[size], inside[to[e]] = to[e], True
                    size += 1
            head += 1
        patch = np.zeros(ROW)
        for rounds in range(7):
            margin_end, end = surround(ground, window, size, normal)
            ring = ring_sample(window, margin_end, end)
            if len(ring) < FEWEST // 2:
                break
            for i in ring:
                residual[i] = offset(patch, ground.sites, i)[0] if rounds else raw[cell[i]]
            weights = span(ground, window, ring, end, peak, patch)
            for a in range(3):
                normal[a] = patch[AXES + 6 + a] * patch[RADIUS]
            flat = outline(ground.sites, ring, weights, patch)
            sizes = np.empty(len(ring))
            for n, i in enumerate(ring):
                sizes[n] = abs(_smooth(ground, window, i))
            median = max(quantile(sizes, 0.5) * 1.4826, ground.floor)
            scatter = max(quantile(sizes, 0.8) / 1.2816, ground.floor)
            depth = 0.0
            for i in walk[:size]:
                value = sign * _smooth(ground, window, i)
                if value > depth and enclosure(flat, patch, ground.sites, i) >= ENCLOSED + 1:
                    depth, peak = value, i
            if depth < 2.5 * median:
                break
            bar = max(2 * median, 0.1 * depth)
            region[0], taken[peak], head, grown, rim, leak = peak, True, 0, 1, 0, 0.0
            while head < grown:
                for e in range(start[region[head]], start[region[head] + 1]):
                    other = to[e]
                    if not taken[other]:
                        taken[other] = inside[other]
                        value = (
                            sign * _smooth(ground, window, other)
                            if inside[other]
                            else sign * residual[region[head]]
                        )
                        if (
                            inside[other]
                            and value > bar
                            and enclosure(flat, patch, ground.sites, other) >= ENCLOSED
                        ):
                            region[grown] = other
                            grown += 1
                        else:
                            rim, leak = rim + 1, leak + min(max((value - bar) / (0.5 * depth), 0.0), 1.0)
                head += 1
            for i in walk[:end]:
                taken[i] = False
            if grown > LARGEST * count:
                break
            if abs(grown - size) <= 0.15 * size + 4 or rounds == 6:
                values, hover, steep = np.empty(grown), 0, 0
                for n in range(grown):
                    values[n] = -sign * residual[region[n]]
                    steep += (
                        ground.normals[region[n], 0] * normal[0]
                        + ground.normals[region[n], 1] * normal[1]
                        + ground.normals[region[n], 2] * normal[2]
                    ) < 0.15
                    taken[region[n]] = True
                third = -quantile(values, 2.5 / grown) if grown > 2 else 0.0
                fill = grown
                for n in range(end):
                    if not taken[walk[n]]:
                        region[fill] = walk[n]
                        fill += 1
                    if n == margin_end - 1:
                        inner = fill
                for i in region[:grown]:
                    taken[i] = False
                found.append(
                    Candidate(
                        patch,
                        region[:fill].copy(),
                        grown,
                        inner,
                        peak,
                        sign,
                        depth,
                        scatter,
                        median,
                        third,
                        1 - leak / max(rim, 1),
                        enclosure(flat, patch, ground.sites, peak),
                        weights.sum() / len(ring),
                        0.0,
                        steep / grown,
                        rounds,
                    )
                )
                break
            clear(window, end)
            size = grown
            for n in range(size):
                walk[n], inside[region[n]] = region[n], True
        clear(window, end)
        clear(window, size)
    return found
