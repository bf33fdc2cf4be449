"""The depth of a defect, which the deepest of many noisy points would overstate."""

import numpy as np
from scipy.spatial import cKDTree

from rakelight.core.support.arrays import Floats, Ints

PRECISION = 0.02  # of the depth: no more points are averaged than this needs
TRIED = 48  # places at which the floor is fitted
BESIDE = 9  # points that must bear out a depth
COUNTS = (12, 24, 48, 96, 192, 384)  # of points in a fit
FITS = 1.25  # in noise deviations: a fit that leaves more is rounding off the floor


def deepest(feet: Floats, normals: Floats, depths: Floats, noise: float) -> tuple[int, float]:
    """The deepest of the points whose `feet` lie on the reference, and the depth there.

    A depth needs the agreement of the points beside it. Quadrics are then fitted around the deepest points,
    ever wider while they still follow the floor.
    """
    tree, tried = cKDTree(feet, balanced_tree=False), np.argsort(-depths)[: 2 * TRIED]
    if len(depths) >= BESIDE:
        near = np.sort(depths[tree.query(feet[tried], BESIDE)[1]], axis=1)
        # A floor may go on falling as it does from the shallower of them to the third deepest.
        depths = depths.copy()
        depths[tried] = np.minimum(
            depths[tried], near[:, -3] + 2 * (near[:, -3] - near[:, BESIDE // 3]) + 2 * noise
        )
    tried = np.argsort(-depths)[:TRIED]
    levels, error = depths[tried], noise
    flat = feet @ np.linalg.svd(normals[tried].sum(axis=0)[None])[2][1:].T
    for count in COUNTS:
        if count > len(depths) or error <= PRECISION * levels.max():
            break
        fitted, spread, left = _floor_at(flat, depths, tree.query(feet[tried], count)[1])
        top = np.argsort(-fitted)[: 1 + len(tried) // 4]
        # The smallest fit has few points to spare, so its residual is itself uncertain.
        if np.median(left[top]) > FITS * noise * (2 if count == COUNTS[0] else 1):
            break
        levels, error = fitted, noise * float(np.median(spread[top]))
    # Any within two errors of the top could be the deepest: their mean cancels the top one's luck.
    return int(tried[np.argmax(levels)]), float(levels[levels >= levels.max() - 2 * error].mean())


def _floor_at(flat: Floats, depths: Floats, near: Ints) -> tuple[Floats, Floats, Floats]:
    """Of a quadric per row of `near`: depth at the first point, error per unit of noise, residual."""
    offsets = flat[near] - flat[near[:, :1]]
    u, v = np.moveaxis(offsets / (np.abs(offsets).max(axis=(1, 2), keepdims=True) + 1e-30), 2, 0)
    terms = np.stack([np.ones_like(u), u, v, u * u, u * v, v * v], axis=1)
    # The ridge keeps points on one scan line from making the equations singular.
    solver = np.linalg.solve(terms @ terms.transpose(0, 2, 1) + np.diag([0.0] + [1e-6] * 5), terms)
    coefficients = solver @ depths[near, None]
    left = (coefficients * terms).sum(axis=1) - depths[near]
    residual = np.sqrt((left**2).sum(axis=1) / (near.shape[1] - 6))
    return coefficients[:, 0, 0], np.linalg.norm(solver[:, 0], axis=1), residual
