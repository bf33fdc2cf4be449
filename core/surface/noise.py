"""How finely the scan resolves depth."""

import numpy as np

from rakelight.core.support.arrays import Floats, evenly
from rakelight.core.surface.interpolated import hidden_scatter
from rakelight.core.surface.strays import Clusters

PLANE_FIT = 1.3  # a plane fitted to nine sites leaves this much less than their scatter
FINEST = 0.003  # in point spacings: no scanner resolves less, and noise-free data are held to it
TERRACE = 0.2  # in depth steps: the scatter to assume of rounded depths, so that two steps are no defect
TERRACED = 0.01  # share of the sites. A few are exactly flat in any raster, where they lie in one row
PARALLEL = 0.999  # the cosine between the normals of terraces
VOTERS, AXES = 500, 13  # flat sites whose normals are tried, and how many: a voxel's faces, edges and corners


def depth_floor(clusters: Clusters, spacing: float) -> float:
    """The least scatter to believe: depths may be rounded, or interpolated between a few measurements."""
    return max(FINEST * spacing, TERRACE * _depth_step(clusters, spacing), hidden_scatter(clusters))


def _depth_step(clusters: Clusters, spacing: float) -> float:
    """Between the flat, evenly spaced terraces that rounding leaves, or 0. Voxels leave them on many axes."""
    points, start, sites, _, normals, thickness = clusters
    finest, widest = FINEST * spacing, 2 * spacing * np.sqrt(len(points) / len(sites))

    def step(levels: Floats) -> float:
        gaps = np.diff(np.sort(levels))
        gaps = gaps[(gaps > 3 * finest) & (gaps < widest)]
        middle = float(np.median(gaps)) if len(gaps) > 1 else 0.0
        return middle if middle and np.mean(np.abs(gaps / middle - 1) < 0.1) > 0.7 else 0.0

    flat = np.flatnonzero(thickness < finest / 3)
    if len(flat) < TERRACED * len(sites):
        return 0.0
    voters, terraced = evenly(normals[flat], VOTERS), list[tuple[float, Floats]]()
    while len(voters) and len(terraced) < AXES:
        alike = np.abs(voters @ voters.T) > PARALLEL
        camp = alike[alike.sum(axis=1).argmax()]
        axis = np.median(voters[camp] * np.sign(voters[camp] @ voters[camp][0])[:, None], axis=0)
        terraced.append((step(sites[flat[np.abs(normals[flat] @ axis) > PARALLEL]] @ axis), axis))
        voters = voters[~camp]
    of_terraces, axis = max(terraced, key=lambda each: each[0])
    of_points = step(points[np.repeat(np.abs(normals @ axis) > 0.8, np.diff(start))] @ axis)
    # The side of a voxel has a point halfway between two terraces.
    return float(np.clip(of_terraces, of_points, 2 * of_points))
