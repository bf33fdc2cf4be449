"""Scans as a camera gives them, on which no motion of the whole part holds: alone, and with like parts."""

import os
import platform
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from sklearn.metrics import roc_auc_score

from rakelight.core import Nominal, Scan, detect
from rakelight.core.errors import NoFit
from rakelight.core.estimates.lookalikes.calibration import fitted_sigma
from rakelight.core.estimates.lookalikes.laying import Prediction
from rakelight.core.estimates.lookalikes.rings import Windows, on_one_face
from rakelight.core.inspection.findings import inspect
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.marks.reasons import REASONS, Doubt
from rakelight.core.samples import LABEL_FIELD, generate, sample
from rakelight.core.surface.building import build_surface
from rakelight.core.surface.view import facing
from tests.detection import shapes
from tests.detection.shapes import dent, dice, scanned

POINTS = 20_000
VIEW = np.array([0, 0, 500, 1.0])


def union(seed, dents=()):
    """Each has warped in its own way as it cooled, so that no pose lays one on another."""
    points = sample("union", POINTS, seed, defects=False).points.copy()
    points[:, 2] += 0.3 * np.sin(points[:, 0] / 9 + 2.4 * seed) * np.cos(points[:, 1] / 9 + 1.3 * seed)
    push = sum((dent(3, depth)(*(points[:, :2] - at).T) for *at, depth in dents), np.zeros(POINTS))
    return Scan(points + np.outer(push, (0, 0, 1)), unit="mm", viewpoint=VIEW), push


def test_damage_on_a_blurred_thread_and_on_ribs_is_found_measured_and_ranked_first():
    made = generate("union", 25_000, 1)
    result, truth = detect(made.scan), made.scan.fields[LABEL_FIELD]
    assert sorted(each.kind for each in result.defects) == ["bump", "dent"]
    for found in result.defects:
        assert abs(found.depth - 0.6) < found.uncertainty < 0.15
    assert result.labels[truth == 1].mean() > 0.8
    assert roc_auc_score(truth[truth >= 0], result.scores[truth >= 0]) > 0.98


@pytest.mark.parametrize(("points", "seed"), [(25_000, 2), (60_000, 3)])
def test_a_flawless_moulding_has_no_defect(points, seed):
    result = detect(sample("union", points, seed, defects=False))
    assert result.defects == ()
    assert result.assessed.mean() > 0.9


def test_a_dent_of_the_claimed_depth_on_a_thread_is_not_shown_as_sound():
    scan, _ = union(0)
    first, gaps = detect(scan), np.hypot(scan.points[:, 0] + 12, scan.points[:, 1])
    depth = np.median(first.detectable_at(5)[gaps < 2.5])
    assert 0.1 < depth < 0.8
    result = detect(Scan(scan.points + dent(2.5, depth)(gaps, 0)[:, None] * first.normals, viewpoint=VIEW))
    assert (result.assessed & ~result.labels)[gaps < 1.2].mean() < 0.5


def test_sigma_is_local_and_defects_do_not_raise_it():
    rng = np.random.default_rng(0)
    rim = np.arange(4000) < 600
    misses = rng.normal(0, np.where(rim, 10, 1))
    misses[-40:] = 60
    sigma = fitted_sigma(misses, [rim * 1.0, rng.random(4000)], np.ones(4000, bool), 0.1)
    assert (np.median(sigma[rim]), np.median(sigma[~rim])) == pytest.approx((10, 1), rel=0.15)


def test_a_ring_that_meets_another_face_at_a_few_sites_adds_no_depth_to_a_dent():
    surface = build_surface(scanned(shapes.plate, count=5000)[0])
    gaps = np.linalg.norm(surface.sites, axis=1) / surface.site_spacing
    windows = Windows.around(surface, [np.flatnonzero(gaps < 10)])
    bowl = 3 * surface.site_spacing * np.cos(np.minimum(gaps / 10, 1) * np.pi / 2) ** 2
    offset = (bowl + 10 * surface.site_spacing * (gaps < 1.2))[windows.sites]
    sweep = SimpleNamespace(offset=bowl / 3, known=np.ones(len(gaps), bool))
    kept = on_one_face(windows, Prediction(offset, *[None] * 4), sweep).offset
    assert kept.max() == pytest.approx(bowl.max(), rel=0.3)
    assert np.array_equal(kept[gaps[windows.sites] > 1.2], offset[gaps[windows.sites] > 1.2])


def test_faces_that_a_shadow_parts_all_face_the_scanner():
    points, _ = scanned(shapes.plate, count=5000)
    surface = build_surface(points)
    torn = surface.turned(np.where(surface.sites[:, 0] > 0.5, -1.0, 1.0))
    assert np.ptp(facing(torn, Scan(points, viewpoint=VIEW)).normals[:, 2]) < 0.1
    ball = scanned(shapes.ball, count=5000)[0]
    surface = build_surface(ball)
    assert facing(surface, Scan(ball, viewpoint=VIEW)) is surface


def test_a_dent_keeps_its_side_in_a_scan_that_was_turned_after_it_was_taken():
    points, _ = scanned(shapes.plate, ((38, 38, 0), dent(12, 3)), count=10_000)
    points = Rotation.from_euler("x", -75, degrees=True).apply(points)
    assert np.ptp(facing(build_surface(points), Scan(points)).normals[:, 2]) < 0.2


@pytest.fixture(scope="module")
def good():
    return Nominal([union(seed)[0] for seed in range(4)])


