"""Outlier models, fitted to the descriptors that they score. scikit-learn is slow to import, so it waits."""

from collections.abc import Callable

import numpy as np

from rakelight.core.settings import OutlierModel
from rakelight.core.support.arrays import Floats

Model = Callable[[Floats, Floats], Floats]
"""From descriptors, and a sample of them that may hold defects, to each one's rarity, above 0."""

SHRINKAGE = 0.4  # of the covariance, or bins that sound surface leaves nearly empty would decide
CORE, TRIMS = 0.6, 3  # the share of the sample that the covariance is refitted to, and how often
SAME = 8  # descriptors that must be near one for it to be common
RARE = 2.0  # in median distances: sampled descriptors beyond this vouch for no others
TREES = 50
CONTRAST = 6  # the power that spreads the forest's scores, all between 0.3 and 0.8, as widely as distances


def _whitened(descriptors: Floats, sample: Floats) -> tuple[Floats, Floats]:
    """Both in the frame in which the sample's core has mean 0 and unit covariance."""
    from sklearn.covariance import ShrunkCovariance

    core = sample
    for _ in range(TRIMS + 1):
        model = ShrunkCovariance(shrinkage=SHRINKAGE, store_precision=False).fit(core)
        variances, axes = np.linalg.eigh(model.covariance_)
        axes /= np.sqrt(variances + 1e-20)
        white = (sample - model.location_) @ axes
        distances = np.linalg.norm(white, axis=1)
        core = sample[distances <= np.quantile(distances, CORE)]
    return (descriptors - model.location_) @ axes, white


def _covariance(descriptors: Floats, sample: Floats) -> Floats:
    """The Mahalanobis distance."""
    distances: Floats = np.linalg.norm(_whitened(descriptors, sample)[0], axis=1)
    return distances


def _neighbours(descriptors: Floats, sample: Floats) -> Floats:
    """The distance to the nearest few common descriptors."""
    from sklearn.neighbors import NearestNeighbors

    def distances(bank: Floats, queries: Floats, count: int) -> Floats:
        model = NearestNeighbors(n_neighbors=min(count, len(bank)), algorithm="brute").fit(bank)
        farthest: Floats = model.kneighbors(queries)[0][:, -1]
        return farthest

    descriptors, sample = _whitened(descriptors, sample)
    own = distances(sample, sample, 4 * SAME)
    return distances(sample[own <= RARE * np.median(own)], descriptors, SAME)


def _forest(descriptors: Floats, sample: Floats) -> Floats:
    """How few random cuts isolate a descriptor."""
    from sklearn.ensemble import IsolationForest

    forest = IsolationForest(n_estimators=TREES, max_samples=len(sample), random_state=0).fit(sample)
    scores: Floats = (-forest.score_samples(descriptors)) ** CONTRAST
    return scores


MODELS: dict[OutlierModel, Model] = {"covariance": _covariance, "forest": _forest, "neighbours": _neighbours}
