"""Connected surface that lies to one side of an estimate, and how significantly."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rakelight.core.estimates.estimate import AGREED, SIGNIFICANT, Estimate
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.kernels import in_chunks, kernel
from rakelight.core.support.statistics import quantile
from rakelight.core.surface.links import Links, components, dot, spread
from rakelight.core.surface.strays import STRAY
from rakelight.core.surface.surface import Surface

FOOT_SIGMAS = 2.5  # in sigmas: a region reaches down to here, or to the scatter of single points
SLENDER = 1.5  # variance over that of a disc of the same area, from which a region is not round
SUPPORTING = 3  # linked sites that must reach a depth for it to count, which stray points do not


@dataclass(frozen=True, eq=False)
class Regions:
    """Numbered from 1. Arrays per region have a row 0, for the surface that is in none."""

    number: Ints
    """Per site."""
    level: Floats
    """Per site: its offset, averaged with its neighbours'."""
    side: Floats
    """1 along the sites' normals, −1 against them."""
    size: Ints
    depth: Floats
    significance: Floats
    """The greatest depth over sigma."""
    peak: Ints
    """The site at which that is reached."""

    @property
    def significant(self) -> Bools:
        """Per region."""
        return self.significance > SIGNIFICANT

    @cached_property
    def members(self) -> list[Ints]:
        """The sites of each region."""
        return members_of(self.number, len(self.size))

    def agree_with(self, estimate: Estimate) -> Bools:
        """Per site: whether the `estimate` that they stand out from is within its own error of the scan."""
        return estimate.known & (np.abs(self.level) < AGREED * estimate.sigma)

    def share(self, chosen: Bools | Floats) -> Floats:
        """Per region: the share of its sites that are chosen."""
        return np.bincount(self.number, chosen, len(self.size)) / np.maximum(self.size, 1)

    def numbers_of(self, chosen: Bools) -> Ints:
        """Per site: the number of its region if that is chosen, or 0."""
        return self.number * chosen[self.number]

    def only(self, chosen: Bools) -> "Regions":
        """The chosen regions, numbered anew."""
        rows = np.r_[0, np.flatnonzero(chosen[1:]) + 1]
        renumbered = np.zeros(len(chosen), np.int32)
        renumbered[rows] = np.arange(len(rows))
        number = renumbered[self.number]
        columns = self.depth[rows], self.significance[rows], self.peak[rows]
        return Regions(number, self.level, self.side[rows], np.bincount(number), *columns)


def members_of(numbers: Ints, count: int) -> list[Ints]:
    """Per number below `count`: the sites that have it. Number 0 has none."""
    inside = np.flatnonzero(numbers)
    order = inside[np.argsort(numbers[inside], kind="stable")]
    return np.split(order, np.cumsum(np.bincount(numbers[inside], minlength=count))[:-1])


def divides_surroundings(surface: Surface, numbers: Ints, count: int) -> Bools:
    """Per number: whether its sites cut their surroundings in two, as a ring or a bead right across does."""
    links = surface.links
    inner = spread(links, numbers, 1)
    beside = spread(links, inner, 2) * (inner == 0)
    piece, largest = components(links, beside), np.zeros(count, int)
    at = np.flatnonzero(beside)
    np.maximum.at(largest, beside[at], np.bincount(piece)[piece[at]])
    # A round mark may do that too, between others or at a border. A flat disc's variance is area / 2π.
    sizes = np.maximum(np.bincount(numbers, minlength=count), 1)
    variance = sum(
        np.bincount(numbers, axis**2, count) / sizes - (np.bincount(numbers, axis, count) / sizes) ** 2
        for axis in surface.sites.T
    )
    facing = np.linalg.norm([np.bincount(numbers, axis, count) / sizes for axis in surface.normals.T], axis=0)
    long = variance > SLENDER * facing * np.bincount(numbers, surface.area, count) / (2 * np.pi)
    divides: Bools = long & (largest < 0.75 * np.bincount(beside[at], minlength=count))
    return divides


