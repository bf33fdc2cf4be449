"""Evenly spaced nodes, each paired with those within a radius of it along the surface."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from rakelight.core.marks.reference import Reference
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import in_chunks, inner, kernel
from rakelight.core.surface.links import Links, dot, gap_squared
from rakelight.core.surface.pieces import sums
from rakelight.core.surface.surface import Surface

FEWEST_MEMBERS = 24  # nodes in a neighbourhood, however low k is
MOST_PAIRS = 2_000_000  # sets how finely the surface is described
WIDEST_SITE = 4.0  # in median areas: a stray point's wide neighbourhood is air, not surface


class Form(NamedTuple):
    """What is taken out of a shape: the reference's normals, and the heights over it."""

    normals: Floats
    heights: Floats

    @classmethod
    def none(cls, count: int) -> "Form":
        """For describing a shape as it is."""
        return cls(np.zeros((count, 3)), np.zeros(count))


class Nodes(NamedTuple):
    """The means of a level's cells: at a finer spacing, noise would swamp the angles between normals."""

    points: Floats
    normals: Floats
    form: Form
    area: Floats
    links: Links
    cell: Ints
    """The node of each site."""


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
    cell, count = level.cell, len(level.sites)
    shares = _shares(surface, cell)[:, None]
    # Add the least noise to believe, or rounding errors would be rare on an exact plane.
    noise = np.random.default_rng(0).normal(0, surface.floor / 2, (2, count, 3))
    points = sums(surface.sites * shares, cell) + noise[0]
    normals = _unit(sums(surface.normals * shares, cell) + noise[1] / surface.site_spacing)
    area = np.bincount(cell, np.minimum(surface.area, WIDEST_SITE * surface.site_spacing**2)).astype(float)
    return Nodes(points, normals, Form.none(count), area, level.links, cell)


def without_form(nodes: Nodes, surface: Surface, reference: Reference) -> Nodes:
    """The same nodes as heights over the reference, so that a thread is as common a shape as a plane."""
    estimate, cell, shares = reference.estimate, nodes.cell, _shares(surface, nodes.cell)
    # A height counts less where the estimate is less sure than is typical.
    trust = np.minimum(reference.noise / np.hypot(estimate.scatter, estimate.sigma), 1)
    heights = np.bincount(cell, shares * trust * ~reference.suspect * estimate.offset).astype(float)
    heights += np.random.default_rng(0).normal(0, surface.floor / 2, len(heights))
    form = Form(_unit(sums(estimate.normal * shares[:, None], cell)), heights)
    return nodes._replace(normals=_unit(form.normals - _slopes(nodes.points, form, nodes.links)), form=form)


def _shares(surface: Surface, cell: Ints) -> Floats:
    shares: Floats = surface.counts / np.bincount(cell, surface.counts)[cell]
    return shares


@inner
def laid_flat(points: Floats, normals: Floats, form: Form, i: int, j: int, out: Floats) -> None:
    """Fill two rows of `out` with the line from node i to j, and j's normal, as if the form were a plane."""
    up, gap = form.normals, gap_squared(points, i, points, j)
    rise = dot(up, i, points, j) - dot(up, i, points, i)
    stretch = np.sqrt(gap / max(gap - rise**2, 1e-30))
    for a in range(3):
        out[0, a] = stretch * (points[j, a] - points[i, a] - rise * up[i, a])
        out[0, a] += (form.heights[j] - form.heights[i]) * up[i, a]
        out[1, a] = normals[j, a] - up[j, a] + up[i, a]
    length = np.sqrt(dot(out, 1, out, 1)) + 1e-30
    for a in range(3):
        out[1, a] /= length


@kernel
def _slopes(points: Floats, form: Form, links: Links) -> Floats:
    """The gradient of the heights, from links that are taken to lie evenly around each node."""
    slopes, up = np.zeros_like(points), form.normals
    for i in range(len(points)):
        near, spread = links.to[links.start[i] : links.start[i + 1]], 1e-30
        for j in near:
            spread += gap_squared(points, i, points, j) / 2
        for j in near:
            rise = dot(up, i, points, j) - dot(up, i, points, i)
            for a in range(3):
                aside = points[j, a] - points[i, a] - rise * up[i, a]
                slopes[i, a] += (form.heights[j] - form.heights[i]) * aside / spread
    return slopes


def pairs_within(nodes: Nodes, share: float) -> Pairs:
    """Found by walking links, so the far face of a wall is no neighbour."""
    radius = float(np.sqrt(max(share, FEWEST_MEMBERS / len(nodes.area)) * nodes.area.sum() / np.pi))
    pieces = in_chunks(_walk, len(nodes.points), nodes.points, nodes.links, radius)
    counts, to, reach = map(np.concatenate, zip(*pieces, strict=True))
    return Pairs(np.r_[0, np.cumsum(counts)].astype(np.int32), to, reach, radius)


def _unit(vectors: Floats) -> Floats:
    units: Floats = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-30)
    return units


@kernel
def _walk(first: int, last: int, points: Floats, links: Links, radius: float) -> tuple[Ints, Ints, Floats]:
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
                if seen[other] != i:
                    seen[other], to[tail] = i, other
                    reach[tail] = gap_squared(points, i, points, other) / radius**2
                    tail += reach[tail] < 1
            head += 1
        counts[i - first] = tail - begin
    return counts, to[:tail], reach[:tail]
