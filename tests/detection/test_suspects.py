"""A part does not pass on the strength of what was left unflagged."""

import numpy as np
import pytest

from rakelight.core import Scan, Settings, detect
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.findings import inspect
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.settings import FRAMEWORKS
from tests.detection import shapes
from tests.detection.shapes import dent, scanned

LIMIT = Tolerances(max_depth_mm=1)


def plate(height, up=1.0):
    points, moved = scanned(shapes.plate, ((0, 0, 0), height))
    return Scan(points, unit="mm", viewpoint=np.array([0, 0, up, 0])), moved


@pytest.mark.parametrize("radius", [11, 14])
def test_a_dome_as_tall_as_a_handle_is_left_to_a_person(radius):
    scan, moved = plate(lambda u, v: 8 * np.clip(1 - (u * u + v * v) / radius**2, 0, None))
    findings = inspect(scan, tolerances=LIMIT)
    assert findings.verdict.outcome == "inconclusive"
    assert " mm deep, and could break a limit" in findings.verdict.reason
    assert findings.result.suspects[0].depth == pytest.approx(8, rel=0.15)
    assert inspect(scan, tolerances=Tolerances(max_depth_mm=12)).verdict.outcome == "pass"
    assert inspect(scan, tolerances=LIMIT, edits=Edits().exclude(moved > 0)).verdict.outcome == "pass"


def test_flip_corrects_a_wrong_viewpoint_throughout():
    right, wrong = (plate(dent(14, 8), up)[0] for up in (1.0, -1.0))
    (expected,), (found,) = detect(right).defects, detect(wrong, flip=True).defects
    assert (found.kind, found.depth) == (expected.kind, expected.depth)


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_raising_lam_cannot_pass_a_clear_defect(framework):
    points, _ = scanned(shapes.torus, ((30, 0, 14), dent(6, 0.6)), count=30_000)
    settings, loose = Settings(framework=framework, lam=200), Tolerances(max_count=0)
    findings = inspect(Scan(points, unit="mm"), settings, loose)
    assert findings.result.defects == ()
    assert findings.verdict.outcome == "inconclusive"
