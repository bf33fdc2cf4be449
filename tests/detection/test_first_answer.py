"""The default answer of the two frameworks that fit a reference."""

import numpy as np
import pytest

from rakelight.core import Inspector, Scan, detect
from rakelight.core.samples import sample
from tests.detection import shapes
from tests.detection.shapes import NOISE, dent, dice, pit, posed, scanned, scratch

pytestmark = pytest.mark.parametrize("framework", ["decomposition", "latent"])

PLACES = {
    shapes.plate: (3, 4, 0),
    shapes.saddle: (3, 4, 0),
    shapes.line_scan: (3, 4, 2),
    shapes.ball: (0, 15, 20),
    shapes.torus: (30, 0, 14),
    shapes.bead: (-8, 4, 0),
    shapes.on_table: (3, 4, 12),
    shapes.puck: (20, 0, 0),
    shapes.shaft: (0, 0, 0),
    shapes.cup: (15, 0, 0),
}


@pytest.mark.parametrize("shape", PLACES)
def test_a_dent_is_found_and_designed_geometry_is_left_alone(framework, shape):
    points, moved = scanned(shape, (PLACES[shape], dent(5, 0.35)), count=30_000)
    result = detect(posed(points), framework=framework)
    assert len(result.defects) == 1
    assert dice(result.labels, moved) > 0.9
    assert result.assessed.mean() > (0.95 if shape in shapes.SMOOTH else 0.85)


@pytest.mark.parametrize("noise", [NOISE, 0, lambda points: 0.01 * 5 ** (points[:, 0] / 80 + 0.5)])
@pytest.mark.parametrize("shape", shapes.SMOOTH)
def test_a_flawless_part_raises_no_alarm_whatever_its_noise(framework, shape, noise):
    assert detect(scanned(shape, noise=noise)[0], framework=framework).defects == ()


def test_a_fine_scratch_and_a_pothole_are_found_together(framework):
    defects = ((-12, -8, 0), pit(14, 2.0)), ((20, 22, 0), scratch(24, 1.6, 0.2))
    points, moved = scanned(shapes.plate, *defects, count=60_000)
    result = detect(points, framework=framework)
    assert [defect.kind for defect in result.defects] == ["pit", "scratch"]
    assert dice(result.labels[points[:, 1] > 10], moved[points[:, 1] > 10]) > 0.9
    assert dice(result.labels, moved) > 0.97


def test_every_point_of_a_steep_cone_is_found(framework):
    cone = (0, 0, 0), lambda u, v: -np.clip(4 - 2 * np.hypot(u, v), 0, None)
    points, moved = scanned(shapes.saddle, cone, count=60_000)
    assert dice(detect(points, framework=framework).labels, moved) > 0.97


def test_a_scratch_narrower_than_a_site_is_not_passed_over(framework):
    def lipped(u, v):
        return 0.3 * (np.abs(u) < 20) * (np.abs(v) < 0.3) * np.where(np.abs(v) < 0.1, -1, 0.5)

    points, moved = scanned(shapes.saddle, ((0, 0, 0), lipped), count=200_000, noise=0.01)
    result = detect(points, framework=framework)
    listed = np.concatenate([each.indices for each in (*result.defects, *result.suspects)])
    assert np.isin(np.flatnonzero(moved < 0), listed).mean() > 0.7
    assert max(each.depth for each in (*result.defects, *result.suspects)) == pytest.approx(0.3, rel=0.2)
    assert (result.assessed & ~result.labels)[moved < 0].mean() < 0.2


def test_texture_raises_no_alarm_and_hides_no_dent(framework):
    points, moved = scanned(shapes.saddle, ((3, 4, 0), dent(6, 0.4)), count=40_000, noise=0.01)
    rng = np.random.default_rng(1)
    waves = shapes.unit(rng.normal(size=(2, 60)).T).T * rng.uniform(1, 3, 60)
    points[:, 2] += np.sin(points[:, :2] @ waves + rng.uniform(0, 7, 60)).sum(axis=1) * NOISE / 30**0.5
    result = detect(points, framework=framework)
    assert len(result.defects) == 1
    assert dice(result.labels, moved) > (0.8 if framework == "latent" else 0.85)


