"""Tangent planes, and which way is out."""

import numpy as np

from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import in_chunks, kernel
from rakelight.core.surface.links import Links, dot, gap_squared


def tangent_planes(points: Floats, neighbours: Ints) -> tuple[Floats, Floats]:
    """Per row of `neighbours`: an unoriented normal, and the three principal variances, ascending."""
    normals, variances = np.empty((len(neighbours), 3)), np.empty((len(neighbours), 3))
    in_chunks(_planes, len(neighbours), points, neighbours, normals, variances)
    return normals, variances


@kernel
def _planes(
    first: int, last: int, points: Floats, neighbours: Ints, normals: Floats, variances: Floats
) -> None:
    count = neighbours.shape[1]
    for i in range(first, last):
        x = y = z = xx = yy = zz = xy = xz = yz = 0.0
        for n in range(count):
            j, own = neighbours[i, n], neighbours[i, 0]
            a, b, c = (
                points[j, 0] - points[own, 0],
                points[j, 1] - points[own, 1],
                points[j, 2] - points[own, 2],
            )
            x, y, z = x + a / count, y + b / count, z + c / count
            xx, yy, zz = xx + a * a / count, yy + b * b / count, zz + c * c / count
            xy, xz, yz = xy + a * b / count, xz + a * c / count, yz + b * c / count
        xx, yy, zz, xy, xz, yz = xx - x * x, yy - y * y, zz - z * z, xy - x * y, xz - x * z, yz - y * z
        # The eigenvalues of a symmetric 3×3 matrix, by the trigonometric solution of its cubic.
        mean = (xx + yy + zz) / 3
        a, b, c = xx - mean, yy - mean, zz - mean
        size = np.sqrt((a * a + b * b + c * c + 2 * (xy * xy + xz * xz + yz * yz)) / 6) + 1e-100
        determinant = a * b * c + 2 * xy * xz * yz - a * yz * yz - b * xz * xz - c * xy * xy
        angle = np.arccos(min(max(determinant / (2 * size**3), -1.0), 1.0)) / 3
        most, least = mean + 2 * size * np.cos(angle), mean + 2 * size * np.cos(angle + 2 * np.pi / 3)
        variances[i, 0], variances[i, 1], variances[i, 2] = max(least, 0.0), 3 * mean - most - least, most
        # Every column of the adjugate of (covariance − least) lies along the normal: take the longest.
        a, b, c = xx - least, yy - least, zz - least
        x, y, z = b * c - yz * yz, a * c - xz * xz, a * b - xy * xy
        if x > max(y, z):
            y, z = xz * yz - c * xy, xy * yz - b * xz
        elif y > z:
            x, z = xz * yz - c * xy, xy * xz - a * yz
        else:
            x, y, z = xy * yz - b * xz, xy * xz - a * yz, z + 1e-100
        length = np.sqrt(x * x + y * y + z * z)
        normals[i, 0], normals[i, 1], normals[i, 2] = x / length, y / length, z / length


def oriented(sites: Floats, normals: Floats, bend: Floats, links: Links) -> tuple[Floats, Ints]:
    """Normals that agree across each connected piece and leave its convex side, and each site's piece.

    Signs pass along the surest links first. `bend` is 0 where a normal can be trusted and up to 1 where not.
    """
    pairs, agreement = _agreement(sites, normals, bend, links)
    root, sign = _join(len(sites), pairs, agreement, np.argsort(-np.abs(agreement)))
    piece = np.unique(root, return_inverse=True)[1]
    normals = normals * sign[:, None]
    return normals * np.where(spreading(sites, normals, piece) < 0, -1.0, 1.0)[piece, None], piece


def sums(vectors: Floats, piece: Ints) -> Floats:
    """Per piece."""
    return np.stack([np.bincount(piece, column) for column in vectors.T], axis=1)


def spreading(sites: Floats, normals: Floats, piece: Ints) -> Floats:
    """Σ n·(x − centre) / Σ ‖x − centre‖ per piece: 1 for a sphere with outward normals, 0 for a plane."""
    offsets = sites - (sums(sites, piece) / np.bincount(piece)[:, None])[piece]
    lengths = np.bincount(piece, np.sqrt(np.einsum("ij,ij->i", offsets, offsets)))
    return np.bincount(piece, np.einsum("ij,ij->i", offsets, normals)) / (lengths + 1e-30)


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
                pairs[count, 0], pairs[count, 1] = i, j
                agreement[count] = (dot(normals, i, normals, j) - 2 * steep) * trust
                count += 1
    return pairs, agreement


@kernel
def _join(count: int, pairs: Ints, agreement: Floats, order: Ints) -> tuple[Ints, Floats]:
    """Kruskal's spanning forest: each node's root, and its sign relative to that root."""
    parent, sign = np.arange(count), np.ones(count)
    for e in order:
        a, b = _root(parent, sign, pairs[e, 0]), _root(parent, sign, pairs[e, 1])
        if a != b:
            relative = sign[pairs[e, 0]] * sign[pairs[e, 1]] * (1.0 if agreement[e] >= 0 else -1.0)
            parent[max(a, b)], sign[max(a, b)] = min(a, b), relative
    for i in range(count):
        _root(parent, sign, i)
    return parent, sign


@kernel
def _root(parent: Ints, sign: Floats, node: int) -> int:
    """Hang `node` directly on its root, and return that."""
    while parent[parent[node]] != parent[node]:
        sign[node] *= sign[parent[node]]
        parent[node] = parent[parent[node]]
    return int(parent[node])
