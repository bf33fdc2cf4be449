"""The matrix H of equation 13, whose product with a smooth surface is nearly zero."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack
from scipy.spatial import cKDTree

from rakelight.core.progress import Progress, silent
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import THREADS, in_chunks, kernel
from rakelight.core.surface.links import dot
from rakelight.core.surface.normals import frames_of, tangent_planes

BLOCK = 2_000_000  # candidates held at a time, so that memory goes to H alone


class Pairing(NamedTuple):
    """How a point picks its neighbours."""

    candidates: int
    most: int
    too_few: int
    angle: float
    """The width of the sector, opposite a neighbour, in which its partner lies."""
    gap: float
    """The width of the ring, through a neighbour, in which its partner lies."""
    sigma: float


def roughness_matrix(points: Floats, pairing: Pairing, progress: Progress = silent) -> csr_array:
    """Row i of H X is xᵢ minus its paired neighbours' mean, weighted by exp(−d²/σ²). With too few, 0."""
    tree, candidates = cKDTree(points), min(pairing.candidates + 1, len(points))
    step, blocks = BLOCK // candidates, []
    for first in range(0, len(points), step):
        progress("Pairing neighbours", first / len(points))
        near = tree.query(points[first : first + step], candidates, workers=THREADS)[1]
        normals, weights = tangent_planes(points, near)[0], np.zeros(near.shape, np.float32)
        across, along, _ = frames_of(normals).swapaxes(0, 1).copy()
        in_chunks(_pair, len(near), points, near, across, along, pairing, weights)
        taken = weights > 0
        start = np.r_[0, np.cumsum(taken.sum(axis=1))].astype(np.int32)
        blocks.append(
            csr_array((weights[taken], near[taken].astype(np.int32), start), (len(near), len(points)))
        )
    means = vstack(blocks, format="csr")
    return diags_array((np.diff(means.indptr) > 0).astype(np.float32), format="csr") - means


@kernel
def _pair(
    first: int, last: int, points: Floats, near: Ints, u: Floats, v: Floats, pairing: Pairing, weights: Floats
) -> None:
    """Nearest first, each neighbour enters with the partner opposite it in the tangent plane, if any."""
    count = near.shape[1]
    x, y, reach = np.empty(count), np.empty(count), np.empty(count)
    opposite = np.cos(pairing.angle / 2)
    for i in range(first, last):
        for n in range(count):
            x[n] = dot(u, i, points, near[i, n]) - dot(u, i, points, near[i, 0])
            y[n] = dot(v, i, points, near[i, n]) - dot(v, i, points, near[i, 0])
            reach[n] = np.sqrt(x[n] ** 2 + y[n] ** 2)
        order, inner, taken, total = np.argsort(reach), 0, 0, 0.0
        for n in order:
            while reach[order[inner]] < reach[n] - pairing.gap / 2:
                inner += 1
            partner, least = 0, np.inf
            for m in order[inner:]:
                if reach[m] > reach[n] + pairing.gap / 2:
                    break
                miss = (x[n] + x[m]) ** 2 + (y[n] + y[m]) ** 2
                if x[n] * x[m] + y[n] * y[m] < -opposite * reach[n] * reach[m] and miss < least:
                    partner, least = m, miss
            if partner:
                for m in (n, partner):
                    weight = np.exp(-((reach[m] / pairing.sigma) ** 2))
                    weights[i, m] += weight
                    total, taken = total + weight, taken + 1
                if taken >= pairing.most:
                    break
        for n in range(count):
            weights[i, n] *= 1 / total if taken > pairing.too_few and total > 0 else 0.0
