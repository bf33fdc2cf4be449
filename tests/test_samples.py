import numpy as np
import pytest
from scipy.spatial import cKDTree

from rakelight.core import RakelightError, samples
from rakelight.core.samples import SAMPLES, generate, sample

FEATURED = ["gear", "bolt", "riveted", "union", "cover", "table"]
DAMAGED = [name for name in SAMPLES if name not in ("flawless", *FEATURED)]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("points", [100, 3_000, 12_345])
def test_has_the_points_asked_for(name, points):
    scan = sample(name, points)
    assert (len(scan), scan.unit) == (points, "mm")
    assert scan.fields["true_label"].shape == (points,)


def test_the_seed_decides_the_scan():
    assert np.array_equal(sample(points=3000, seed=1).points, sample(points=3000, seed=1).points)
    assert not np.array_equal(sample(points=3000, seed=1).points, sample(points=3000, seed=2).points)


def test_chunks_leave_no_trace(monkeypatch):
    whole = sample("flange", 5000)
    monkeypatch.setattr(samples, "CHUNK", 700)
    np.testing.assert_allclose(sample("flange", 5000).points, whole.points, atol=1e-9)


@pytest.mark.parametrize("name", DAMAGED + FEATURED)
def test_labels_say_how_far_the_surface_moved(name):
    made, undamaged = generate(name, 20_000), sample(name, 20_000, defects=False)
    moved = np.linalg.norm(made.scan.points - undamaged.points, axis=1) / made.noise
    expected = np.select([moved >= 3, moved < 0.5], [1, 0], -1)
    assert np.array_equal(made.scan.fields["true_label"], expected)
    assert not undamaged.fields["true_label"].any()


@pytest.mark.parametrize("name", DAMAGED)
def test_true_defects_have_their_stated_size(name):
    made = generate(name)
    assert [defect.kind for defect in made.defects] == ["dent", "bump", "pit", "scratch"]
    everything = np.concatenate([defect.indices for defect in made.defects])
    assert np.array_equal(np.sort(everything), np.flatnonzero(made.scan.fields["true_label"] == 1))
    for defect in made.defects:
        assert np.abs(made.deviation[defect.indices]).max() == pytest.approx(defect.depth, rel=0.06)
        reach = np.linalg.norm(made.scan.points[defect.indices] - defect.position, axis=1).max()
        assert 0.65 * defect.length < 2 * reach < 1.05 * defect.length


@pytest.mark.parametrize("name", DAMAGED)
def test_only_bumps_stand_out_of_the_upper_side(name):
    made, undamaged = generate(name, 20_000), sample(name, 20_000, defects=False)
    for defect in made.defects:
        rise = (made.scan.points - undamaged.points)[defect.indices, 2].mean()
        assert (rise > 0) == (defect.kind == "bump")


@pytest.mark.parametrize("name", [name for name in SAMPLES if name not in ("cover", "table")])
def test_points_are_spread_evenly(name):
    points = sample(name, 10_000).points
    reach = cKDTree(points).query(points, [12])[0]
    assert np.percentile(reach, 95) < 1.7 * np.percentile(reach, 5)


def test_the_mesh_has_large_triangles_and_small_ones_and_all_face_outwards():
    scan = sample("cover", 10_000)
    a, b, c = scan.points[scan.faces.T]
    doubled = np.cross(b - a, c - a)[:, 2]
    assert np.mean(doubled > 0) > 0.99
    assert np.percentile(doubled, 95) > 8 * np.percentile(doubled, 25)


def test_noise_is_as_stated():
    made = generate("flange", 20_000, defects=False)
    x, y, z = made.scan.points.T
    underside = (z < 0.1) & (np.hypot(x, y) > 15) & (np.hypot(x, y) < 40)
    assert z[underside].std() == pytest.approx(made.noise, rel=0.1)


def test_open_sheets_have_a_viewpoint():
    assert [name for name in SAMPLES if sample(name, 100).viewpoint is not None] == [
        "panel",
        "riveted",
        "union",
        "table",
        "flawless",
    ]


def test_the_flawless_part_is_flawless():
    made = generate("flawless", 3000)
    assert made.defects == ()
    assert not made.scan.fields["true_label"].any()


@pytest.mark.parametrize(("name", "points", "cause"), [("teapot", 3000, "panel"), ("panel", 10**9, "points")])
def test_refuses_what_it_cannot_make(name, points, cause):
    with pytest.raises(RakelightError, match=cause):
        sample(name, points)
