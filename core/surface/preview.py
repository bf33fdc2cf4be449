"""Normals to shade a scan with before it is inspected."""

import numpy as np
from scipy.spatial import cKDTree

from rakelight.core.support.arrays import Floats

NEIGHBOURS = 12


def preview_normals(points: Floats, at: Floats) -> Floats:
    """Unoriented float32 normals `at` some of `points`. Plain NumPy, which needs no compiler."""
    tree = cKDTree(points, balanced_tree=False)
    near = points[tree.query(at, range(1, min(NEIGHBOURS, len(points)) + 1), workers=-1)[1]]
    near -= near.mean(axis=1, keepdims=True)
    return np.linalg.eigh(near.transpose(0, 2, 1) @ near)[1][:, :, 0].astype(np.float32)
