"""A mesh's triangles and how they join, whatever the file repeats or leaves ajar."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.surface.links import groups, quick_tree

WELD = 1e-6  # in radii of the mesh: closer vertices differ only by rounding
CRACK = 1e-3  # in radii: faces that were meshed one by one may end so far apart, which no scan resolves


@dataclass(frozen=True, eq=False)
class Triangles:
    corners: Floats
    """(T, 3, 3), anticlockwise about the normal. Edge 3t + n runs from corner n of triangle t to the next."""

    @cached_property
    def _crossed(self) -> Floats:
        return np.cross(self.corners[:, 1] - self.corners[:, 0], self.corners[:, 2] - self.corners[:, 0])

    @cached_property
    def areas(self) -> Floats:
        return np.sqrt(np.vecdot(self._crossed, self._crossed)) / 2  # type: ignore[no-any-return]

    @cached_property
    def normals(self) -> Floats:
        return self._crossed / (2 * self.areas[:, None])

    @cached_property
    def lengths(self) -> Floats:
        """(T, 3): of the edges."""
        return np.linalg.norm(self.corners - np.roll(self.corners, -1, axis=1), axis=2)  # type: ignore[no-any-return]

    def spread(self, count: int) -> tuple[Floats, Ints]:
        """Random points, as many on each triangle as its area asks for; and the triangle of each."""
        total = np.cumsum(self.areas)
        face = np.searchsorted(total, (np.arange(count) + 0.5) * total[-1] / count)
        return self.points_on(face), face

    def points_on(self, face: Ints) -> Floats:
        """A random point of each of these triangles."""
        out, along = np.random.default_rng(0).random((2, len(face), 1))
        a, b, c = np.moveaxis(self.corners[face], 1, 0)
        return a + np.sqrt(out) * (b - a + along * (c - b))  # type: ignore[no-any-return]


def welded(triangles: Triangles) -> Ints:
    """(T, 3): a number for each corner, which corners in one place share, as do those across a crack."""
    corners = triangles.corners.reshape(-1, 3)
    vertex = row_numbers(np.round(corners / WELD))
    loose = np.flatnonzero(across(vertex.reshape(-1, 3)).ravel() < 0)
    # A crack is narrower than the triangles beside it, which must not collapse.
    reach = np.full(vertex.max() + 1, CRACK)
    np.minimum.at(reach, vertex, np.repeat(triangles.lengths.min(axis=1), 3) / 3)
    loose = loose[np.unique(vertex[loose], return_index=True)[1]]
    a, b = loose[quick_tree(corners[loose]).query_pairs(CRACK, output_type="ndarray").T]
    near = np.linalg.norm(corners[a] - corners[b], axis=1) < np.minimum(reach[vertex[a]], reach[vertex[b]])
    return groups(len(reach), vertex[a[near]], vertex[b[near]])[vertex].reshape(-1, 3)


def across(vertex: Ints) -> Ints:
    """(T, 3): the edge that joins the same two vertices, either way round, or −1 unless there is just one."""
    start, end = vertex.ravel(), np.roll(vertex, -1, axis=1).ravel()
    edge = np.minimum(start, end) * (vertex.max() + 1) + np.maximum(start, end)
    _, edge, counts = np.unique(edge, return_inverse=True, return_counts=True)
    own = np.arange(len(edge))
    other = np.bincount(edge, own).astype(np.int64)[edge] - own
    return np.where(counts[edge] == 2, other, -1).reshape(-1, 3)


def row_numbers(rows: Floats | Ints) -> Ints:
    """A number for each row, which equal rows share."""
    order, number = np.lexsort(rows.T), np.empty(len(rows), np.int64)
    number[order] = np.cumsum(np.r_[False, np.diff(rows[order], axis=0).any(axis=1)])
    return number