def regions_of(surface: Surface, estimate: Estimate) -> Regions:
    """The finest patches make none: they are fitted to the very surface that they would judge."""
    independent = estimate.independent
    level, supported = np.zeros(len(independent)), np.zeros(len(independent))
    kind = independent * (1 + estimate.group - estimate.group.min())
    in_chunks(
        _levels, len(independent), surface.links, estimate.offset, surface.counts, kind, level, supported
    )
    # In a dense scan a whole pit may lie within one site, whose own points then bear it out.
    dense = np.flatnonzero(
        independent & (surface.counts > SUPPORTING) & (np.abs(estimate.offset) > estimate.scatter)
    )
    within = _within(surface.points, surface.start, surface.sites, estimate.normal, estimate.offset, dense)
    within -= STRAY * estimate.scatter[dense]
    dense, within = dense[within > 2 * supported[dense]], within[within > 2 * supported[dense]]
    level[dense], supported[dense] = estimate.offset[dense], within
    off = independent & (np.abs(level) > np.minimum(FOOT_SIGMAS * estimate.sigma, estimate.scatter))
    kind = kind * np.sign(level) * off
    number = components(surface.links, kind.astype(np.int32))
    size, inside = np.bincount(number), np.flatnonzero(number)
    # A narrow mark is deeper than its smoothed level, but single sites are noisier than that.
    lone = np.hypot(
        estimate.sigma[inside], estimate.scatter[inside] / np.sqrt(SUPPORTING * surface.counts[inside])
    )
    broad = np.minimum(np.abs(level[inside]), 2 * supported[inside])
    ratio = np.maximum(broad / estimate.sigma[inside], supported[inside] / lone)
    significance, depth, peak = np.zeros(len(size)), np.zeros(len(size)), np.zeros(len(size), int)
    np.maximum.at(significance, number[inside], ratio)
    np.maximum.at(depth, number[inside], np.maximum(broad, supported[inside]))
    top = inside[ratio == significance[number[inside]]]
    peak[number[top]] = top
    return Regions(number, level, np.sign(level[peak]) * (depth > 0), size, depth, significance, peak)


@kernel
def _levels(
    first: int,
    last: int,
    links: Links,
    offset: Floats,
    counts: Floats,
    kind: Ints,
    level: Floats,
    supported: Floats,
) -> None:
    """Over a site and its neighbours: the mean without the wildest, and the depth that three reach."""
    for i in range(first, last):
        if kind[i]:
            near = links.to[links.start[i] : links.start[i + 1]]
            total, weight, side = counts[i] * offset[i], counts[i], np.sign(offset[i])
            deepest = second = 0.0
            for j in near:
                if kind[j] == kind[i]:
                    total, weight, value = total + counts[j] * offset[j], weight + counts[j], side * offset[j]
                    deepest, second = max(deepest, value), max(second, min(deepest, value))
            wild = i
            for j in near:
                if kind[j] == kind[i] and abs(offset[j] - total / weight) > abs(
                    offset[wild] - total / weight
                ):
                    wild = j
            level[i] = (total - counts[wild] * offset[wild]) / max(weight - counts[wild], 1.0)
            supported[i] = min(second, abs(offset[i])) * (side * level[i] > 0)


@kernel
def _within(points: Floats, start: Ints, sites: Floats, normals: Floats, offset: Floats, at: Ints) -> Floats:
    """Per site of `at`: the depth, to its own side, that more than `SUPPORTING` of its points reach."""
    reached = np.empty(len(at))
    for n, i in enumerate(at):
        heights = np.empty(start[i + 1] - start[i])
        for p in range(len(heights)):
            rise = dot(normals, i, points, start[i] + p) - dot(normals, i, sites, i)
            heights[p] = -np.sign(offset[i]) * (offset[i] + rise)
        reached[n] = -quantile(heights, (SUPPORTING + 0.5) / len(heights))
    return reached
