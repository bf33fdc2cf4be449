"""From a seed to a span: alternately fit the ring around a region, and outline what the fit leaves."""

from typing import NamedTuple

import numpy as np

from rakelight.core.estimates.spans.patch import PATCH, Patch, offset
from rakelight.core.estimates.spans.ring import (
    LEAST_RING_SITES,
    Sites,
    Window,
    clear,
    divided,
    enclosed,
    enter,
    hull_of,
    new_window,
    smoothed,
    span,
    surround,
    surrounded,
)
from rakelight.core.estimates.spans.seeds import Seeds
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Array, Floats, Ints
from rakelight.core.support.kernels import allocating, in_chunks, inner, kernel, wide
from rakelight.core.support.statistics import MEDIAN_TO_DEVIATION, quantile
from rakelight.core.surface.links import dot

FAINT = 2.5  # in scatters of the ring: a shallower region is not worth outlining
ROUNDS = 7  # of fitting and outlining, at most
PEAKED = 1.4  # a dent's depth over that of its deepest fifth: a sharper peak is another defect inside it
UPRIGHT = 0.15  # cosine to the span's normal below which a site is on a wall, of which a span says nothing
STAGE = "Spanning what stands out"

SPAN = np.dtype(
    [
        ("patch", PATCH),
        ("size", int),  # sites in the region
        ("depth", float),  # its greatest smoothed offset, with its sign; 0 if there is no span
        ("relief", float),  # the scatter of the ring's smoothed sites
        ("sound", float),  # the share of the ring that the patch explains
        ("ringed", float),  # the share of a whole ring that is there, and not round an edge or past a border
        ("divides", bool),  # whether the region cuts its ring in two
        ("open", float),  # the share of the outline beyond which the surface falls away for good
        ("walls", float),  # the share of the region that stands upright, and is not counted in its size
    ]
)


class Spans(NamedTuple):
    """Patches across regions."""

    records: Array
    """Of `SPAN`."""
    sites: list[Ints]
    """Each region from its deepest site on, and then the margin around it."""


def grow_spans(sites: Sites, seeds: Seeds, breadth: float, progress: Progress) -> Spans:
    """The spans that `seeds` settle into, with rings of `breadth` times the usual area."""
    records = np.zeros(len(seeds.normals), SPAN)
    chunks = in_chunks(_spans, len(records), sites, seeds, breadth, records, progress=progress, stage=STAGE)
    return Spans(records[records["size"] > 0], [each for chunk in chunks for each in chunk if len(each)])


@kernel
def _spans(first: int, last: int, sites: Sites, seeds: Seeds, breadth: float, records: Array) -> list[Ints]:
    window, grown = new_window(len(sites.counts)), np.empty(len(sites.counts), np.int32)
    return [_settle(sites, window, seeds, n, breadth, grown, records[n]) for n in range(first, last)]


@allocating
def _settle(
    sites: Sites, window: Window, seeds: Seeds, number: int, breadth: float, grown: Ints, found: Patch
) -> Ints:
    """Fill in `found` for the region that a seed leads to. Returns its sites and margin, or none."""
    size = enter(window, seeds.sites[seeds.start[number] : seeds.start[number + 1]])
    patch, points, peak, side = found.patch, sites.nodes.points, wide(window.walk[0]), 0.0
    for a in range(3):
        patch.axes[2, a] = seeds.normals[number, a]
    for turn in range(ROUNDS):
        ring, margin_end, end = surround(sites, window, size, patch, breadth)
        if len(ring) < LEAST_RING_SITES // 2:
            break
        for i in ring:
            window.residual[i] = offset(patch, points, i)[0] if turn else seeds.residual[i]
        weights = span(sites, window, ring, end, peak, patch)
        hull, (typical, found.relief) = hull_of(points, ring, weights, patch), _relief(sites, window, ring)
        top = 0.0
        for i in window.walk[:size]:
            value = smoothed(sites, window, i)
            if value * side >= 0 and abs(value) > abs(top) + 1e-12 and enclosed(sites, hull, patch, i):
                top, peak = value, wide(i)
        side, found.depth, found.sound = np.sign(top), top, weights.sum() / len(ring)
        count = size
        if seeds.largest:
            if abs(top) < FAINT * typical:
                break
            bar = max(min(2 * typical, 0.2 * abs(top)), typical, 0.1 * abs(top))
            count = _outline(sites, window, hull, found, peak, bar, grown)
            if count > seeds.largest:
                break
        else:
            for n, i in enumerate(window.walk[:size]):
                grown[n] = i
                found.open += (not enclosed(sites, hull, patch, i)) / size
        if abs(count - size) <= 0.15 * size + 4 or turn == ROUNDS - 1:
            found.depth = side * min(abs(top), PEAKED * _bulk(sites, window, grown[:count], side))
            facing = 0
            for i in window.walk[margin_end:end]:
                facing += window.facing[i]
            found.ringed = min(
                surrounded(points, grown[:count], ring, weights, patch), facing / (end - margin_end)
            )
            found.divides = divided(sites.links, window, ring, max(abs(top) / 2, 3 * patch.scatter), end)
            members = _with_margin(sites, window, hull, found, grown[:count], margin_end)
            clear(window, end)
            return members
        clear(window, end)
        size = enter(window, grown[:count])
    clear(window, end)
    return np.empty(0, np.int32)


