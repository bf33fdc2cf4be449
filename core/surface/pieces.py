"""The connected pieces of the surface, and normals that agree across each."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.kernels import inner, kernel
from rakelight.core.surface.borders import borders_of
from rakelight.core.surface.links import (
    Links,
    as_links,
    as_matrix,
    dot,
    gap_squared,
    quick_tree,
    towards_neighbours,
)

SMALL = 0.15  # of a piece: a smaller one beside it is a part of it that the scanner could not join up
STEP = 0.25  # a link between parallel faces that leaves both by over 30° climbs a step or crosses a wall
HEIGHTS = (3, 8, 24)  # in pitches: where a border looks for the foot of a step
PARALLEL = 0.9  # the cosine between the two faces of a step
FLAT = 0.25  # of `bend`: with more, a site is on an edge
UNSURE = 1e-3  # the trust in such a link


def stepped(links: Links, sites: Floats, normals: Floats, pitch: Floats) -> Links:
    """With borders linked where one face begins right below the end of another: the wall gave no returns."""
    at = np.flatnonzero(borders_of(sites, normals, links, oriented=False))
    if not len(at):
        return links
    inwards = towards_neighbours(links, sites, at)
    tree, ends, normals, pitch, pairs = quick_tree(sites[at]), sites[at], normals[at], pitch[at], []
    for height in np.outer((1, -1), HEIGHTS).ravel():
        probes = ends + (height * pitch)[:, None] * normals
        found = tree.query(probes, distance_upper_bound=abs(height) * np.median(pitch))[1]
        own = np.flatnonzero(found < len(at))
        other = found[own]
        rise = np.vecdot(ends[other] - ends[own], normals[own])
        aside = np.linalg.norm(ends[other] - ends[own] - rise[:, None] * normals[own], axis=1)
        parallel = np.abs(np.vecdot(normals[own], normals[other])) > PARALLEL
        beyond = np.vecdot(inwards[own], inwards[other]) < 0
        step = parallel & beyond & (np.abs(rise) > pitch[own]) & (aside < 2 * pitch[own] + np.abs(rise) / 5)
        pairs.append(at[np.c_[own, other][step]])
    return _with(links, *np.concatenate(pairs).T)


def bridged(links: Links, sites: Floats) -> Links:
    """With the rim of every small piece linked to the nearest large one, as a pit's floor is by its walls."""
    piece = connected_components(as_matrix(links), directed=False)[1]
    sizes = np.bincount(piece)
    large = sizes[piece] >= SMALL * sizes.max()
    if large.all():
        return links
    hosts, guests = np.flatnonzero(large), np.flatnonzero(~large)
    gaps, nearest = quick_tree(sites[hosts]).query(sites[guests])
    # Each site of the host's rim takes the guest that is nearest to it.
    order = np.argsort(gaps, kind="stable")
    rim = order[np.unique(nearest[order] * len(sizes) + piece[guests[order]], return_index=True)[1]]
    return _with(links, guests[rim], hosts[nearest[rim]])


def _with(links: Links, first: Ints, second: Ints) -> Links:
    matrix = as_matrix(links)
    added = coo_array((np.ones(len(first), bool), (first, second)), matrix.shape)
    return as_links((matrix + added + added.T).tocsr())


def oriented(sites: Floats, normals: Floats, bend: Floats, area: Floats, links: Links) -> tuple[Floats, Ints]:
    """Normals that agree across each connected piece and leave its convex side, and each site's piece.

    Signs pass along the surest links first. `bend` is 0 where a normal can be trusted and up to 1 where not.
    """
    pairs, agreement = _agreement(sites, normals, bend, links)
    root, sign = _join(normals, pairs, agreement, np.argsort(-np.abs(agreement)))
    piece = np.unique(root, return_inverse=True)[1]
    normals = normals * sign[:, None]
    normals[_overturned(sites, normals, bend, area, links)] *= -1
    return normals * np.where(spreading(sites, normals, piece) < 0, -1.0, 1.0)[piece, None], piece


def _overturned(sites: Floats, normals: Floats, bend: Floats, area: Floats, links: Links) -> Bools:
    """Per site: whether it is on a small face beside a large one that it opposes, and that does not cover it.

    That is the floor of a sheer pit, which the blurred normals of its rim have taken for a wall's far face.
    """
    face = _faces(sites, normals, bend, links)
    sizes = np.bincount(face)
    large = sizes[face] >= SMALL * sizes.max()
    hosts, guests = np.flatnonzero(large), np.flatnonzero(~large & (sizes[face] > 2))
    if not len(guests):
        return np.zeros(len(sites), bool)
    gaps, nearest = quick_tree(sites[hosts]).query(sites[guests])
    rise = np.vecdot(sites[guests] - sites[hosts[nearest]], normals[guests])
    opposed = np.vecdot(normals[guests], normals[hosts[nearest]]) < -PARALLEL
    opposed &= gaps**2 - rise**2 > area[hosts[nearest]] / 2
    overturned: Bools = (np.bincount(face[guests], opposed, len(sizes)) > sizes / 4)[face]
    return overturned


