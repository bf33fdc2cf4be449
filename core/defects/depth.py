"""The depth of a defect, which the deepest of many noisy points would overstate."""

import numpy as np

from rakelight.core.arrays import Floats, Ints

PRECISION = 0.02  # of the depth: no more points are averaged than this needs
TRIED = 48  # places at which the floor is fitted
FEWEST = 12  # points in a fit: two to a term
FITS = 1.25  # in noise deviations: a fit that leaves more is rounding off the floor


def deepest(flat: Floats, depths: Floats, noise: float) -> tuple[int, float]:
    """The deepest of the points at `flat`, and the depth there.

    Quadrics are fitted around the deepest points, ever wider while they still follow the floor.
    """
    tried = np.argsort(-depths)[:TRIED]
    levels, error, count = depths[tried], noise, FEWEST
    while error > PRECISION * levels.max() and count <= len(depths):
        fitted, spread, left = _floor_at(flat, depths, tried, count)
        top = np.argsort(-fitted)[: 1 + len(tried) // 4]
        if np.median(left[top]) > FITS * noise and (
            count > FEWEST or np.median(left[top]) > 2 * FITS * noise
        ):
            break
        levels, error, count = fitted, noise * float(np.median(spread[top])), 2 * count
    # Any within two errors of the top could be the deepest: their mean cancels the top one's luck.
    return int(tried[np.argmax(levels)]), float(levels[levels >= levels.max() - 2 * error].mean())


def _floor_at(flat: Floats, depths: Floats, at: Ints, count: int) -> tuple[Floats, Floats, Floats]:
    """Per place, of a quadric through the nearest points: depth, error per unit of noise, and residual."""
    offsets = flat[None] - flat[at, None]
    near = np.argpartition((offsets**2).sum(axis=2), count - 1, axis=1)[:, :count]
    offsets = np.take_along_axis(offsets, near[:, :, None], axis=1)
    u, v = np.moveaxis(offsets / (np.abs(offsets).max() + 1e-30), 2, 0)
    terms = np.stack([np.ones_like(u), u, v, u * u, u * v, v * v], axis=2)
    solver = np.linalg.pinv(terms, rcond=1e-4)
    coefficients = solver @ depths[near, None]
    left = np.sqrt(((terms @ coefficients - depths[near, None]) ** 2).sum(axis=(1, 2)) / (count - 6))
    return coefficients[:, 0, 0], np.linalg.norm(solver[:, 0], axis=1), left