@allocating
def _relief(sites: Sites, window: Window, ring: Ints) -> tuple[float, float]:
    """The ring's standard deviation by its median, and by its 80th percentile, which notices rough spots."""
    sizes = np.empty(len(ring))
    for n, i in enumerate(ring):
        sizes[n] = abs(smoothed(sites, window, i))
    typical = max(MEDIAN_TO_DEVIATION * quantile(sizes, 0.5), sites.nodes.floor)
    # Spots that stand out by more than `FAINT` are some other feature.
    return typical, min(max(quantile(sizes, 0.8) / 1.2816, sites.nodes.floor), FAINT * typical)


@allocating
def _bulk(sites: Sites, window: Window, region: Ints, side: float) -> float:
    """The depth that a fifth of the region reaches."""
    step = 1 + len(region) // 500
    depths = np.empty(len(region[::step]))
    for n, i in enumerate(region[::step]):
        depths[n] = side * smoothed(sites, window, i)
    return max(quantile(depths, 0.8), 1e-30)


@inner
def _outline(
    sites: Sites, window: Window, hull: Floats, found: Patch, peak: int, bar: float, region: Ints
) -> int:
    """Fill `region` from `peak` with enclosed sites deeper than `bar`, and note how `open` it is."""
    (start, to), taken, patch = sites.links, window.taken, found.patch
    side, head, size, rim, leak = np.sign(found.depth), 0, 1, 0, 0.0
    region[0], taken[peak] = peak, True
    while head < size:
        for other in to[start[region[head]] : start[region[head] + 1]]:
            if not taken[other]:
                inside = taken[other] = window.inside[other]
                value = side * (smoothed(sites, window, other) if inside else window.residual[region[head]])
                if inside and value > bar and enclosed(sites, hull, patch, other):
                    region[size], size = other, size + 1
                else:
                    rim, leak = rim + 1, leak + min(max(2 * (value - bar) / abs(found.depth), 0.0), 1.0)
        head += 1
    for i in region[:size]:
        taken[i] = False
        for j in to[start[i] : start[i + 1]]:
            taken[j] = False
    found.open = leak / max(rim, 1)
    return size


@allocating
def _with_margin(
    sites: Sites, window: Window, hull: Floats, found: Patch, region: Ints, margin_end: int
) -> Ints:
    """The region without its walls, whose `size` this notes, and then the margin on the same face."""
    members, count = np.empty(len(region) + margin_end, np.int32), 0
    for i in region:
        members[count], window.taken[i] = i, True
        count += dot(sites.nodes.normals, i, found.patch.axes, 2) > UPRIGHT
    found.size, found.walls = count, 1 - count / len(region)
    for i in window.walk[:margin_end]:
        members[count] = i
        count += window.facing[i] and not window.taken[i] and enclosed(sites, hull, found.patch, i)
    for i in region:
        window.taken[i] = False
    return members[: count if found.size else 0]