def test_stray_points_are_neither_defects_nor_sound(framework):
    points, _ = scanned(shapes.plate)
    rng = np.random.default_rng(0)
    strays = rng.choice(len(points), 80, replace=False)
    points[strays, 2] += rng.uniform(0.5, 12, 80)
    points[strays[0]] = 1e7
    result = detect(points, framework=framework)
    assert result.defects == ()
    assert not result.assessed[strays].any()
    assert result.assessed.mean() > 0.98


def test_the_terraces_of_rounded_depths_are_no_defects(framework):
    def swell(count, rng):
        return shapes.heights(lambda x, y: 0.16 * np.sin(x / 9) * np.sin(y / 11), shapes.grid(count, rng))

    points, _ = scanned(swell, ((3, 4, 0), pit(3, 0.6)), noise=0.002)
    points[:, 2] = np.round(points[:, 2], 1)
    (found,) = detect(posed(points), framework=framework).defects
    assert found.depth == pytest.approx(0.6, abs=0.1)


def test_a_height_map_on_any_scale_gives_the_same_defect(framework):
    points, moved = scanned(shapes.plate, ((3, 4, 0), dent(6, 0.4)))
    points[:, :2] = np.c_[np.arange(len(points)) % 141, np.arange(len(points)) // 141]
    result = detect(Scan(points * (1, 1, 5000), height_map=True), framework=framework)
    (found,) = result.defects
    assert dice(result.labels, moved) > 0.95
    assert found.depth == pytest.approx(0.4 * 5000, rel=0.08)
    assert found.position[2] == pytest.approx(-0.4 * 5000, rel=0.2)
    assert "height scale" in result.notices[-1]


@pytest.mark.parametrize("count", [20_000, 30_000, 60_000])
def test_a_small_pocket_is_left_for_a_person_to_judge(framework, count):
    points, moved = scanned(shapes.plate, ((0, 0, 0), lambda u, v: -1.0 * (np.hypot(u, v) < 5)), count=count)
    result = detect(points, framework=framework)
    assert not result.assessed[moved < 0].any()
    (suspect,) = result.suspects
    assert suspect.depth == pytest.approx(1, rel=0.05)
    assert "machine" in suspect.reason


def test_the_detectable_depth_is_what_it_says(framework):
    limit = detect(scanned(shapes.plate)[0], framework=framework).facts.detectable_depth
    for factor, count in ((0.25, 0), (1.5, 1)):
        points, _ = scanned(shapes.plate, ((0, 0, 0), pit(2, factor * limit)))
        assert len(detect(points, framework=framework).defects) == count


def test_k_chooses_which_sizes_are_looked_for(framework):
    points, moved = scanned(shapes.plate, ((-10, 0, 0), dent(22, 1.0)), ((28, 20, 0), pit(1.2, 0.2)))
    inspector, wide = Inspector(points), (moved < -0.3) & (points[:, 0] < 15)
    first = inspector.run(framework=framework)
    assert len(first.defects) == 2
    assert not inspector.run(framework=framework, k=first.settings.k // 64).labels[wide].any()
    assert inspector.run(framework=framework, k=first.settings.k * 8).labels[wide].all()


@pytest.mark.parametrize("seed", [0, 2])
def test_the_first_sample_has_no_mark_when_it_is_flawless(framework, seed):
    """Its free form nearly slides along itself, and its bulge runs out at the border."""
    result = detect(sample(seed=seed, defects=False), framework=framework)
    assert result.defects == result.suspects == ()


def test_the_floor_of_a_dent_that_its_twins_cannot_reach_is_flagged(framework):
    points, moved = scanned(shapes.plate, ((-10, 0, 0), dent(22, 1.0)), ((28, 20, 0), pit(1.2, 0.2)))
    assert detect(points, framework=framework).labels[moved < -0.3].all()


def test_a_suspect_has_measures_and_a_section(framework):
    points, _ = scanned(shapes.plate, ((0, 0, 0), lambda u, v: -1.0 * (np.hypot(u, v) < 5)))
    measures = detect(points, framework=framework).suspect.measures
    assert (measures.length, measures.width) == pytest.approx((10, 10), rel=0.1)
    assert np.nanmax(measures.section.reference - measures.section.scan) == pytest.approx(1, rel=0.1)
