"""How finely the scan resolves depth."""

import numpy as np

from rakelight.core.surface.strays import Clusters

PLANE_FIT = 1.3  # a plane fitted to nine sites leaves this much less than their scatter
FINEST = 0.003  # in point spacings: no scanner resolves less, and noise-free data are held to it
TERRACE = 0.2  # in depth steps: the scatter to assume of rounded depths, so that two steps are no defect


def depth_floor(clusters: Clusters, spacing: float) -> float:
    """The least scatter to believe. A scanner that rounds its depths leaves flat, evenly spaced terraces."""
    finest = FINEST * spacing
    flat = clusters.normals[clusters.thickness < finest / 3]
    if not len(flat):
        return finest
    axis = np.linalg.eigh(flat.T @ flat)[1][:, -1]
    axis = np.median(flat * np.sign(flat @ axis)[:, None], axis=0)
    facing = np.repeat(np.abs(clusters.normals @ axis) > 0.8, np.diff(clusters.start))
    gaps = np.diff(np.sort(clusters.points[facing] @ axis))
    site_spacing = spacing * np.sqrt(len(clusters.points) / len(clusters.sites))
    gaps = gaps[(gaps > 3 * finest) & (gaps < 2 * site_spacing)]
    if len(gaps) < 2:
        return finest
    step = float(np.median(gaps))
    return max(finest, TERRACE * step) if np.mean(np.abs(gaps / step - 1) < 0.1) > 0.7 else finest
