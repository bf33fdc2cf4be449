"""Flutes and lobes have no edge, and repeat all the same."""

import numpy as np
import pytest

from rakelight.core import Scan, detect
from rakelight.core.inspection.findings import inspect
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.samples import sample
from tests.detection.shapes import dent, dice, grid, heights, posed, saddle, scanned


def fluted_dish(count, rng):
    def flutes(x, y):
        radius = np.hypot(x, y)
        return radius**2 / 130 + 0.8 * np.cos(14 * np.arctan2(y, x)) * np.clip((radius - 12) / 25, 0, 1)

    uv = grid(round(count * 4 / np.pi), rng)
    return heights(flutes, uv[np.hypot(*uv.T) < 40])


def egg_crate(count, rng):
    return heights(lambda x, y: 1.2 * np.sin(x / 3.5) * np.sin(y / 3.5), grid(count, rng))


def mirrored(count, rng):
    return heights(
        lambda x, y: 1.5 * np.sin(x / 5 + y * y / 300) + np.cos(y / 4.3 + x * y / 200), grid(count, rng)
    )


def judged(points, limit):
    return inspect(Scan(posed(points), unit="mm"), tolerances=Tolerances(max_depth_mm=limit))


@pytest.mark.parametrize("shape", [fluted_dish, egg_crate])
def test_a_dent_that_is_shallower_than_the_waves_is_found_and_measured(shape):
    points, moved = scanned(shape, ((22, -14, 4), dent(7, 0.5)), count=25_000)
    result = judged(points, 0.25).result
    (found,) = result.defects
    assert found.depth == pytest.approx(0.5, rel=0.15)
    assert dice(result.labels, moved) > 0.85


def test_flawless_waves_pass_a_limit_far_below_their_height():
    assert judged(scanned(egg_crate, count=25_000)[0], 0.3).verdict.outcome == "pass"


@pytest.mark.parametrize("shape", [egg_crate, mirrored])
@pytest.mark.parametrize("radius", [12, 20])
def test_a_wide_dent_on_a_plane_of_symmetry_does_not_pass_as_its_own_twin(shape, radius):
    points, _ = scanned(shape, ((0, 0, 0), dent(radius, 1.2)), count=25_000)
    assert judged(points, 0.6).verdict.outcome != "pass"


def pressing(count, rng):
    """A pan with soft walls, and three ribs in its floor."""

    def height(x, y):
        rib = np.hypot(np.maximum(np.abs(x) - 13, 0), np.abs(y) - 12 * (np.abs(y) > 6))
        wall = (x**6 + (1.1 * y) ** 6) ** (1 / 6) - 32
        return 2.5 * np.tanh(wall / 4) + 0.6 * np.exp(-((rib / 1.8) ** 2))

    return heights(height, grid(count, rng))


@pytest.mark.parametrize("seed", range(3))
def test_the_three_ribs_of_a_pressing_are_design(seed):
    assert judged(scanned(pressing, count=30_000, seed=seed)[0], 0.4).verdict.outcome == "pass"


def test_two_equal_dents_between_the_ribs_of_a_pressing_are_both_found():
    blows = [((x, y, -2.5), dent(3, 0.6)) for x, y in ((-8, 6), (3, -6))]
    points, moved = scanned(pressing, *blows, count=30_000)
    result = judged(points, 0.3).result
    assert len(result.defects) == 2
    assert dice(result.labels, moved) > 0.8


def creased_panel(count, rng):
    return heights(
        lambda x, y: -x * x / 500 - y * y / 250 - 0.1 * np.hypot(y - 17 - x * x / 900, 1), grid(count, rng)
    )


@pytest.mark.parametrize("at", [(35, 33), (33, 35), (-34, 31), (36, 29), (-31, 34), (37, 36)])
def test_a_wide_dent_in_the_corner_beyond_a_styling_line_does_not_pass(at):
    points, _ = scanned(creased_panel, ((*at, -8), dent(22, 1.6)), count=30_000, noise=0.012)
    assert judged(points, 0.8).verdict.outcome != "pass"


def test_a_wide_dent_with_half_a_ring_in_the_corner_of_a_free_form_does_not_pass():
    points, _ = scanned(saddle, ((-33, -35, -2), dent(22, 2.0)), count=30_000, noise=0.012)
    assert judged(points, 1.0).verdict.outcome != "pass"


@pytest.mark.parametrize(("count", "seed"), [(15_000, 0), (15_000, 2), (40_000, 1), (60_000, 0)])
def test_the_flank_of_a_free_form_along_its_border_is_no_defect(count, seed):
    assert not detect(sample("panel", count, seed, defects=False)).defects


def test_like_cones_on_a_noisy_free_form_are_no_pattern():
    rng = np.random.default_rng(92)
    xy, height = rng.uniform(-20, 20, (22_000, 2)), rng.uniform(0.4, 2)
    z = sum(height * rng.normal() * np.sin(xy @ rng.normal(0, 0.14, 2) + rng.uniform(0, 7)) for _ in range(5))
    cones = [(-11.0, 0.9), (1.4, -12.4), (-12.0, 8.3), (-6.4, 15.7)]
    for centre in cones:
        z += 4 * np.clip(1 - np.hypot(*(xy - centre).T) / 2, 0, 1)
    assert len(judged(np.c_[xy, z + rng.normal(0, 0.12, len(z))], 2).result.defects) == len(cones)
