"""Which sites are neighbours on the surface. Walking links never jumps to the far face of a wall."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import kernel


class Links(NamedTuple):
    """A symmetric graph: the neighbours of node i are `to[start[i]:start[i + 1]]`."""

    start: Ints
    to: Ints


def as_matrix(links: Links) -> csr_array:
    """The adjacency matrix."""
    count = len(links.start) - 1
    return csr_array((np.ones(len(links.to), bool), links.to, links.start), (count, count))


def as_links(matrix: csr_array) -> Links:
    """The graph of a symmetric matrix's entries off the diagonal."""
    return Links(*_without_loops(matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32)))


def contracted(links: Links, cell: Ints, count: int) -> Links:
    """Links between `count` cells that hold linked nodes."""
    member = csr_array((np.ones(len(cell), bool), cell, np.arange(len(cell) + 1)), (len(cell), count))
    return as_links(member.T.tocsr() @ (as_matrix(links) @ member))


@kernel
def _without_loops(start: Ints, to: Ints) -> tuple[Ints, Ints]:
    new_start, count = np.zeros_like(start), 0
    for i in range(len(start) - 1):
        for e in range(start[i], start[i + 1]):
            if to[e] != i:
                to[count] = to[e]
                count += 1
        new_start[i + 1] = count
    return new_start, to[:count]


@kernel
def averaged(links: Links, values: Floats, weights: Floats) -> Floats:
    """The weighted mean of `values` over each node and its neighbours, or 0 where all weights are."""
    means = np.zeros(len(values))
    for i in range(len(values)):
        total, weight = weights[i] * values[i], weights[i]
        for e in range(links.start[i], links.start[i + 1]):
            total += weights[links.to[e]] * values[links.to[e]]
            weight += weights[links.to[e]]
        if weight > 0:
            means[i] = total / weight
    return means


@kernel
def dot(a: Floats, i: int, b: Floats, j: int) -> float:
    """a[i] · b[j]."""
    return float(a[i, 0] * b[j, 0] + a[i, 1] * b[j, 1] + a[i, 2] * b[j, 2])


@kernel
def gap_squared(a: Floats, i: int, b: Floats, j: int) -> float:
    """‖a[i] − b[j]‖²."""
    return float((a[i, 0] - b[j, 0]) ** 2 + (a[i, 1] - b[j, 1]) ** 2 + (a[i, 2] - b[j, 2]) ** 2)
