"""Tensor voting as a descriptor."""

import numpy as np

from rakelight.core.frameworks.local.neighbourhoods import Form, Pairs, laid_flat
from rakelight.core.support.arrays import Floats
from rakelight.core.support.kernels import in_chunks, kernel, wide
from rakelight.core.surface.links import dot


def saliencies(
    points: Floats, normals: Floats, pairs: Pairs, weights: Floats, form: Form | None = None
) -> Floats:
    """(nodes, 3) sines: how far the votes spread in two directions, and how far they miss the node's normal.

    K = Σⱼ wⱼ vⱼ vⱼᵀ, where the vote vⱼ is the normal that the circle through both nodes, normal to nⱼ, has
    at the receiver. All three sines are 0 on a plane or a sphere.
    """
    tensors = np.zeros((len(points), 3, 3))
    form = form or Form.none(len(points))
    in_chunks(_vote, len(points), points, normals, form, pairs, pairs.shares(weights), tensors)
    values, axes = np.linalg.eigh(tensors)
    miss = np.linalg.norm(np.cross(axes[:, :, 2], normals), axis=1)
    return np.column_stack([np.sqrt(np.abs(values[:, :2])), miss])


@kernel
def _vote(
    first: int,
    last: int,
    points: Floats,
    normals: Floats,
    form: Form,
    pairs: Pairs,
    shares: Floats,
    tensors: Floats,
) -> None:
    vote, far = np.empty(3), np.empty((2, 3))
    for i in range(first, last):
        for e in range(pairs.start[i], pairs.start[i + 1]):
            laid_flat(points, normals, form, i, wide(pairs.to[e]), far)
            curvature = 2 * dot(far, 1, far, 0) / (dot(far, 0, far, 0) + 1e-30)
            for a in range(3):
                vote[a] = far[1, a] - curvature * far[0, a]
            for a in range(9):
                tensors[i, a // 3, a % 3] += shares[e] * vote[a // 3] * vote[a % 3]
