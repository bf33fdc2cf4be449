"""Length and width of a defect, along its own curve."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import cKDTree

from rakelight.core.support.arrays import Floats

SLENDER = 4.0  # length over width from which a defect has a centre line, and a groove is a scratch
NODES = 600  # points that trace the centre line, at most


def extent(points: Floats, flat: Floats, area: float, spacing: float) -> tuple[float, float, Floats]:
    """Length, width and the direction across, of `points` that lie at `flat` in their tangent plane.

    A compact defect is measured along its principal axes. A slender one has the length of its centre line,
    and as its width its area over that.
    """
    centred = flat - flat.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1]
    # The outermost points lie inside the outline, by about a quarter of the spacing each.
    width, length = np.sort(np.ptp(centred @ axes, axis=0) + spacing / 2)
    if len(points) >= 8 and length**2 > 0.8 * SLENDER * area:
        traced = max(
            _centre_line(points[:: 1 + len(points) // NODES], 1.5 * area / length) + spacing / 2, length
        )
        if traced**2 > SLENDER * area:
            return traced, area / traced, axes[:, 0]
    return float(length), float(width), axes[:, 0]


def _centre_line(points: Floats, step: float) -> float:
    """The length of the line through the centroids of slices `step` thick, from end to end."""
    gaps, near = cKDTree(points).query(points, min(len(points), 24))
    graph = csr_array((gaps.ravel(), near.ravel(), np.arange(0, near.size + 1, near.shape[1])))
    along = dijkstra(
        graph, directed=False, indices=np.argmax(np.linalg.norm(points - points.mean(0), axis=1))
    )
    along = dijkstra(graph, directed=False, indices=np.argmax(np.where(np.isfinite(along), along, 0)))
    points, along = points[np.isfinite(along)], along[np.isfinite(along)]
    slices = np.unique(
        (along / along.max() * np.ceil(along.max() / step) * 0.999).astype(int), return_inverse=True
    )[1]
    centres = (
        np.column_stack([np.bincount(slices, column) for column in points.T]) / np.bincount(slices)[:, None]
    )
    if len(centres) < 3:
        return 0.0
    steps = np.diff(centres, axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    first = np.max((centres[0] - points[slices == 0]) @ steps[0]) / lengths[0]
    last = np.max((points[slices == len(steps)] - centres[-1]) @ steps[-1]) / lengths[-1]
    return float(first + lengths.sum() + last)
