"""Which sites are neighbours on the surface. Walking links never jumps to the far face of a wall."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from rakelight.core.support.arrays import Array, Bools, Floats, Ints
from rakelight.core.support.kernels import at, in_chunks, inner, kernel

NEIGHBOURS = 8  # linked to each site
POOLED = 8  # rounds of averaging, over some sixty sites, after which what is left is not noise
LONGEST = 4.0  # in neighbourhood radii of either end: longer links lead to stray points


class Links(NamedTuple):
    """A symmetric graph: the neighbours of node i are `to[start[i]:start[i + 1]]`."""

    start: Ints
    to: Ints


def quick_tree(points: Floats) -> cKDTree:
    """Built for a few queries, not for many."""
    return cKDTree(points, balanced_tree=False, compact_nodes=False)


def as_matrix(links: Links) -> csr_array:
    """The adjacency matrix."""
    count = len(links.start) - 1
    return csr_array((np.ones(len(links.to), bool), links.to, links.start), (count, count))


def as_links(matrix: csr_array) -> Links:
    """The graph of a symmetric matrix's entries off the diagonal."""
    return Links(*_without_loops(matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32)))


def mutual(neighbours: Ints, distances: Floats) -> Links:
    """Each site joined to its nearest, and they to it."""
    kept = distances <= LONGEST * distances[:, -1][neighbours]
    one_way = as_matrix(Links(np.r_[0, np.cumsum(kept.sum(axis=1))], neighbours[kept]))
    return as_links(one_way + one_way.T)


def groups(count: int, first: Ints, second: Ints) -> Ints:
    """A number for each of `count` things, which those that are paired share."""
    pairs = coo_array((np.ones(len(first), bool), (first, second)), (count, count))
    numbers: Ints = connected_components(pairs, directed=False)[1].astype(np.int64)
    return numbers


def widened(links: Links, chosen: Bools, steps: int = 1) -> Bools:
    """The chosen nodes, and those within so many links of them."""
    return spread(links, chosen.astype(np.int32), steps) > 0


def towards_neighbours(links: Links, points: Floats, at: Ints) -> Floats:
    """From each of the nodes `at` to the centre of its neighbours: at a border, that is inwards."""
    rows = as_matrix(links)[at]
    steps: Floats = rows @ points / np.maximum(rows.sum(axis=1), 1)[:, None] - points[at]
    return steps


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


def averaged(links: Links, values: Array, weights: Floats, rounds: int = 1) -> Floats:
    """The weighted mean of `values` over each node and its neighbours, or 0 where all weights are.

    `values` may have several columns.
    """
    columns = np.array(values.T, float, order="C", ndmin=2)
    if len(columns) > 1:
        in_chunks(_average, len(columns), links, columns, weights, rounds)
        return columns.T
    _average(0, 1, links, columns, weights, rounds)
    return columns.reshape(values.shape)


@kernel
def _average(first: int, last: int, links: Links, columns: Floats, weights: Floats, rounds: int) -> None:
    weighted, totals = np.empty(len(weights)), np.empty(len(weights))
    for values in columns[first:last]:
        for turn in range(rounds):
            for i in range(len(values)):
                weighted[i] = weights[i] * values[i]
            for i in range(len(values)):
                total = weighted[i]
                for e in range(links.start[i], links.start[i + 1]):
                    total += weighted[at(links.to[at(e)])]
                if not turn:
                    totals[i] = weights[i]
                    for e in range(links.start[i], links.start[i + 1]):
                        totals[i] += weights[at(links.to[at(e)])]
                values[i] = total / totals[i] if totals[i] > 0 else 0.0


@kernel
def spread(links: Links, numbers: Ints, steps: int) -> Ints:
    """`numbers`, with each 0 that is within so many links of another number replaced by the nearest."""
    numbers, queue, head, tail = numbers.copy(), np.empty(len(numbers), np.int32), 0, 0
    for i in range(len(numbers)):
        if numbers[i]:
            queue[tail], tail = i, tail + 1
    for _ in range(steps):
        for i in queue[head:tail]:
            head += 1
            for j in links.to[links.start[i] : links.start[i + 1]]:
                if not numbers[j]:
                    numbers[j], queue[tail], tail = numbers[i], j, tail + 1
    return numbers


@kernel
def around(links: Links, nodes: Ints, count: int, seen: Bools) -> Ints:
    """`nodes` and the nearest others along the links, up to `count` in all. `seen` stays all False."""
    walk, head, tail = np.empty(count, np.int32), 0, len(nodes)
    for n, i in enumerate(nodes):
        walk[n], seen[i] = i, True
    while head < tail < count:
        for j in links.to[links.start[walk[head]] : links.start[walk[head] + 1]]:
            if not seen[j] and tail < count:
                walk[tail], seen[j], tail = j, True, tail + 1
        head += 1
    for i in walk[:tail]:
        seen[i] = False
    return walk[:tail]


@kernel
def components(links: Links, kinds: Ints) -> Ints:
    """A number from 1 for each connected set of nodes of one kind. Nodes of kind 0 get 0."""
    numbers, queue, count = np.zeros(len(kinds), np.int32), np.empty(len(kinds), np.int32), 0
    for first in range(len(kinds)):
        if kinds[first] and not numbers[first]:
            count += 1
            numbers[first], queue[0], head, tail = count, first, 0, 1
            while head < tail:
                for j in links.to[links.start[queue[head]] : links.start[queue[head] + 1]]:
                    if kinds[j] == kinds[first] and not numbers[j]:
                        numbers[j], queue[tail], tail = count, j, tail + 1
                head += 1
    return numbers


@inner
def dot(a: Floats, i: int, b: Floats, j: int) -> float:
    """a[i] · b[j]."""
    return float(a[i, 0] * b[j, 0] + a[i, 1] * b[j, 1] + a[i, 2] * b[j, 2])


@inner
def gap_squared(a: Floats, i: int, b: Floats, j: int) -> float:
    """‖a[i] − b[j]‖²."""
    return float((a[i, 0] - b[j, 0]) ** 2 + (a[i, 1] - b[j, 1]) ** 2 + (a[i, 2] - b[j, 2]) ** 2)


@kernel
def within(links: Links, nodes: Ints, start: Ints) -> Links:
    """The links among the `nodes` of each run from `start[n]` to `start[n + 1]`, by their places there."""
    place, room = np.full(len(links.start), -1, np.int32), 0
    for i in nodes:
        room += links.start[i + 1] - links.start[i]
    first, to, count = np.zeros(len(nodes) + 1, np.int32), np.empty(room, np.int32), 0
    for run in range(len(start) - 1):
        for n in range(start[run], start[run + 1]):
            place[nodes[n]] = n
        for n in range(start[run], start[run + 1]):
            for j in links.to[links.start[nodes[n]] : links.start[nodes[n] + 1]]:
                if place[j] >= start[run]:
                    to[count], count = place[j], count + 1
            first[n + 1] = count
    return Links(first, to[:count])