def sums(vectors: Floats, piece: Ints) -> Floats:
    """Per piece."""
    return np.stack([np.bincount(piece, column) for column in vectors.T], axis=1)


def spreading(sites: Floats, normals: Floats, piece: Ints) -> Floats:
    """Σ n·(x − centre) / Σ ‖x − centre‖ per piece: 1 for a sphere with outward normals, 0 for a plane."""
    offsets = sites - (sums(sites, piece) / np.bincount(piece)[:, None])[piece]
    lengths = np.bincount(piece, np.sqrt(np.einsum("ij,ij->i", offsets, offsets)))
    return np.bincount(piece, np.einsum("ij,ij->i", offsets, normals)) / (lengths + 1e-30)


@kernel
def _faces(sites: Floats, normals: Floats, bend: Floats, links: Links) -> Ints:
    """Per site: the first of those that it is joined to without an edge or a step."""
    face, queue = np.full(len(sites), -1, np.int32), np.empty(len(sites), np.int32)
    for first in range(len(sites)):
        if face[first] < 0:
            face[first], queue[0], head, tail = first, first, 0, 1
            while head < tail:
                i, head = queue[head], head + 1
                for j in links.to[links.start[i] : links.start[i + 1]]:
                    if (
                        face[j] < 0
                        and max(bend[i], bend[j]) < FLAT
                        and dot(normals, i, normals, j) > PARALLEL
                    ):
                        rise = dot(normals, i, sites, j) - dot(normals, i, sites, i)
                        if rise**2 < STEP * gap_squared(sites, i, sites, j):
                            face[j], queue[tail], tail = first, j, tail + 1
    return face


@kernel
def _agreement(sites: Floats, normals: Floats, bend: Floats, links: Links) -> tuple[Ints, Floats]:
    """Per link, one normal dotted with the other's mirror image in the plane halfway between them.

    The mirror makes the two faces of a sharp edge or a thin wall agree when both point outwards.
    """
    pairs, agreement, count = (
        np.empty((len(links.to) // 2, 2), np.int32),
        np.empty(len(links.to) // 2, np.float32),
        0,
    )
    for i in range(len(sites)):
        for e in range(links.start[i], links.start[i + 1]):
            j = links.to[e]
            if j > i:
                rise_i = dot(normals, i, sites, j) - dot(normals, i, sites, i)
                rise_j = dot(normals, j, sites, j) - dot(normals, j, sites, i)
                steep = rise_i * rise_j / (gap_squared(sites, i, sites, j) + 1e-30)
                trust = (1 - max(bend[i], bend[j])) * (1 - abs(steep) / 2)
                if steep * dot(normals, i, normals, j) > STEP:
                    trust *= UNSURE
                pairs[count, 0], pairs[count, 1] = i, j
                agreement[count] = (dot(normals, i, normals, j) - 2 * steep) * trust
                count += 1
    return pairs, agreement


@kernel
def _join(normals: Floats, pairs: Ints, agreement: Floats, order: Ints) -> tuple[Ints, Floats]:
    """Kruskal's spanning forest: each node's root, and its sign relative to that root.

    A small piece that only a step leads to is the floor of a pit, and faces the way of its surroundings.
    """
    count = len(normals)
    parent, sign, size = np.arange(count), np.ones(count), np.ones(count)
    for e in order:
        a, b = _root(parent, sign, pairs[e, 0]), _root(parent, sign, pairs[e, 1])
        if a != b:
            floor = abs(agreement[e]) <= UNSURE and min(size[a], size[b]) < SMALL * max(size[a], size[b])
            alike = dot(normals, pairs[e, 0], normals, pairs[e, 1]) if floor else agreement[e]
            relative = sign[pairs[e, 0]] * sign[pairs[e, 1]] * (1.0 if alike >= 0 else -1.0)
            parent[max(a, b)], sign[max(a, b)], size[min(a, b)] = min(a, b), relative, size[a] + size[b]
    for i in range(count):
        _root(parent, sign, i)
    return parent, sign


@inner
def _root(parent: Ints, sign: Floats, node: int) -> int:
    """Hang `node` directly on its root, and return that."""
    while parent[parent[node]] != parent[node]:
        sign[node] *= sign[parent[node]]
        parent[node] = parent[parent[node]]
    return int(parent[node])
