"""Where patches of one scale leave more unexplained than is usual."""

from typing import NamedTuple

import numpy as np

from rakelight.core.estimates.spans.scales import Scale
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.kernels import kernel
from rakelight.core.surface.links import Links

PROMINENT = 1.5  # in scatters of single nodes, so about 4 of the smoothed values
WIDEST = 64  # nodes in a seed: anything wider is left to the next scale
OUTGROWN = 24  # times that: a larger region is left to the coarser scales
LARGEST = 0.3  # share of the sites: anomalies are sparse, so anything larger is the part's form


class Seeds(NamedTuple):
    """First guesses at regions: number n is `sites[start[n]:start[n + 1]]`."""

    start: Ints
    sites: Ints
    normals: Floats
    """The way that each faces."""
    residual: Floats
    """Per site: a first guess at its offset, from which each ring's fit starts."""
    largest: int
    """Sites that a region may grow to, or 0 to keep the seeds as they are."""


def seeds_from(regions: list[Ints], normals: Floats, residual: Floats, largest: int) -> Seeds:
    """From the sites of each."""
    start = np.cumsum([0, *map(len, regions)])
    return Seeds(start, np.concatenate([[], *regions]).astype(np.int32), normals.copy(), residual, largest)


def seeds_at(scale: Scale, least: float, done: Bools) -> Seeds:
    """Around the nodes whose smoothed offsets reach `least` and stand out, except where `done`."""
    level, count = scale.level, len(done)
    bar = np.maximum(PROMINENT * np.minimum(scale.scatter, scale.blend.scatter), least)
    high = np.flatnonzero((np.abs(scale.smooth) > bar) & ~done[level.sites])
    order = high[np.argsort(-np.abs(scale.smooth[high]), kind="stable")]
    peaks, start, nodes = _summits(level.links, scale.smooth, order)
    sizes = np.bincount(level.cell)
    first, ends = np.cumsum(sizes) - sizes, np.cumsum(sizes[nodes])
    within = np.repeat(first[nodes] + sizes[nodes] - ends, sizes[nodes]) + np.arange(sizes[nodes].sum())
    sites = np.argsort(level.cell, kind="stable").astype(np.int32)[within]
    largest = int(min(OUTGROWN * WIDEST * count / len(level.sites), LARGEST * count))
    residual = scale.blend.offset[level.cell]
    return Seeds(np.r_[0, ends][start], sites, scale.blend.normals[peaks], residual, largest)


@kernel
def _summits(links: Links, values: Floats, order: Ints) -> tuple[Ints, Ints, Ints]:
    """The peaks among `order`, each with the nodes around it that are well off or have no patch.

    Returns the peaks, where each one's nodes start, and those nodes.
    """
    peaks, start, count = np.empty(len(order), np.int32), np.zeros(len(order) + 1, np.int64), 0
    owner, nodes = np.full(len(values), -1, np.int32), np.empty(WIDEST * len(order), np.int32)
    claimed = np.zeros(len(values), np.bool_)
    for i in order:
        highest = not claimed[i]
        for j in links.to[links.start[i] : links.start[i + 1]]:
            highest = highest and not values[j] / values[i] > 1
        if not highest:
            continue
        head, tail = start[count], start[count] + 1
        peaks[count], nodes[head], owner[i] = i, i, i
        while head < tail:
            for j in links.to[links.start[nodes[head]] : links.start[nodes[head] + 1]]:
                if owner[j] != i and not values[j] / values[i] < 0.3 and tail < start[count] + WIDEST:
                    nodes[tail], owner[j], tail = j, i, tail + 1
                    claimed[j] |= values[j] / values[i] > 0.5
            head += 1
        count += 1
        start[count] = tail
    return peaks[:count], start[: count + 1], nodes[: start[count]]
