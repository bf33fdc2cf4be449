from itertools import combinations

import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from rakelight.core.frameworks.local.histograms import PFH_BINS, PFH_REACH, angles, fpfh, pfh, places
from rakelight.core.frameworks.local.neighbourhoods import Pairs
from rakelight.core.frameworks.local.voting import saliencies
from tests.benchmarks.btf import published_fpfh


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@pytest.fixture
def cloud():
    """Points near a sphere, with normals so rough that their angles fill many bins."""
    rng = np.random.default_rng(0)
    directions = unit(rng.normal(size=(150, 3)))
    return rng.normal(directions, 0.05), unit(rng.normal(directions, 0.4))


def within(points, radius):
    gaps = np.linalg.norm(points[:, None] - points, axis=2)
    near = (gaps > 0) & (gaps < radius)
    start = np.r_[0, np.cumsum(near.sum(axis=1))]
    return Pairs(np.int32(start), np.int32(near.nonzero()[1]), np.float32(gaps[near] / radius) ** 2, radius)


def darboux(points, normals, i, j):
    """Equations 14 to 19, as printed but for the length of v."""
    line = unit(points[j] - points[i])
    if abs(normals[i] @ line) < abs(normals[j] @ line):
        i, j, line = j, i, -line
    u = normals[i]
    v = unit(np.cross(line, u))
    w = np.cross(u, v)
    return v @ normals[j], u @ line, np.arctan2(w @ normals[j], u @ normals[j])


def test_fpfh_follows_the_equations(cloud):
    points, normals = cloud
    gaps, near = cKDTree(points).query(points, range(2, 13))
    spfh = np.zeros((len(points), 3, 11))
    for i, row in enumerate(near):
        found = np.array([darboux(points, normals, i, j) for j in row])
        spfh[i] = [np.histogram(found[:, a], 11, (-end, end))[0] / 11 for a, end in enumerate((1, 1, np.pi))]
    expected = [spfh[i] + np.average(spfh[row], 0, gaps[i] ** -2) for i, row in enumerate(near)]
    np.testing.assert_allclose(published_fpfh(points, normals, 12), expected, atol=1e-5)


def test_fpfh_equals_open3d(cloud):
    open3d = pytest.importorskip("open3d", exc_type=ImportError)
    theirs = open3d.geometry.PointCloud()
    theirs.points, theirs.normals = map(open3d.utility.Vector3dVector, cloud)
    feature = open3d.pipelines.registration.compute_fpfh_feature(
        theirs, open3d.geometry.KDTreeSearchParamKNN(20)
    )
    expected = (
        np.asarray(feature.data).T.reshape(-1, 3, 11)[:, [1, 2, 0]] / 100
    )  # theirs has θ first, in percent
    np.testing.assert_allclose(published_fpfh(*cloud, 20), expected, atol=1e-5)


def test_pfh_counts_every_pair_among_the_members(cloud):
    points, normals = cloud
    pairs, ends = within(points, 1.2), np.array([1, 1, np.pi])
    bins = np.floor(PFH_BINS * (angles(points, normals, pairs) / ends + 1) / 2)
    histograms = pfh(pairs, np.float32(bins), np.ones(len(bins), np.float32))
    for i in range(0, len(points), 15):
        weight = 1 - np.sum((points - points[i]) ** 2, axis=1) / (PFH_REACH * pairs.radius**2)
        weight[i] = np.delete(weight, i).max()
        members = list(combinations(np.flatnonzero(weight > 0), 2))
        found = np.array([darboux(points, normals, *pair) for pair in members])
        expected = np.histogramdd(found, PFH_BINS, np.c_[-ends, ends], weights=weight[members].prod(axis=1))[
            0
        ]
        np.testing.assert_allclose(histograms[i], expected / expected.sum(), atol=1e-5)


def test_votes_agree_on_a_sphere_and_not_at_a_point_off_it(cloud):
    normals = unit(cloud[0])
    points, pairs = normals.copy(), within(normals, 0.8)
    weights = np.ones(len(pairs.to), np.float32)
    assert saliencies(points, normals, pairs, weights).max() < 1e-3
    points[7] *= 1.1
    spread = saliencies(points, normals, pairs, weights)[:, 0]
    assert spread.argmax() == 7
    assert spread[7] > 0.1


@pytest.mark.parametrize(
    "describe",
    [
        lambda cloud, pairs, weights: fpfh(pairs, places(angles(*cloud, pairs), 11), weights),
        lambda cloud, pairs, weights: pfh(pairs, places(angles(*cloud, pairs), 5), weights),
        lambda cloud, pairs, weights: saliencies(*cloud, pairs, weights),
    ],
    ids=["fpfh", "pfh", "tensor"],
)
def test_descriptors_ignore_rigid_motion_and_unit(cloud, describe):
    turn = Rotation.from_rotvec([0.3, -1.1, 2.0])
    moved = 1000 * turn.apply(cloud[0]) + [5e4, -2e5, 70], np.ascontiguousarray(turn.apply(cloud[1]))
    before, after = within(cloud[0], 1.0), within(moved[0], 1000.0)
    expected = describe(cloud, before, 1 - before.reach)
    assert expected.std(axis=0).max() > 0.01
    np.testing.assert_allclose(describe(moved, after, 1 - after.reach), expected, atol=1e-4)
