from itertools import islice

import numpy as np
import pytest

from rakelight.core import Inspector, detect
from rakelight.core.errors import RakelightError
from rakelight.core.evaluation.metrics import Confusion
from rakelight.core.frameworks import pointsgrade
from rakelight.core.frameworks.pointsgrade.graph import roughness_matrix
from rakelight.core.frameworks.pointsgrade.solver import GROUP_LASSO, Problem
from rakelight.core.settings import Settings

PUBLISHED = Settings(solver="pointsgrade")


def pinhole(side=50, depth=4.0):
    """A gently curved sheet at the authors' spacing and noise, with one conical hole, and its true labels."""
    xy = (np.mgrid[:side, :side].reshape(2, -1).T - side / 2) * pointsgrade.SPACING
    dip = depth * np.maximum(1 - np.linalg.norm(xy - 1, axis=1) / 1.6, 0)
    points = np.random.default_rng(0).normal(np.c_[xy, xy[:, 0] ** 2 / 200 - dip], [0.025, 0.025, 0.06])
    return points, np.select([dip > 0.5, dip == 0], [1, 0], -1)


@pytest.fixture(scope="module")
def inspector():
    return Inspector(pinhole()[0])


def test_it_finds_a_pinhole_in_any_unit(inspector):
    points, truth = pinhole()
    result = inspector.run(PUBLISHED)
    assert Confusion.of(result.labels, truth).dice > 0.98
    assert not result.notices
    assert np.array_equal(detect(points / 1000, PUBLISHED).labels, result.labels)


def test_pairing_keeps_the_border_of_a_plane_from_looking_rough():
    points = np.c_[np.mgrid[:30, :30].reshape(2, -1).T * pointsgrade.SPACING, np.zeros(900)]
    matrix = roughness_matrix(points, pointsgrade.POINTS)
    assert np.abs(matrix @ points).max() < pointsgrade.SPACING / 5
    assert np.abs(matrix.sum(axis=1)).max() < 1e-5
    assert np.array_equal(matrix.diagonal()[[0, 15, 465]], [0, 1, 1])  # a corner has no pairs


@pytest.mark.parametrize("penalty", [pointsgrade.PENALTY, GROUP_LASSO])
def test_the_objective_never_rises(penalty):
    points = pinhole(30)[0]
    matrix = roughness_matrix(points, pointsgrade.POINTS)
    start = np.random.default_rng(0).normal(0, 0.5, points.shape)
    steps = list(islice(Problem(matrix, points).steps(start, pointsgrade.LAM, penalty), 80))
    objectives = np.array([step.objective for step in steps])
    assert (np.diff(objectives) <= 1e-6 * objectives[1:]).all()
    assert objectives[-1] < objectives[0] / 5
    anomalies = steps[-2].anomalies
    penalties = penalty.value(np.linalg.norm(anomalies, axis=1))
    loss = np.sum((matrix @ (points - anomalies)) ** 2)
    assert objectives[-1] == pytest.approx(loss + pointsgrade.LAM * penalties.sum(), rel=1e-4)


def test_a_higher_lambda_flags_less_and_none_survive_its_limit():
    shallow = Inspector(pinhole(30, depth=0.7)[0])
    limit = shallow.max_lam(PUBLISHED)
    low, usual, high = (shallow.run(PUBLISHED, lam=lam).labels.sum() for lam in (1, 6, 1.001 * limit))
    assert low > usual > high == 0


@pytest.mark.parametrize("change", [{"k": 300}, {"smoothness": 0.25}])
def test_k_and_smoothness_change_the_scores(inspector, change):
    assert not np.allclose(inspector.run(PUBLISHED, **change).scores, inspector.run(PUBLISHED).scores)


def test_a_large_scan_is_thinned_with_a_notice(monkeypatch):
    monkeypatch.setattr(pointsgrade, "MOST_POINTS", 1500)
    points, truth = pinhole(70)
    result = detect(points, PUBLISHED)
    assert "of 4,900 points" in result.notices[0]
    assert len(np.unique(result.scores)) <= 1500
    assert Confusion.of(result.labels, truth).dice > 0.8


def test_a_k_that_would_exhaust_memory_is_refused(inspector):
    with pytest.raises(RakelightError, match="at most 4800"):
        inspector.run(PUBLISHED, k=100_000)
