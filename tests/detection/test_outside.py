import numpy as np
import pytest
from scipy.spatial import Delaunay

from rakelight.core import Scan, detect
from tests.detection import shapes
from tests.detection.shapes import dent, posed, scanned

SHEET = scanned(shapes.saddle, ((3, 4, 0), dent(6, 0.4)), count=6000)[0]
UPSIDE_DOWN = SHEET * (1, -1, -1)


def verdict(scan):
    result = detect(scan)
    return [defect.kind for defect in result.defects], result.facts.outside_known


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("shape", "place"), [(shapes.ball, (0, 0, 25)), (shapes.puck, (10, 0, 0))])
def test_a_closed_part_knows_its_outside_in_any_pose(shape, place, seed):
    points, _ = scanned(shape, (place, dent(6, 0.4)), count=12_000)
    assert verdict(posed(points, seed)) == (["dent"], True)


def test_a_bare_sheet_faces_up():
    assert verdict(SHEET) == (["dent"], False)
    assert verdict(UPSIDE_DOWN) == (["bump"], False)


@pytest.mark.parametrize(
    "stated",
    [
        {"viewpoint": np.array([0, 0, -500, 1.0])},
        {"viewpoint": np.array([0, 0, -1, 0.0])},
        {"faces": Delaunay(SHEET[:, :2]).simplices},
        {"fields": {name: np.full(len(SHEET), -float(name == "nz")) for name in ("nx", "ny", "nz")}},
    ],
    ids=["viewpoint", "direction", "winding", "normals"],
)
def test_what_the_file_states_comes_first(stated):
    assert verdict(Scan(UPSIDE_DOWN, **stated)) == (["dent"], True)


@pytest.mark.parametrize(
    "nz", [np.zeros(len(SHEET)), np.resize([1.0, -1.0], len(SHEET)), SHEET[:, 0] * np.nan]
)
def test_normals_that_state_nothing_are_ignored(nz):
    assert verdict(Scan(SHEET, {"nx": 0 * nz, "ny": 0 * nz, "nz": nz})) == (["dent"], False)
