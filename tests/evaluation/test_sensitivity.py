"""Virtual defects, and the depth from which they are found."""

import numpy as np
import pytest

from rakelight.core import Inspector, RakelightError, Scan
from rakelight.core.evaluation.hit_miss import HitMiss
from rakelight.core.evaluation.sensitivity import Curve, Trial, measure_sensitivity
from rakelight.core.evaluation.virtual import Press, VirtualDefect
from rakelight.core.progress import Cancelled

NOISE = 0.02


def plate():
    rng = np.random.default_rng(0)
    points = np.c_[rng.uniform(-40, 40, (6000, 2)), rng.normal(0, NOISE, 6000)]
    return Scan(points, unit="mm", viewpoint=np.array([0.0, 0, 1, 0]))


def middle(scan):
    return int(np.linalg.norm(scan.points, axis=1).argmin())


def test_the_bound_holds_the_true_depth_19_times_in_20():
    rng, truth = np.random.default_rng(0), HitMiss(1.0, 1.0, 3.0)
    depths = np.exp(rng.uniform(-1.5, 0.7, (60, 50)))
    fits = [HitMiss.fit(each, rng.random(50) < truth.share_at(each)) for each in depths]
    assert np.median([each.depth_90 for each in fits]) == pytest.approx(1, rel=0.15)
    assert np.mean([each.bound >= 1 for each in fits]) >= 0.88
    assert np.median([each.bound for each in fits]) < 2.2


def test_no_depth_is_given_where_a_third_is_missed_however_deep():
    trials = (
        Trial(VirtualDefect("dent", 0, 5, depth), "defect" if n % 3 else "not assessed")
        for n, depth in enumerate(np.geomspace(0.1, 5, 51))
    )
    curve = Curve(("dent",), 5, 0.1, tuple(trials))
    assert (curve.depth_90, curve.bound) == (None, None)


@pytest.mark.parametrize("kind", ["dent", "bump", "scratch"])
def test_a_virtual_defect_is_measured_as_it_was_pressed_and_leaves_the_scan_alone(kind):
    scan = plate()
    before, press = scan.points.copy(), Press(Inspector(scan))
    width = 6 if kind == "scratch" else 14
    deep, slight = (
        press.inspect([VirtualDefect(kind, middle(scan), width, depth)]) for depth in (0.6, 0.002)
    )
    assert (deep.shown, slight.shown) == (["defect"], ["sound"])
    [defect] = deep.result.defects
    assert (defect.kind, defect.depth) == (kind, pytest.approx(0.6, rel=0.2))
    assert np.array_equal(scan.points, before)
    assert not press.before.labels.any()


def test_the_depth_that_is_found_is_known_within_15_inspections(monkeypatch):
    runs, run = [], Inspector.run
    monkeypatch.setattr(Inspector, "run", lambda *given, **named: runs.append(1) or run(*given, **named))
    dents = measure_sensitivity(plate(), widths=[9]).curves[0]
    assert len(runs) < 15
    assert NOISE < dents.depth_90 <= dents.bound < 15 * NOISE
    assert dents.found[dents.depths > dents.bound].mean() > 0.8


def test_what_cannot_be_tested_is_refused_and_a_test_can_be_stopped():
    scan = plate()
    for widths, why in (([0.1], "cannot show a width"), ([-1], "above 0")):
        with pytest.raises(RakelightError, match=why):
            measure_sensitivity(scan, widths=widths)
    press = Press(Inspector(scan, np.linalg.norm(scan.points, axis=1) < 10))
    with pytest.raises(RakelightError, match="assessed and is sound"):
        press.inspect([VirtualDefect("dent", middle(scan), 8, 1)])

    def stop(stage, done):
        if done > 0.2:
            raise Cancelled

    with pytest.raises(Cancelled):
        measure_sensitivity(scan, progress=stop)
