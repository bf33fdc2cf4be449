"""A separate table is left out, and a face of the part never is."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import Delaunay
from scipy.spatial.transform import Rotation

from rakelight.core import Inspector, Nominal, RakelightError, Scan, detect
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.findings import conclude
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.samples import SAMPLES, sample
from rakelight.core.surface.inspected import inspected
from rakelight.core.surface.table import table_of

SCAN = sample("table", 30_000)
TABLE = SCAN.points[:, 2] < -20
X, Y = np.mgrid[-70:70, -70:70].reshape(2, -1).astype(float)
R = np.hypot(X, Y)
ABOVE = np.array([0, 0, 1.0, 0])


def noise(sigma, seed=0):
    return sigma * np.random.default_rng(seed).normal(size=len(X))


@pytest.fixture(scope="module")
def inspector():
    return Inspector(SCAN)


def test_a_part_on_a_table_gets_the_answer_that_it_gets_without_one(inspector):
    bare = Scan(SCAN.points[~TABLE], viewpoint=SCAN.viewpoint)
    result, alone = inspector.run(), detect(bare)
    assert np.array_equal(result.table, TABLE)
    assert len(alone.defects) == 2
    for name in ("defect_id", "scores", "deviation", "assessed", "detectable"):
        assert np.array_equal(getattr(result, name)[~TABLE], getattr(alone, name))
    assert not (result.assessed | result.labels | result.strays)[TABLE].any()
    assert result.facts == alone.facts
    one, other = (
        conclude(each, scan.points, "mm", Tolerances(max_depth_mm=2), Edits())
        for each, scan in ((result, SCAN), (alone, bare))
    )
    assert (one.scope, one.verdict) == (other.scope, other.verdict)
    assert "table" in one.notices[-1]


def test_a_setting_includes_it(inspector):
    result = inspector.run(include_table=True)
    assert not result.table.any()
    assert result.assessed[TABLE].mean() > 0.5
    assert inspector.run().table.any()


def test_a_defect_that_was_marked_on_it_blocks_a_pass(inspector):
    edits = Edits().paint(np.flatnonzero(TABLE)[:40])
    verdict = conclude(inspector.run(), SCAN.points, "mm", Tolerances(max_depth_mm=50), edits).verdict
    assert verdict.outcome == "inconclusive"
    assert "include the table" in verdict.reason


def test_it_is_inspected_once_the_part_is_excluded():
    assert not inspected(SCAN, ~TABLE).table.any()


def test_a_scan_on_a_table_is_no_witness_for_itself_in_a_lot():
    with pytest.raises(RakelightError, match="no other usable scan"):
        detect(SCAN, nominal=Nominal([SCAN], trusted=False))


@pytest.mark.parametrize("seed", range(4))
def test_the_same_table_is_found_turned_shuffled_thinned_and_scaled(seed):
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(SCAN))[: len(SCAN) // (1 + seed)]
    points = (Rotation.random(rng=rng).apply(SCAN.points[rows]) + 1e4) * 10.0**-seed
    assert np.array_equal(table_of(Scan(points)), TABLE[rows])


def test_the_specks_of_a_table_go_with_it():
    points = SCAN.points.copy()
    points[np.flatnonzero(TABLE)[::100], 2] += 2.5
    assert np.array_equal(table_of(replace(SCAN, points=points)), TABLE)


def test_a_table_as_smooth_as_the_part_is_known_by_going_on_beneath_it():
    part = sample("casting", 8000).points + np.array([0, 0, 40])
    table = table_of(Scan(np.r_[np.c_[X, Y, noise(0.03)], part]))
    assert np.array_equal(table, np.arange(len(table)) < len(X))


def test_a_flat_part_is_known_by_the_shadow_around_it_on_a_noisy_table():
    points = np.c_[X, Y, np.where(R < 35, 12 + noise(0.02), noise(0.3))][(R < 35) | (R > 41)]
    assert np.array_equal(table_of(Scan(points)), points[:, 2] < 6)


def test_the_table_of_a_mesh_has_no_say_in_its_samples():
    part, flat = sample("cover", 3000), 2 * np.c_[X, Y][(X % 3 == 0) & (Y % 3 == 0)]
    table = np.c_[flat, np.random.default_rng(0).normal(-25, 0.3, len(flat))]
    faces = np.r_[part.faces, len(part) + Delaunay(flat).simplices]
    both = inspected(Scan(np.r_[part.points, table], faces=faces))
    assert np.array_equal(both.table, np.arange(len(both.table)) >= len(part))
    assert np.allclose(both.scan.points, inspected(part).scan.points)


DOME = np.sqrt((35**2 - R**2).clip(0))
FACES = {
    "boss with sheer walls": (12.0 * (R < 35), R >= 0),
    "boss in a shadow": (12.0 * (R < 35), (R < 35) | (R > 41)),
    "domed boss": (DOME, R >= 0),
    "dome with unseen flanks": (DOME, (R < 30) | (R > 35)),
    "pit": (-12.0 * (R < 25), R >= 0),
    "pit with unseen walls": (-12.0 * (R < 25), (R < 25) | (R > 31)),
    "bowl with unseen walls": (-DOME, (R < 30) | (R > 35)),
    "bump": (15 * np.exp(-((R / 15) ** 2)), R >= 0),
}


@pytest.mark.parametrize("viewpoint", [None, ABOVE])
@pytest.mark.parametrize("name", FACES)
def test_a_face_with_a_feature_or_damage_is_no_table(name, viewpoint):
    heights, seen = FACES[name]
    assert not table_of(Scan(np.c_[X, Y, heights + noise(0.02)][seen], viewpoint=viewpoint)).any()


@pytest.mark.parametrize("name", ["boss with sheer walls", "domed boss", "pit", "pit with unseen walls"])
def test_nor_is_a_face_that_is_rougher_than_they_are(name):
    heights, seen = FACES[name]
    points = np.c_[X, Y, heights + noise(np.where(heights == 0, 0.2, 0.02))]
    assert not table_of(Scan(points[seen], viewpoint=ABOVE)).any()


def test_nor_is_the_whole_side_of_a_plate_whose_other_side_was_scanned_in_part():
    points = np.r_[np.c_[X, Y, noise(0.02)], np.c_[X, Y, 10 + noise(0.02, 1)][R < 45]]
    assert not table_of(Scan(points)).any()


@pytest.mark.parametrize("name", [name for name in SAMPLES if name != "table"])
def test_a_part_alone_has_none(name):
    assert not inspected(sample(name, 8000)).table.any()
