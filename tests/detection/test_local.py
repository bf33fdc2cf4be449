import subprocess
import sys
from typing import get_args

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rakelight.core import Inspector, detect
from rakelight.core.evaluation.metrics import Confusion
from rakelight.core.samples import LABEL_FIELD, SAMPLES, sample
from rakelight.core.settings import Descriptor, OutlierModel
from tests.detection import shapes


def sheet(side=90, noise=0.02, ribs=0.0, dents=((30, 40), (65, 60)), depth=0.6):
    """A square grid of unit spacing with round dents of radius 5, and its true labels."""
    xy = np.mgrid[:side, :side].reshape(2, -1).T.astype(float)
    dip = sum(
        (np.maximum(1 - np.sum((xy - at) ** 2, axis=1) / 25, 0) ** 2 for at in dents), np.zeros(len(xy))
    )
    z = np.random.default_rng(0).normal(ribs * np.sin(xy @ [0.64, 0.27]) - depth * dip, noise)
    return np.c_[xy, z], np.select([dip > 0.1, dip == 0], [1, 0], -1)


def local(points, **changes):
    return detect(points, framework="local", **changes)


@pytest.mark.parametrize("model", get_args(OutlierModel))
@pytest.mark.parametrize("descriptor", get_args(Descriptor))
def test_every_descriptor_and_model_finds_dents(descriptor, model):
    points, truth = sheet(side=76, depth=1.0)
    result = local(points, descriptor=descriptor, outlier_model=model)
    assert Confusion.of(result.labels, truth).dice > 0.6
    assert np.array_equal(result.labels, result.scores > result.settings.lam)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_flawless_part_raises_no_alarm(name):
    result = local(sample(name, 15_000, defects=False))
    assert not result.labels.any()
    assert result.assessed.mean() > 0.5


def test_edges_and_bolt_holes_are_left_alone_and_defects_between_them_are_found():
    scan = sample("flange", 40_000)
    result, (x, y, z) = local(scan), np.abs(scan.points.T)
    assert Confusion.of(result.labels, scan.fields[LABEL_FIELD]).dice > 0.8
    rims = (np.hypot(x, y) > 61.5) | (np.hypot(x - 34, y - 34) < 6)
    assert not result.labels[rims & (np.abs(z - 12) < 0.5)].any()


@pytest.mark.parametrize("dents", [(), ((30, 40),)])
def test_an_exact_plane_has_only_its_dents(dents):
    result = local(sheet(noise=0, dents=dents)[0])
    assert len(result.defects) == len(dents)
    assert result.assessed.mean() > 0.95


def test_dents_are_found_among_ribs():
    points, truth = sheet(side=150, ribs=0.4, depth=1.0)
    found = Confusion.of(local(points, outlier_model="neighbours", lam=2.5).labels, truth)
    assert found.miss_rate < 0.3
    assert found.false_positive_rate < 0.02


def test_a_dent_in_steep_corrugations_is_found():
    rng = np.random.default_rng(0)
    xy = rng.uniform(0, 60, (20_000, 2))
    dip = np.maximum(1 - np.sum((xy - 25) ** 2, axis=1) / 16, 0) ** 2
    result = local(np.c_[xy, rng.normal(0.8 * np.sin(1.2 * xy[:, 0]) - 0.8 * dip, 0.01)])
    assert result.labels[dip > 0.5].mean() > 0.9
    assert result.labels[dip == 0].mean() < 0.005


def test_stray_points_are_neither_defects_nor_sound():
    points = sheet(dents=())[0]
    points[::400, 2] += np.linspace(8, 30, len(points[::400]))
    result = local(points)
    assert not result.labels.any()
    assert not result.assessed[::400].any()


def test_labels_ignore_rigid_motion_unit_and_order():
    points, truth = sheet()
    order = np.random.default_rng(1).permutation(len(points))
    first = local(points).labels
    moved = local(Rotation.from_rotvec([1, 2, 0.5]).apply(points[order]) / 1000 + [40, -7, 3]).labels
    assert Confusion.of(first, truth).dice > 0.7
    assert Confusion.of(moved, first[order].astype(int)).dice > 0.9


def test_each_slider_acts_and_leaves_no_trace():
    inspector = Inspector(sheet()[0])
    first = inspector.run(framework="local")
    for change in ({"lam": 10}, {"k": 2 * first.settings.k}, {"smoothness": 4}):
        moved = inspector.run(first.settings, **change)
        assert moved.labels.sum() < first.labels.sum() or not np.allclose(moved.scores, first.scores)
        assert np.array_equal(moved.scores, local(inspector.scan, **change).scores)


@pytest.mark.parametrize("k", [8, 100_000_000])
@pytest.mark.parametrize("smoothness", [0.01, 100])
def test_the_ends_of_the_sliders_work_on_the_smallest_scan(k, smoothness):
    assert np.isfinite(local(sheet(side=15)[0], k=k, smoothness=smoothness).scores).all()


def test_scikit_learn_is_imported_only_on_use():
    code = "import sys, rakelight.core.frameworks.local; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def grained(*spots, side=110):
    """A sheet with a fine grain that is missing within each spot, and each point's distance outside them."""
    rng = np.random.default_rng(0)
    xy = np.mgrid[:side, :side].reshape(2, -1).T + rng.uniform(-0.2, 0.2, (side**2, 2))
    outside = np.min([np.linalg.norm(xy - at, axis=1) - radius for *at, radius in spots], axis=0)
    grain = 0.15 * np.sin(xy @ [0.9, 0.5]) * np.sin(xy @ [-0.3, 0.6])
    return np.c_[xy, rng.normal(grain * np.clip(outside, 0, 1), 0.01)], outside


def test_lost_texture_is_found_though_it_has_no_depth():
    points, outside = grained((45, 60, 11))
    result = local(points)
    assert result.labels[outside < -3].mean() > 0.9
    assert not result.labels[outside > 3].any()


def test_a_rough_patch_on_a_smooth_face_is_found_where_the_reference_finds_nothing():
    points = sheet(dents=())[0]
    outside = np.linalg.norm(points[:, :2] - (40, 50), axis=1) - 10
    points[:, 2] *= np.where(outside < 0, 3, 1)
    inspector = Inspector(points)
    result = inspector.run(framework="local")
    assert result.labels[outside < -3].mean() > 0.8
    assert not result.labels[outside > 3].any()
    assert not inspector.run().labels.any()


def test_a_row_of_like_smooth_pads_is_design():
    assert not local(grained((22, 55, 8), (55, 55, 8), (88, 55, 8))[0]).labels.any()


def test_the_crease_at_the_foot_of_a_part_is_no_change_of_texture():
    assert not local(shapes.posed(shapes.scanned(shapes.on_table, count=30_000, seed=7)[0])).labels.any()
