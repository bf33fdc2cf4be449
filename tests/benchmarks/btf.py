"""BTF (Horwitz and Hoshen, 2023) on geometry alone: a memory bank of FPFH features."""

import numpy as np
from scipy.spatial import cKDTree

from rakelight.core.frameworks.local.histograms import SPFH_BINS, angles, fpfh
from rakelight.core.frameworks.local.neighbourhoods import Pairs
from rakelight.core.surface.building import build_surface
from rakelight.core.surface.normals import tangent_planes
from tests.benchmarks.memory_bank import MemoryBank

NORMAL_POINTS, FEATURE_POINTS = 30, 100
RANGES = np.array([1, 1, np.pi])  # of α, φ and θ


def published_fpfh(points, normals, count):
    """(N, 3, 11) over the `count` nearest points, counting the point itself, with even bins."""
    gaps, near = cKDTree(points).query(points, range(2, count + 1))
    start, radius = np.arange(0, near.size + 1, count - 1, dtype=np.int32), 2 * gaps.max()
    pairs = Pairs(start, near.ravel().astype(np.int32), np.float32(gaps.ravel() / radius) ** 2, radius)
    bins = np.floor(SPFH_BINS * (angles(points, normals, pairs) / RANGES + 1) / 2)
    return fpfh(pairs, np.float32(bins), np.ones(near.size, np.float32))


def outward_normals(scan):
    """Towards the scanner if its place is known, and else out of the convex side."""
    points = scan.points - scan.points.mean(axis=0)
    normals = tangent_planes(points, cKDTree(points).query(points, NORMAL_POINTS)[1])[0]
    if scan.viewpoint is None:
        surface = build_surface(scan.points)
        site = cKDTree(surface.frame.outward(surface.sites)).query(scan.points)[1]
        out = surface.normals[site] @ surface.frame.axes.T
    else:
        out = scan.viewpoint[:3] - scan.viewpoint[3] * scan.points
    return normals * np.where(np.einsum("ij,ij->i", normals, out) < 0, -1, 1)[:, None]


def features(scan):
    """(N, 33)."""
    points = scan.points - scan.points.mean(axis=0)
    return published_fpfh(points / points.std(), outward_normals(scan), FEATURE_POINTS).reshape(len(scan), -1)


def btf(good):
    return MemoryBank(features, good)