def test_good_parts_help_without_any_alignment(good):
    scan, push = union(4, [(-12, 2, 0.6)])
    result = detect(scan, nominal=good)
    assert len(result.defects) == 1
    assert dice(result.labels, push) > 0.8
    assert result.fit.pose is None
    assert "patch by patch" in result.notices[0]


def test_a_narrow_dent_on_a_thread_blocks_a_pass_and_a_good_part_passes(good):
    scan, limits = union(4)[0], Tolerances(max_depth_mm=0.5)
    assert inspect(scan, tolerances=limits, nominal=good).verdict.outcome == "pass"
    for at in ((-12, 2), (-15, -4), (-8, 6)):
        push = dent(1.6, 0.75)(*(scan.points[:, :2] - at).T)
        dented = replace(scan, points=scan.points + np.outer(push, (0, 0, 1)))
        assert inspect(dented, tolerances=limits, nominal=good).verdict.outcome != "pass"


def test_another_part_is_refused_by_good_parts_and_by_a_lot(good):
    for nominal in (good, Nominal(good.parts[:3], trusted=False)):
        with pytest.raises(NoFit, match="another part"):
            detect(sample("bolt", POINTS, defects=False), nominal=nominal)


def test_a_lot_shows_what_one_part_has_and_doubts_what_all_have():
    scans, pushes = zip(
        *(union(seed, [(-17, -5, 0.6)] + [(-9, 4, -0.6)] * (seed == 0)) for seed in range(5)), strict=True
    )
    result = detect(scans[0], nominal=Nominal(scans, trusted=False))
    own, shared = pushes[0] > 0.3, pushes[0] < -0.3
    assert result.fit.title == "4 other parts of its lot"
    assert result.labels[own].mean() > 0.9
    assert (result.assessed & ~result.labels)[shared].mean() < 0.1
    assert REASONS[Doubt.SHARED] in [each.reason for each in result.suspects]


def test_a_large_lot_has_a_bounded_bank():
    assert Nominal.bank_rows(3) == [0, 1, 2]
    assert len(rows := Nominal.bank_rows(200)) < 20
    assert (rows[0], rows[-1]) == (0, 199)


def studded(seed, hollow=0, at=(0, 0)):
    """Each stud is a little out of place. With the core of a dent."""
    points, rng = scanned(shapes.plate, count=30_000, seed=seed)[0], np.random.default_rng(seed)
    places = np.mgrid[-30:31:20, -30:31:15].reshape(2, -1).T + rng.uniform(-0.4, 0.4, (20, 2))
    for place, height in zip(places, np.linspace(1, 2.5, 20), strict=True):
        points[:, 2] += height * np.clip(3.5 - np.linalg.norm(points[:, :2] - place, axis=1), 0, 1)
    points[:, 2] += (push := dent(4, hollow)(*(points[:, :2] - at).T))
    return Scan(points, unit="mm", viewpoint=VIEW), np.abs(push) > 0.6 * hollow


def test_many_features_that_are_all_a_little_off_are_one_suspect_and_hide_no_dent():
    result = detect(studded(1, 0.5, (20, 7))[0], nominal=studded(0)[0])
    assert [each.depth for each in result.defects] == pytest.approx([0.5], rel=0.15)
    assert [each.reason for each in result.suspects].count(REASONS[Doubt.ELSEWHERE]) == 1


def test_a_dent_on_one_of_those_features_is_not_dismissed_with_them():
    scan, core = studded(1, 1, (10, 0))
    result = detect(scan, nominal=studded(0)[0])
    [group] = [each for each in result.suspects if each.reason == REASONS[Doubt.ELSEWHERE]]
    [own] = [each for each in (*result.defects, *result.suspects) if core[each.indices].any()]
    assert own is not group
    assert own.depth == pytest.approx(1, rel=0.2)


def test_a_dent_beside_a_shadow_of_the_good_scan_is_not_dismissed_with_them():
    (scan, core), good = studded(1, 1, (20, 7)), studded(0)[0]
    seen = np.hypot(scan.points[:, 0] - 22.5, scan.points[:, 1] - 7) > 1.5
    good = replace(good, points=good.points[np.hypot(*(good.points[:, :2] - (20, 7)).T) > 4])
    result = detect(replace(scan, points=scan.points[seen]), nominal=good)
    [own] = [each for each in result.suspects if core[seen][each.indices].any()]
    assert own.reason == REASONS[Doubt.UNSEEN]
    assert own.depth == pytest.approx(1, rel=0.2)


def test_a_featured_scan_scores_the_same_when_it_is_turned_and_shuffled():
    scan, rng = union(0)[0], np.random.default_rng(0)
    turn, order = Rotation.random(random_state=1), rng.permutation(len(scan))
    view = np.r_[turn.apply(scan.viewpoint[:3].copy()), scan.viewpoint[3]]
    other = Scan(turn.apply(scan.points[order]), viewpoint=view)
    assert np.array_equal(detect(other).scores, detect(scan).scores[order])


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="The other processor is an x86.")
def test_a_featured_scan_scores_the_same_on_another_processor(tmp_path):
    script = "import sys, numpy; from rakelight.core import detect, samples\n"
    script += "numpy.save(sys.argv[1], detect(samples.sample('union', 25_000)).scores)"
    older = os.environ | {"OPENBLAS_CORETYPE": "Nehalem"}
    subprocess.run([sys.executable, "-c", script, tmp_path / "scores.npy"], env=older, check=True)
    assert detect(sample("union", 25_000)).scores == pytest.approx(np.load(tmp_path / "scores.npy"), abs=1e-3)
