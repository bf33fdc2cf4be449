"""The quick searches find what a search of everything does."""

import numpy as np
import pytest
import trimesh
from scipy.spatial import cKDTree

from rakelight.core.nominal.hierarchy import TIE, crossings, hierarchy_of, nearest
from rakelight.core.surface.thinning import owners_of


def test_each_point_gets_its_nearest_seed_however_uneven_they_are():
    rng = np.random.default_rng(0)
    points, seeds = (
        (rng.normal(size=(count, 3)) * (1, 1, 0.01) * rng.choice([0.01, 1, 1, 30], (count, 1))).astype("f4")
        for count in (20_000, 2000)
    )
    assert np.array_equal(owners_of(points, seeds), cKDTree(seeds).query(points)[1])


@pytest.mark.parametrize("sections", [3, 200])
def test_the_nearest_of_long_thin_triangles_is_found_and_rays_cross_them(sections):
    mesh = trimesh.creation.cone(1, 0.5, sections, trimesh.transformations.euler_matrix(0.3, 0.5, 0.7))
    rng = np.random.default_rng(0)
    points, ways = rng.normal(0, 0.5, (2, 200, 3))
    hierarchy = hierarchy_of(np.array(mesh.triangles), np.array(mesh.face_normals))
    gaps = np.linalg.norm(nearest(hierarchy, points, None, np.inf)[1], axis=1)
    assert gaps == pytest.approx(trimesh.proximity.closest_point_naive(mesh, points)[1], rel=TIE - 1)
    inside = (np.vecdot(points[:, None] - mesh.triangles[:, 0], mesh.face_normals) < 0).all(axis=1)
    assert inside.any()
    assert np.array_equal(np.subtract(*crossings(hierarchy, points, ways)), inside)
