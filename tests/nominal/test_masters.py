"""What a master may excuse, and what only another part can show."""

import numpy as np
import pytest

from rakelight.core import Nominal, RakelightError, Scan, detect
from rakelight.core.inspection.findings import inspect
from rakelight.core.inspection.tolerances import Tolerances
from tests.detection import shapes
from tests.detection.shapes import dent, scanned


def plate(seed, bosses=((-16, 9), (21, -14)), hollow=0.0):
    points, _ = scanned(shapes.plate, count=16_000, seed=seed)
    for n, at in enumerate(bosses):
        points[:, 2] += (3 + n) * np.clip((9 - n - np.linalg.norm(points[:, :2] - at, axis=1)) / 3, 0, 1)
    points[:, 2] += dent(6, hollow)(points[:, 0] - 12, points[:, 1] - 20)
    return Scan(points, unit="mm", viewpoint=np.array([0, 0, 1.0, 0]))


def judged(scan, nominal, limit=0.4):
    return inspect(scan, None, Tolerances(max_depth_mm=limit), nominal=nominal)


def test_a_scan_is_never_its_own_master():
    damaged = plate(0, hollow=0.8)
    with pytest.raises(RakelightError, match="against itself"):
        detect(damaged, nominal=damaged)
    assert judged(damaged, [plate(1), damaged]).verdict.outcome == "fail"


def test_one_damaged_master_among_three_is_named_and_excuses_nothing():
    masters = Nominal([plate(1), plate(2, hollow=0.6), plate(3)])
    findings = judged(plate(0, hollow=0.6), masters)
    assert findings.verdict.outcome == "fail"
    assert [each for each in findings.notices if "part 2 differs from the others" in each]
    assert judged(plate(4), masters).verdict.outcome == "pass"


@pytest.mark.parametrize(("shift", "limit"), [(0, 0.4), (1.2, 0.4), (1.2, 1.5)])
def test_a_lone_boss_that_is_out_of_place_does_not_pass(shift, limit):
    findings = judged(plate(0, [(-16 + shift, 9)]), plate(1, [(-16, 9)]), limit)
    assert (findings.verdict.outcome == "pass") == (shift == 0)


def test_a_missing_boss_fails_in_its_lot():
    scan = plate(0, [(-16, 9)])
    findings = judged(scan, Nominal([scan, *map(plate, (1, 2, 3))], trusted=False))
    assert findings.verdict.outcome == "fail"
    assert findings.result.defects[0].depth == pytest.approx(4, rel=0.1)


def test_a_bowed_part_has_no_scratches():
    scan = plate(0)
    bowed = Scan(
        scan.points + np.outer(scan.points[:, 0] ** 2 / 1600, (0, 0, 1)), unit="mm", viewpoint=scan.viewpoint
    )
    findings = judged(bowed, plate(1), 0.2)
    assert findings.verdict.outcome != "pass"
    assert "scratch" not in [each.kind for each in findings.result.defects]
