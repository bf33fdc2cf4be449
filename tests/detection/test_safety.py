"""Nothing over a limit passes, however it was scanned."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rakelight.core import Scan, detect
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.findings import inspect
from rakelight.core.inspection.tolerances import Tolerances
from tests.detection import shapes
from tests.detection.damage import KINDS, PLACES, damaged, tube
from tests.detection.shapes import NOISE, dent, pit, scanned


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", PLACES)
def test_no_damage_of_twice_the_limit_passes(shape, kind):
    """Width, depth, density and place are drawn afresh for each pair."""
    points, _, depth = damaged(shape, kind, seed=0)
    findings = inspect(Scan(points, unit="mm"), tolerances=Tolerances(max_depth_mm=depth / 2))
    assert findings.verdict.outcome != "pass"


@pytest.mark.parametrize(
    ("shape", "kind", "seed"), [(tube, "wide dent", 4), (shapes.ball, "wide dent", 2), (tube, "sheer pit", 5)]
)
def test_a_coarse_scan_of_a_tight_curve_hides_no_damage(shape, kind, seed):
    points, moved, depth = damaged(shape, kind, seed)
    result = detect(points)
    assert not (result.assessed & ~result.labels)[np.abs(moved) > depth / 2].any()


def test_a_pit_within_one_site_of_a_dense_scan_is_found():
    places = (-25, 3, 0), (4, 21, 0), (17, -12, 0)
    points, moved = scanned(
        shapes.plate, *((at, pit(0.25, 0.15)) for at in places), count=640_000, noise=0.002
    )
    result = detect(points)
    assert len(result.defects) + len(result.suspects) == len(places)
    assert not (result.assessed & ~result.labels)[moved < -0.05].any()


@pytest.mark.parametrize("shape", PLACES)
def test_a_flawless_part_passes(shape):
    findings = inspect(Scan(scanned(shape)[0], unit="mm"), tolerances=Tolerances(max_depth_mm=20 * NOISE))
    assert findings.verdict.outcome == "pass"


@pytest.mark.parametrize("depth", [0.5, 2, 6])
def test_a_deeper_crack_is_no_harder_to_find(depth):
    crack = (0, 0, 0), lambda u, v: -depth * (np.abs(v - np.sin(u / 3)) < 0.9) * (np.abs(u) < 14)
    points, moved = scanned(shapes.plate, crack, count=30_000)
    result = detect(points)
    assert result.labels[moved < 0].mean() > 0.8
    assert result.defects[0].depth == pytest.approx(depth, rel=0.1)


def test_a_pit_whose_floor_gave_no_returns_is_at_least_as_deep_as_its_rim():
    points, moved = scanned(shapes.plate, ((0, 0, 0), dent(8, 3.0)))
    findings = inspect(Scan(points[moved > -0.7], unit="mm"), tolerances=Tolerances(max_depth_mm=1.5))
    assert [defect.at_least for defect in findings.result.defects] == [True]
    assert len(findings.result.gaps) == 1
    assert findings.verdict.outcome == "inconclusive"


@pytest.mark.parametrize("tilt", [0, 75, -75])
@pytest.mark.parametrize(("radius", "depth"), [(6, 0.3), (14, 1.5), (12, 3.0)])
def test_a_bent_corner_does_not_pass(radius, depth, tilt):
    """Seen along z, the flank of a dent in a steep plate faces away."""
    points, _ = scanned(shapes.plate, ((39, 39, 0), dent(radius, depth)))
    points = Rotation.from_euler("x", tilt, degrees=True).apply(points)
    findings = inspect(Scan(points, unit="mm"), tolerances=Tolerances(max_depth_mm=depth / 2))
    assert findings.verdict.outcome != "pass"


def test_wear_all_round_a_tube_does_not_pass_when_it_is_painted():
    points, _ = scanned(tube, count=30_000)
    loss = dent(12, 1.0)(points[:, 2], 0)
    points[:, :2] *= 1 + loss[:, None] / 18
    for edits in (Edits(), Edits().paint(loss < -3 * NOISE)):
        findings = inspect(Scan(points, unit="mm"), tolerances=Tolerances(max_depth_mm=0.5), edits=edits)
        assert findings.verdict.outcome != "pass"


@pytest.mark.parametrize(("share", "spread"), [(0.01, 1), (0.1, 6)])
def test_strays_change_no_measure(share, spread):
    points, _ = scanned(shapes.saddle, ((3, 4, 0), dent(6, 0.3)), count=30_000)
    rng = np.random.default_rng(0)
    strays = rng.normal(points[rng.random(len(points)) < share], spread)
    (clean,), (dusty,) = detect(points).defects, detect(np.r_[points, strays]).defects
    assert (dusty.depth, dusty.area) == pytest.approx((clean.depth, clean.area), rel=0.1)


def test_a_doubled_layer_is_no_bump():
    points, _ = scanned(shapes.plate)
    ghost = points[np.linalg.norm(points, axis=1) < 9] + (0.1, 0.1, 15 * NOISE)
    assert detect(np.r_[points, ghost]).defects == ()


def test_touching_dents_are_told_apart():
    places = (-5, 0, 0), (3, 2, 0), (-2, -8, 0)
    points, _ = scanned(shapes.plate, *((place, dent(6, 0.5)) for place in places), count=30_000)
    assert len(detect(points).defects) == len(places)


def test_density_may_vary_a_thousandfold():
    def floor(count, rng):
        radius, turn = np.meshgrid(np.geomspace(3, 100, 150), np.arange(count // 150) * 300 * np.pi / count)
        return shapes.heights(
            lambda x, y: 0 * x, np.c_[(radius * np.cos(turn)).ravel(), (radius * np.sin(turn)).ravel()]
        )

    points, _ = scanned(floor, ((7, 0, 0), pit(1, 0.3)), ((0, 60, 0), pit(9, 0.8)), count=45_000)
    assert [defect.depth for defect in detect(points).defects] == pytest.approx([0.8, 0.3], rel=0.12)


@pytest.mark.parametrize("width", [0.8, 1.2])
def test_the_floor_of_a_narrow_crack_in_a_tube_faces_outwards(width):
    crack = (0, 18, 0), lambda u, v: -1.6 * (np.abs(u - np.sin(v / 3)) < width) * (np.abs(v) < 12)
    points, moved = scanned(tube, crack, count=16_000)
    assert detect(points).labels[moved < 0].mean() > 0.8
