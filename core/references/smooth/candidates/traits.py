"""A region, and the traits of its shape by which it is judged."""

from typing import NamedTuple

import numpy as np

from rakelight.core.references.smooth.candidates.ring import Ground, Window, cosine_with, smoothed
from rakelight.core.references.smooth.patches.fit import quantile
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.kernels import kernel
from rakelight.core.surface.links import gap_squared

ROUGHEST = 2.5  # spots of a ring that stand out by more belong to some other feature
PEAKED = 1.4  # a dent's depth over that of its deepest fifth: a sharper peak is another defect inside it
PROFILED = 300  # sites that it takes to tell a wall from a skirt
GENTLE = 1.5  # a skirt is this many times less steep than the wall
JOINED = 0.85  # share of an undivided ring that is in one piece
CLOSE = 2.5  # in spacings: sites this near each other are on one surface, and not strays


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
    step: float
    """The most by which three such sites lie below two of their neighbours."""
    scatter: float
    """Of the ring's smoothed sites."""
    leak: float
    """The share of the outline at which the region stops only for want of ring."""
    walls: float
    """The share of the region that stands upright."""
    ringed: float
    """The share of a whole ring that is there: not round an edge, nor beyond the scan's border."""
    sound: float
    """The share of the ring that the span explains."""
    floor: float
    """The share of the region that lies at one depth, to within the ring's scatter."""
    divides: bool
    """Whether it cuts its surroundings in two."""

    @property
    def core(self) -> Ints:
        """The region's own sites."""
        return self.sites[: self.size]


@kernel
def scatters(ground: Ground, window: Window, ring: Ints) -> tuple[float, float]:
    """The ring's standard deviation by its median, and by its 80th percentile, which notices rough spots."""
    sizes = np.empty(len(ring))
    for n, i in enumerate(ring):
        sizes[n] = abs(smoothed(ground, window, i))
    typical = max(1.4826 * quantile(sizes, 0.5), ground.floor)
    return typical, min(max(quantile(sizes, 0.8) / 1.2816, ground.floor), ROUGHEST * typical)


@kernel
def profile(ground: Ground, window: Window, region: Ints, top: float) -> tuple[float, float]:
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
    skirted = foot > 1 and len(region) > PROFILED
    return abs(top) * min(1.0, PEAKED * quantile(depths, 0.8)), abs(top) * foot / 10 * skirted


@kernel
def sharpness(ground: Ground, window: Window, region: Ints, ring: Ints, side: float) -> tuple[float, float]:
    """A region's `shared_depth` and `step`."""
    start, to = ground.links
    areas, shared, step = np.empty(len(ring)), 0.0, 0.0
    for n, i in enumerate(ring):
        areas[n] = ground.area[i]
    reach = CLOSE**2 * quantile(areas, 0.5)
    for i in region:
        deepest, second, lowest, low = 0.0, 0.0, np.inf, np.inf
        for j in to[start[i] : start[i + 1]]:
            if window.inside[j] and gap_squared(ground.sites, i, ground.sites, j) < reach:
                value = side * window.residual[j]
                deepest, second = max(deepest, value), max(second, min(deepest, value))
                lowest, low = min(lowest, value), min(low, max(lowest, value))
        depth = min(second, side * window.residual[i])
        shared, step = max(shared, depth), max(step, depth - max(low, 0.0))
    return shared, step


@kernel
def floor_share(window: Window, region: Ints, side: float, scatter: float) -> float:
    """A region's `floor`."""
    depths, count = np.empty(len(region)), 0
    for n, i in enumerate(region):
        depths[n] = side * window.residual[i]
    level = quantile(depths, 0.85)
    for value in depths:
        count += 1 if abs(value - level) < 2.5 * scatter else 0
    return count / len(region)


@kernel
def dividing(ground: Ground, window: Window, ring: Ints, bar: float, queue: Ints, taken: Bools) -> bool:
    """Whether the ring falls into pieces, if only sites within `bar` of the span may join them."""
    start, to = ground.links
    size = largest = 0
    for first in ring:
        if taken[first] or abs(window.residual[first]) > bar:
            continue
        queue[size], taken[first], head, size, before = first, True, size, size + 1, size
        while head < size:
            for j in to[start[queue[head]] : start[queue[head] + 1]]:
                if window.inside[j] and not taken[j] and abs(window.residual[j]) <= bar:
                    queue[size], taken[j], size = j, True, size + 1
            head += 1
        largest = max(largest, size - before)
    for i in queue[:size]:
        taken[i] = False
    return largest < JOINED * size


@kernel
def turned(ground: Ground, sites: Ints, normal: Floats, cosine: float) -> float:
    """The share of `sites` whose normals make less than `cosine` with `normal`."""
    count = 0
    for i in sites:
        count += cosine_with(ground, i, normal) < cosine
    return count / len(sites)
