"""Tensor voting as a descriptor."""

import numpy as np

from rakelight.core.frameworks.local.neighbourhoods import Pairs
from rakelight.core.support.arrays import Floats
from rakelight.core.support.kernels import in_chunks, kernel
from rakelight.core.surface.links import dot, gap_squared


def saliencies(points: Floats, normals: Floats, pairs: Pairs, weights: Floats) -> Floats:
    """(nodes, 3) sines: how far the votes spread in two directions, and how far they miss the node's normal.

    K = Σⱼ wⱼ vⱼ vⱼᵀ, where the vote vⱼ is the normal that the circle through both nodes, normal to nⱼ, has
    at the receiver. All three sines are 0 on a plane or a sphere.
    """
    tensors = np.zeros((len(points), 3, 3))
    in_chunks(_vote, len(points), points, normals, pairs, pairs.shares(weights), tensors)
    values, axes = np.linalg.eigh(tensors)
    miss = np.linalg.norm(np.cross(axes[:, :, 2], normals), axis=1)
    return np.column_stack([np.sqrt(np.abs(values[:, :2])), miss])


@kernel
def _vote(
    first: int, last: int, points: Floats, normals: Floats, pairs: Pairs, shares: Floats, tensors: Floats
) -> None:
    vote = np.empty(3)
    for i in range(first, last):
        for e in range(pairs.start[i], pairs.start[i + 1]):
            j = pairs.to[e]
            rise = dot(normals, j, points, i) - dot(normals, j, points, j)
            curvature = 2 * rise / (gap_squared(points, i, points, j) + 1e-30)
            for a in range(3):
                vote[a] = normals[j, a] - curvature * (points[i, a] - points[j, a])
            for a in range(9):
                tensors[i, a // 3, a % 3] += shares[e] * vote[a // 3] * vote[a % 3]
