"""Slippage analysis: the rigid motions under which a surface slides along itself."""

import numpy as np

from rakelight.core.support.arrays import Floats


def velocities(points: Floats, normals: Floats) -> tuple[Floats, Floats]:
    """The rigid velocities v = c + ω × p that are nearest to tangent, as rows (ω, c), and each one's |v · n|.

    They minimise Σ w (v · n)² / Σ w ‖v‖², and have a mean squared speed of 1. The weights w are robust.
    Leading axes of the arguments are separate surfaces.
    """
    terms = np.concatenate([np.cross(points, normals), normals], axis=-1)
    spread = points.mT @ points / points.shape[-2]
    speeds = np.zeros((*spread.shape[:-2], 6, 6))
    speeds[..., :3, :3] = np.trace(spread, axis1=-2, axis2=-1)[..., None, None] * np.eye(3) - spread
    speeds[..., 3:, 3:] = np.eye(3)
    whitening = np.linalg.inv(np.linalg.cholesky(speeds + 1e-12 * np.eye(6)))
    terms, weights = terms @ whitening.mT, np.ones((*terms.shape[:-1], 1))
    for _ in range(4):
        vectors = np.linalg.eigh(terms.mT @ (weights * terms))[1]
        slips = np.abs(terms @ vectors)
        typical = np.quantile(slips[..., :1], 0.7, axis=-2, keepdims=True) + 1e-9
        weights = 1 / (1 + (slips[..., :1] / (3 * typical)) ** 2) ** 2
    return vectors.mT @ whitening, slips.mT
