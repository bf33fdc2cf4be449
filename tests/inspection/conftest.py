import numpy as np
import pytest
from scipy import ndimage

from rakelight.core import Result, Settings
from rakelight.core.defects.defect import Defect, Section
from rakelight.core.result import Facts

GRID = np.c_[np.mgrid[:100, :100].reshape(2, -1)[::-1].T, np.zeros(10_000)]
"""The points of `plate`."""


@pytest.fixture
def make_defect():
    def make(number=1, indices=(0,), depth=0.5, length=10.0, width=5.0, area=40.0):
        section = Section(*np.zeros((3, 0)))
        indices = np.asarray(indices)
        return Defect(
            number,
            indices,
            "dent",
            depth,
            length,
            width,
            area,
            1.0,
            GRID[indices].mean(axis=0),
            np.array([0, 0, 1.0]),
            lambda: section,
        )

    return make


@pytest.fixture
def plate(make_defect):
    """Results for 100 × 100 points with Gaussian dents (x, y, depth, deviation), flagged from a depth."""
    y, x = np.mgrid[:100, :100].reshape(2, -1)

    def detected(dents, threshold, assessed=True):
        depths = sum(depth * np.exp(-((x - a) ** 2 + (y - b) ** 2) / (2 * s**2)) for a, b, depth, s in dents)

        def measure(labels):
            regions, count = ndimage.label(labels.reshape(100, 100))
            groups = [np.flatnonzero(regions == number + 1) for number in range(count)]
            groups.sort(key=lambda group: -depths[group].max())
            return tuple(
                make_defect(number, group, depths[group].max(), length=np.ptp(x[group]) + 1.0)
                for number, group in enumerate(groups, 1)
            )

        assessed, settings = np.broadcast_to(assessed, len(x)), Settings(lam=5, k=100, smoothness=1)
        labels, normals = assessed & (depths > threshold), np.tile([0.0, 0, 1], (len(x), 1))
        facts = Facts(1, 0.01, threshold, 10, outside_known=True)
        return Result(labels, depths, -depths, assessed, normals, normals, settings, settings, facts, measure)

    return detected
