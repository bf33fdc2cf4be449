"""Evenly spaced nodes, each paired with those within a radius of it along the surface."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.kernels import in_chunks, kernel
from rakelight.core.surface.links import Links, gap_squared
from rakelight.core.surface.noise import noise_of
from rakelight.core.surface.normals import sums
from rakelight.core.surface.surface import Surface

FEWEST_MEMBERS = 24  # nodes in a neighbourhood, however low k is
MOST_PAIRS = 2_000_000  # sets how finely the surface is described
WIDEST_SITE = 4.0  # in median areas: a stray point's wide neighbourhood is air, not surface


class Nodes(NamedTuple):
    """The means of a level's cells: at a finer spacing, noise would swamp the angles between normals."""

    points: Floats
    normals: Floats
    area: Floats
    counts: Floats
    """Of the scan's points."""
    thickness: Floats
    links: Links
    cell: Ints
    """The node of each site."""

    def moved(self, heights: Floats, tilts: Floats) -> "Nodes":
        """Raised along their normals, to which `tilts` are then added."""
        return self._replace(
            points=self.points + heights[:, None] * self.normals, normals=_unit(self.normals + tilts)
        )


class Pairs(NamedTuple):
    """Node i is paired with `to[start[i]:start[i + 1]]`, and not with itself."""

    start: Ints
    to: Ints
    reach: Floats
    """Per pair: (distance / radius)², below 1."""
    radius: float

    def matrix(self, weights: Floats) -> csr_array:
        """Row i holds the weights of the pairs of node i."""
        return csr_array((weights, self.to, self.start), (len(self.start) - 1,) * 2)

    def shares(self, weights: Floats) -> Floats:
        """Weights scaled to a sum of 1 for each node."""
        totals: Floats = self.matrix(weights).sum(axis=1) + 1e-30
        return weights / np.repeat(totals, np.diff(self.start))

    def mean(self, weights: Floats, values: Floats) -> Floats:
        """Per node, the weighted mean of its neighbours' `values`."""
        means: Floats = self.matrix(self.shares(weights)) @ values
        return means


def nodes_of(surface: Surface, share: float) -> Nodes:
    """The finest level that can be afforded, if each neighbourhood holds this `share` of the surface."""
    for level in surface.levels[:-1]:
        if len(level.sites) * max(share * len(level.sites), FEWEST_MEMBERS) <= MOST_PAIRS:
            break
    counts, floor = np.bincount(level.cell, surface.counts).astype(float), noise_of(surface).floor / 2
    shares = surface.counts / counts[level.cell]
    nodes = Nodes(
        sums(surface.sites * shares[:, None], level.cell),
        _unit(sums(surface.normals * shares[:, None], level.cell)),
        np.bincount(level.cell, np.minimum(surface.area, WIDEST_SITE * surface.site_spacing**2)).astype(
            float
        ),
        counts,
        np.bincount(level.cell, np.maximum(surface.thickness, floor) * shares).astype(float),
        level.links,
        level.cell,
    )
    # Add the least noise to believe, or rounding errors would be rare on an exact plane.
    noise = np.random.default_rng(0).normal(0, floor, (len(counts), 4))
    return nodes.moved(noise[:, 0], noise[:, 1:] / np.sqrt(np.median(nodes.area)))


def pairs_within(nodes: Nodes, share: float, blocked: Bools) -> Pairs:
    """Found by walking links, never through `blocked` nodes, so the far face of a wall is no neighbour."""
    radius = float(np.sqrt(max(share, FEWEST_MEMBERS / len(nodes.area)) * nodes.area.sum() / np.pi))
    pieces = in_chunks(_walk, len(nodes.points), nodes.points, nodes.links, blocked, radius)
    counts, to, reach = map(np.concatenate, zip(*pieces, strict=True))
    return Pairs(np.r_[0, np.cumsum(counts)].astype(np.int32), to, reach, radius)


def _unit(vectors: Floats) -> Floats:
    units: Floats = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-30)
    return units


@kernel
def _walk(
    first: int, last: int, points: Floats, links: Links, blocked: Bools, radius: float
) -> tuple[Ints, Ints, Floats]:
    seen, counts = np.full(len(points), -1, np.int32), np.empty(last - first, np.int32)
    to, reach, tail = np.empty(len(points), np.int32), np.empty(len(points), np.float32), 0
    for i in range(first, last):
        if tail + len(points) > len(to):
            to, reach = np.concatenate((to, to)), np.concatenate((reach, reach))
        seen[i], begin, head = i, tail, tail - 1
        while head < tail:
            node = i if head < begin else to[head]
            for e in range(links.start[node], links.start[node + 1]):
                other = links.to[e]
                if seen[other] != i and not (blocked[i] or blocked[other]):
                    seen[other], to[tail] = i, other
                    reach[tail] = gap_squared(points, i, points, other) / radius**2
                    tail += reach[tail] < 1
            head += 1
        counts[i - first] = tail - begin
    return counts, to[:tail], reach[:tail]
