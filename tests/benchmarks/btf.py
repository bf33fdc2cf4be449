"""BTF (Horwitz and Hoshen, 2023) on geometry alone: the paper's trained baseline.

A memory bank holds FPFH features of good scans, and a point's score is its distance to the nearest of them.
The bank here is a random tenth of the features, where the authors pick a tenth greedily. They give no
threshold, so ours is the score that 1% of the points of unseen good scans exceed, about the paper's FPR.
"""

import numpy as np
from scipy.spatial import cKDTree
from sklearn.neighbors import NearestNeighbors

from rakelight.core.frameworks.local.histograms import SPFH_BINS, angles, fpfh
from rakelight.core.frameworks.local.neighbourhoods import Pairs
from rakelight.core.surface.normals import tangent_planes
from rakelight.core.surface.surface import build_surface

NORMAL_POINTS, FEATURE_POINTS = 30, 100
BANK_SHARE, FALSE_ALARMS = 0.1, 0.01
HELD_BACK = 5  # one good scan in this many sets the threshold and stays out of the bank
RANGES = np.array([1, 1, np.pi])  # of α, φ and θ


def published_fpfh(points, normals, count):
    """(N, 3, 11) over the `count` nearest points, counting the point itself, with even bins."""
    gaps, near = cKDTree(points).query(points, range(2, count + 1))
    start, radius = np.arange(0, near.size + 1, count - 1, dtype=np.int32), 2 * gaps.max()
    pairs = Pairs(start, near.ravel().astype(np.int32), np.float32(gaps.ravel() / radius) ** 2, radius)
    bins = np.floor(SPFH_BINS * (angles(points, normals, pairs) / RANGES + 1) / 2)
    return fpfh(pairs, np.float32(bins), np.ones(near.size, np.float32))


def features(scan_points):
    surface = build_surface(scan_points)
    points = surface.points.astype(float)
    normals = tangent_planes(points, cKDTree(points).query(points, NORMAL_POINTS)[1])[0]
    normals[np.einsum("ij,ij->i", normals, surface.per_point(surface.normals)) < 0] *= -1
    return published_fpfh(points, normals, FEATURE_POINTS).reshape(len(points), -1)[surface.place]


class Btf:
    """Trained on the points of two or more good scans of one kind of part."""

    def __init__(self, good):
        rng = np.random.default_rng(0)
        kept = [features(points) for number, points in enumerate(good) if number % HELD_BACK]
        bank = np.concatenate([each[rng.random(len(each)) < BANK_SHARE] for each in kept])
        self._bank = NearestNeighbors(n_neighbors=1, algorithm="brute").fit(bank)
        unseen = np.concatenate([self.scores(points) for points in good[::HELD_BACK]])
        self._threshold = np.quantile(unseen, 1 - FALSE_ALARMS)

    def scores(self, points):
        return self._bank.kneighbors(features(points))[0][:, 0]

    def labels(self, points):
        return self.scores(points) > self._threshold
