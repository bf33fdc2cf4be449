"""Normals to shade a scan with before it is inspected."""

import numpy as np
from scipy.spatial import cKDTree

from rakelight.core.support.arrays import Floats

NEIGHBOURS = 12


def preview_normals(points: Floats) -> Floats:
    """Unoriented float32 normals. Plain NumPy, so that a first picture never waits for the compiler."""
    points = np.asarray(points, np.float64) - points[0]
    near = points[cKDTree(points).query(points, range(1, min(NEIGHBOURS, len(points)) + 1), workers=-1)[1]]
    near -= near.mean(axis=1, keepdims=True)
    return np.linalg.eigh(near.transpose(0, 2, 1) @ near)[1][:, :, 0].astype(np.float32)
