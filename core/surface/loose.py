"""Small groups of points that lie apart from the surface, such as what is left of a table."""

import numpy as np

from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.surface.intake import FEWEST_POINTS
from rakelight.core.surface.links import components, mutual, quick_tree
from rakelight.core.surface.strays import ALONE, Clusters

FEW = 0.05  # of the scan: if small groups hold more, they are the surface, as the tips of pins are


def loose_of(clusters: Clusters, distances: Floats) -> Bools:
    """Per point: whether it is in a group that no link reaches, and that is too small to be inspected.

    The floor of a pit and the tip of a pin are such groups too, if their walls gave no returns. They are
    kept, since they fill an opening in the surface. `distances` lead from each site to its neighbours.
    """
    counts = np.diff(clusters.start)
    group = components(mutual(clusters.neighbours, distances), np.ones(len(counts), np.int32))
    small = np.bincount(group, counts)[group] < FEWEST_POINTS / 2
    if not 0 < counts[small].sum() < FEW * counts.sum():
        return np.zeros(len(clusters.points), bool)
    filling = _fill_openings(clusters, distances[:, 1], small)
    kept = np.bincount(group[small], filling) > np.bincount(group[small]) / 2
    small[small] = ~kept[group[small]]
    return np.repeat(small, counts)


def _fill_openings(clusters: Clusters, gaps: Floats, small: Bools) -> Bools:
    """Per `small` site: whether it is as dense as the surface, and steeply over an opening or an edge."""
    points, start, sites, neighbours, normals, _ = clusters
    hosts = np.flatnonzero(~small)
    tree = quick_tree(sites[hosts])
    distance, nearest = tree.query(sites[small])
    nearest = hosts[nearest]
    rise = np.vecdot(sites[small] - sites[nearest], normals[nearest])
    feet = sites[small] - rise[:, None] * normals[nearest]
    around = np.zeros(len(sites), bool)
    around[neighbours[hosts[tree.query(feet)[1]]]] = True
    below = quick_tree(points[np.repeat(around & ~small, np.diff(start))])
    clearance, beside = below.query(feet)
    # Most places of a whole surface are nearer to a point than half the way to its fourth neighbour.
    uncovered = clearance > below.query(below.data[beside], [5])[0][:, 0] / 2
    pitch, aside = np.median(gaps[neighbours[nearest]], axis=1), np.sqrt(np.abs(distance**2 - rise**2))
    enclosed = tree.query(feet + 2 * (feet - sites[nearest]))[0] < 2 * aside
    dense, steep = gaps[small] < ALONE * pitch, np.abs(rise) > distance / 2
    return np.asarray(dense & steep & uncovered & (enclosed | (aside < 2 * ALONE * pitch)))
