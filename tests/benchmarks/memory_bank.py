"""What BTF and CPMF share, after PatchCore: a bank of good parts' patches, and a point's distance from it.

The authors pool an organised scan into 28 × 28 patches, of which a part fills some hundreds, and blur the
scores over about one patch. These scans have no grid, so a patch is a point's nearest neighbours. The authors
give no threshold: ours is the score that 1% of the points of unseen good scans exceed, about the paper's FPR.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import cKDTree
from sklearn.neighbors import NearestNeighbors

PATCHES = 400  # in one scan
BANK_SHARE, FALSE_ALARMS = 0.1, 0.01
HELD_BACK = 5  # one good scan in this many sets the threshold and stays out of the bank
PROJECTED = 64  # dimensions in which the bank is chosen


def pooling(points):
    """The matrix that averages values over each point's patch."""
    size = max(round(len(points) / PATCHES), 1)
    near = cKDTree(points).query(points, range(1, size + 1))[1].ravel()
    return csr_array((np.full(near.size, 1 / size, np.float32), near, np.arange(0, near.size + 1, size)))


def farthest_first(rows, count):
    """`count` of the rows, each the farthest from those before it, so that rare ones are not lost."""
    squares = np.einsum("ij,ij->i", rows, rows)
    gaps, chosen = np.full(len(rows), np.inf), [0]
    while len(chosen) < count:
        np.minimum(gaps, squares + squares[chosen[-1]] - 2 * (rows @ rows[chosen[-1]]), out=gaps)
        chosen.append(int(gaps.argmax()))
    return chosen


class MemoryBank:
    """Trained on two or more good scans of one kind of part. `describe` gives a row for each point."""

    def __init__(self, describe, good):
        self._describe = describe
        patches = np.concatenate([self._patches(scan) for n, scan in enumerate(good) if n % HELD_BACK])
        projection = np.random.default_rng(0).standard_normal((patches.shape[1], PROJECTED), np.float32)
        kept = farthest_first((patches - patches.mean(axis=0)) @ projection, BANK_SHARE * len(patches))
        self._bank = NearestNeighbors(n_neighbors=1, algorithm="brute").fit(patches[kept])
        unseen = np.concatenate([self._scores(scan) for scan in good[::HELD_BACK]])
        self._threshold = np.quantile(unseen, 1 - FALSE_ALARMS)

    def __call__(self, scan):
        """The points' labels and scores."""
        scores = self._scores(scan)
        return scores > self._threshold, scores

    def _patches(self, scan):
        centres = farthest_first(scan.points - scan.points.mean(axis=0), min(PATCHES, len(scan)))
        return pooling(scan.points)[centres] @ self._describe(scan)

    def _scores(self, scan):
        pool = pooling(scan.points)
        return pool @ self._bank.kneighbors(pool @ self._describe(scan))[0][:, 0]
