"""Loose points change nothing, and the floor under the noise is what the scanner can resolve."""

import numpy as np
import pytest
from scipy.ndimage import zoom

from rakelight.core import detect
from rakelight.core.samples import sample
from rakelight.core.surface.building import build_surface
from rakelight.core.surface.thinning import pyramid

X, Y = np.mgrid[:120, :120].reshape(2, -1).astype(float)


def floor_of(points):
    surface = build_surface(points)
    assert (surface.resolution >= surface.floor).all()
    return surface.floor * surface.frame.scale


def loose(kind, part, rng):
    low, high = part.min(axis=0), part.max(axis=0)
    if kind == "scraps of a table":
        return np.c_[rng.uniform(low[:2], high[:2], (14, 2)), np.full(14, low[2] - 30)]
    clump = np.c_[rng.uniform(0, 8, (30, 2)), rng.normal(0, 0.02, 30)]
    places = {"beside": np.add(high, (40, 40, -10)), "above": (20, 10, 25), "far away": 30 * high}
    return clump + places[kind]


@pytest.mark.parametrize("kind", ["scraps of a table", "beside", "above", "far away"])
def test_loose_points_are_strays_and_leave_the_surface_as_it_was(kind):
    part = sample("panel", 12_000).points
    both = np.r_[part, loose(kind, part, np.random.default_rng(0))]
    alone, surface = build_surface(part), build_surface(both)
    assert (surface.place[len(part) :] < 0).all()
    assert np.array_equal(surface.sites, alone.sites)


def test_loose_points_leave_the_defects_as_they_were():
    part, rng = sample("panel", 12_000).points, np.random.default_rng(1)
    both = np.r_[part, loose("scraps of a table", part, rng), loose("beside", part, rng)]
    alone, result = detect(part), detect(both)
    assert alone.defects
    assert result.strays[len(part) :].all()
    assert np.array_equal(result.defect_id[: len(part)], alone.defect_id)
    assert np.array_equal(result.assessed[: len(part)], alone.assessed)


@pytest.mark.parametrize("rise", [-25, -14, 14])
@pytest.mark.parametrize("unseen", [0, 4, 9])
def test_a_pits_floor_or_a_pins_tip_is_not_loose(rise, unseen):
    radius = np.hypot(X - 50, Y - 70)
    points = np.c_[X, Y, rise * (radius < 3.5) + np.random.default_rng(0).normal(0, 0.02, len(X))]
    seen = (radius < 3.5) | (radius >= 3.5 + unseen)
    assert (build_surface(points[seen]).place[radius[seen] < 3.5] >= 0).all()


def test_one_sparse_site_swallows_no_others():
    surface = build_surface(np.c_[X, Y, np.random.default_rng(0).normal(0, 0.02, len(X))])
    pitch = surface.pitch.copy()
    pitch[0] *= 1000
    assert len(pyramid(surface.sites, surface.links, pitch)[1].sites) > 0.9 * len(surface.level(1).sites)


@pytest.mark.parametrize("seed", range(4))
def test_the_floor_of_a_voxel_staircase_follows_the_voxel(seed):
    voxels = np.moveaxis(np.indices((70,) * 3), 0, -1) - np.random.default_rng(seed).uniform(34, 35, 3)
    full = np.linalg.norm(voxels, axis=-1) < 32
    faces = [voxels[full != np.roll(full, -1, axis)] + np.eye(3)[axis] / 2 for axis in range(3)]
    assert floor_of(np.concatenate(faces)) == pytest.approx(0.2, rel=0.05)


@pytest.mark.parametrize(("spots", "fold", "order"), [(40, 4, 3), (24, 7, 3), (24, 7, 1)])
def test_interpolated_depth_is_no_better_than_its_measurements(spots, fold, order):
    depth = zoom(np.random.default_rng(0).normal(0, 0.4, (spots, spots)), fold, order=order)
    assert 0.15 < floor_of(np.c_[np.indices(depth.shape).reshape(2, -1).T, depth.ravel()]) < 0.4


@pytest.mark.parametrize("period", [9, 16])
def test_a_texture_that_repeats_is_no_error(period):
    ribs, across = np.sin(2 * np.pi * (X + Y / 3) / period), np.sin(2 * np.pi * Y / period)
    assert max(floor_of(np.c_[X, Y, ribs]), floor_of(np.c_[X, Y, ribs * across])) < 0.01


def test_the_rows_of_a_raster_are_no_terraces_of_rounded_depth():
    """On a steep wall the nearest points all lie in one row, and so in one exact plane."""
    wall = 6 * np.clip(X - 100, 0, 6) * (Y < 14)
    assert floor_of(np.c_[X, Y, wall + np.random.default_rng(0).normal(0, 0.02, len(X))]) < 0.02


@pytest.mark.parametrize("seed", range(3))
def test_sheer_steps_are_no_defects(seed):
    heights = 3.0 * (np.abs(X - 60) < 45) + np.random.default_rng(seed).normal(0, 0.04, len(X))
    assert not detect(np.c_[X, Y, heights]).defects


def test_a_second_pass_above_sound_surface_is_no_defect():
    rng = np.random.default_rng(0)
    points = np.c_[X, Y, (X - 60) * (Y - 60) / 400 + rng.normal(0, 0.05, len(X))]
    second = points[np.hypot(X - 50, Y - 70) < 18] + (0.1, -0.1, 0.8)
    assert not detect(np.r_[points, second]).defects


def test_rivets_beside_a_lap_joint_are_no_scratch():
    x, y = np.mgrid[-120:120:0.8, -70:70:0.8].reshape(2, -1)
    rivets = 0.9 * np.maximum(1 - ((x % 24 - 12) ** 2 + (y - 12) ** 2) / 16, 0)
    heights = rivets + np.tanh(2 * y) / 2 - y * y / 3000 + np.random.default_rng(0).normal(0, 0.035, len(x))
    assert not detect(np.c_[x, y, heights]).defects
