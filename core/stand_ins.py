"""Which vertices of a mesh stand for which of its samples.

Results, edits and exports name vertices, while samples are inspected. Every defect and suspect has vertices
of its own: those within it or, inside a large triangle, the nearest one that is free. What is said of those
vertices is said of that region, and of no other.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rakelight.core.support.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class StandIns:
    vertex: Ints
    """That stands for each sample."""
    sample: Ints
    """That speaks for each vertex, or −1."""
    claimed: Bools
    """Per sample: whether it is in a region."""

    def with_regions(self, regions: Sequence[Ints], vertices: Floats, samples: Floats) -> Self:
        """Each of these sets of samples is given vertices that no earlier region has."""
        from scipy.spatial import KDTree

        vertex, sample, claimed = self.vertex.copy(), self.sample.copy(), self.claimed.copy()
        for rows in regions:
            claimed[rows] = True
        free = (sample >= 0) & ~claimed[sample]
        for rows, own in zip(regions, self._within(regions), strict=True):
            if not len(own) and free.any():
                middle = rows[np.linalg.norm(samples[rows] - samples[rows].mean(axis=0), axis=1).argmin()]
                near = vertex[[middle]] if free[vertex[middle]] else np.flatnonzero(free)
                own = near[[np.linalg.norm(vertices[near] - samples[middle], axis=1).argmin()]]
                free[own], sample[own] = False, middle
            if len(own):
                vertex[rows] = own[KDTree(vertices[own]).query(samples[rows])[1]]
        return type(self)(vertex, sample, claimed)

    def vertices_of(self, regions: Sequence[Ints]) -> list[Ints]:
        """Of each set of samples: ascending, and never none."""
        pairs = zip(regions, self._within(regions), strict=True)
        return [own if len(own) else np.unique(self.vertex[rows]) for rows, own in pairs]

    def samples_at(self, vertices: Bools) -> Bools:
        """The samples that some vertices stand for."""
        chosen: Bools = vertices[self.vertex] & (self.claimed | ~self.claimed[self.sample[self.vertex]])
        chosen[self.sample[vertices & (self.sample >= 0)]] = True
        return chosen

    def _within(self, regions: Sequence[Ints]) -> list[Ints]:
        place = np.full(len(self.vertex) + 1, -1)
        for number, rows in reversed(list(enumerate(regions))):
            place[rows] = number
        inside = np.flatnonzero((place := place[self.sample]) >= 0)
        ends = np.cumsum(np.bincount(place[inside], minlength=len(regions)))
        return [*np.split(inside[np.argsort(place[inside], kind="stable")], ends)[:-1]]
