"""How near dents are to each other, from edge to edge."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from rakelight.core.defects.defect import Defect
from rakelight.core.support.arrays import Floats


def nearest_dents(defects: Sequence[Defect], points: Floats) -> dict[int, tuple[int, float]]:
    """By a dent's number: that of the nearest other, and the distance between their nearest points."""
    dents = [defect for defect in defects if defect.kind == "dent"]
    if len(dents) < 2:
        return {}
    trees = [KDTree(points[dent.indices]) for dent in dents]
    centres = np.array([tree.data.mean(axis=0) for tree in trees])
    radii = np.array([np.linalg.norm(tree.data - tree.data.mean(axis=0), axis=1).max() for tree in trees])
    nearest = {}
    for own, dent in enumerate(dents):
        least = np.linalg.norm(centres - centres[own], axis=1) - radii - radii[own]
        least[own], best = np.inf, (0, np.inf)
        for other in np.argsort(least):
            if least[other] >= best[1]:
                break
            distance = float(trees[other].query(trees[own].data, distance_upper_bound=best[1])[0].min())
            if distance < best[1]:
                best = dents[other].number, distance
        nearest[dent.number] = best
    return nearest
