"""A scan is never judged against itself or a copy of itself."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rakelight.core import Scan, read
from rakelight.core.inspection.copies import copies_among
from rakelight.core.inspection.findings import follow
from rakelight.core.inspection.lot_nominal import lot_nominal
from rakelight.core.inspection.nominal_source import NominalSource
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.report.wording import ITSELF, remarks
from tests.lots import plate

TURN = Rotation.from_rotvec((0.4, -1.1, 2)).as_matrix()


def gridded(seed):
    flat = np.mgrid[-20:20:0.5, -20:20:0.5].reshape(2, -1).T
    return np.c_[flat, np.random.default_rng(seed).normal(0, 0.01, len(flat))]


def ball(seed):
    rng = np.random.default_rng(seed)
    directions = np.random.default_rng(0).normal(size=(4000, 3))
    return directions / np.linalg.norm(directions, axis=1)[:, None] * rng.normal(20, 0.02, (4000, 1))


def disguised(points):
    return np.random.default_rng(1).permutation(points @ TURN + (100, -40, 7)).round(3)


@pytest.mark.parametrize("make", [plate, gridded, ball])
def test_a_copy_is_told_from_another_scan_of_the_same_places(make):
    points = make(0)
    forms = (
        points.astype("f4"),
        points[::-1].round(3),
        points[::3],
        points[points[:, 0] < 5],
        disguised(points),
    )
    copies = [*(Scan(each, unit="mm") for each in forms), Scan(points / 25.4, unit="in")]
    others = [Scan(each, unit="mm") for each in (make(1), disguised(make(1)), make(1)[::3])]
    assert copies_among([*copies, *others], Scan(points, unit="mm")) == [True] * 6 + [False] * 3
    assert copies_among([Scan(points)], Scan(points[::3])) == [True]


@pytest.fixture
def gouged(tmp_path):
    np.save(tmp_path / "gouged.npy", plate(0, dent=2.5))
    np.savetxt(tmp_path / "copy.xyz", disguised(plate(0, dent=2.5)), "%.3f")
    for seed in (1, 2):
        np.save(tmp_path / f"good{seed}.npy", plate(seed))
    return read(tmp_path / "gouged.npy", unit="mm")


def judged(scan, nominal):
    return follow(Recipe(tolerances={"max_depth_mm": 1.5}, nominal=nominal), scan)


@pytest.mark.parametrize("name", ["gouged.npy", "copy.xyz"])
def test_the_only_good_part_is_inspected_alone(gouged, tmp_path, name):
    findings = judged(gouged, NominalSource.of([tmp_path / name]))
    assert (findings.verdict.outcome, findings.result.fit) == ("fail", None)
    assert ITSELF in remarks(gouged, findings)


def test_one_of_several_good_parts_is_judged_by_the_others(gouged, tmp_path):
    findings = judged(gouged, NominalSource.of([tmp_path / "copy.xyz", tmp_path / "good1.npy"]))
    assert (findings.verdict.outcome, findings.result.fit.title) == ("fail", "good1.npy")


def test_a_copy_in_a_lot_is_no_witness(gouged, tmp_path):
    findings = judged(gouged, lot_nominal(sorted(tmp_path.iterdir())))
    assert (findings.verdict.outcome, findings.result.fit.title) == ("fail", "2 other parts of its lot")
