"""Y = X + A + E, and what each slider does to it."""

import numpy as np
import pytest

from rakelight.core import Inspector
from rakelight.core.support.penalty import log_shrunk
from tests.detection import shapes
from tests.detection.shapes import NOISE, scanned


@pytest.fixture(scope="module")
def inspector():
    return Inspector(shapes.graded()[0])


def test_a_row_of_a_minimises_its_loss_with_the_group_log_penalty():
    sizes, lengths = np.array([0.5, 1.9, 3, 6, 40.0]), np.linspace(0, 40, 400_001)[:, None]
    best = lengths[np.argmin((sizes - lengths) ** 2 / 2 + 2 * 3 * np.arcsinh(lengths / 3), axis=0), 0]
    assert log_shrunk(sizes, np.full(5, 2.0), np.full(5, 9.0)) == pytest.approx(best, abs=1e-3)


def test_a_holds_the_defects_and_e_only_noise(inspector):
    result, moved = inspector.run(), shapes.graded()[1]
    assert not result.anomaly[~result.labels].any()
    deep = result.labels & (moved < -10 * NOISE)
    assert np.median(result.anomaly[deep] / moved[deep]) == pytest.approx(1, abs=0.15)
    assert np.std((result.deviation - result.anomaly)[deep]) < NOISE


def test_a_stiffer_x_follows_the_waves_less():
    points, moved, _ = shapes.graded()
    inspector = Inspector(points - moved[:, None] * (0, 0, 1))
    flat = inspector.scan.points
    wavy = [np.std(inspector.run(smoothness=each).reference(flat)[:, 2]) for each in (0.01, 1, 100)]
    assert wavy == sorted(wavy, reverse=True)
    assert wavy[0] > 1.15 * wavy[2]


def test_x_sinks_into_a_dent_that_a_does_not_take(inspector):
    deep = shapes.graded()[1] < -10 * NOISE
    taken, left = (inspector.run(lam=lam, smoothness=0.01).deviation[deep].mean() for lam in (8, 200))
    assert taken < 1.3 * left < 0


def test_no_slider_changes_what_is_measured(inspector):
    first = inspector.run()
    for change in ({"smoothness": 0.01}, {"smoothness": 100}, {"k": first.settings.k // 8}):
        moved = inspector.run(**change)
        assert not np.array_equal(moved.deviation, first.deviation)
        assert np.array_equal(moved.measured, first.measured)
        assert moved.defects[0].depth == pytest.approx(first.defects[0].depth, rel=0.03)


def test_no_slider_bends_a_nominal():
    points = scanned(shapes.plate)[0]
    points[:, 2] += NOISE * np.sin(points[:, 0] / 8)
    result = Inspector(points).run(form="plane", smoothness=0.01)
    assert np.array_equal(result.deviation[result.assessed], result.measured[result.assessed])


def test_a_nominal_holds_x_up_around_a_place_that_it_lacks():
    good = scanned(shapes.plate, seed=1)[0]
    points, moved = scanned(shapes.plate, ((0, 0, 0), shapes.dent(5, 0.5)))
    inspector = Inspector(points, nominal=good[np.hypot(*good[:, :2].T) > 7])
    result = inspector.run(lam=200)
    assert np.abs(result.deviation - result.measured).max() < 0.05
    assert inspector.run().labels[moved < -0.2].all()
