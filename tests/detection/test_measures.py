"""Measures against shapes whose answers are known."""

import numpy as np
import pytest

from rakelight.core import Inspector, detect
from tests.detection import shapes
from tests.detection.shapes import dent, pit, posed, scanned, scratch

TOP = (0, 0, 25)


def only_defect(shape, height, **options):
    (defect,) = detect(scanned(shape, (TOP, height), count=60_000, **options)[0]).defects
    return defect


@pytest.mark.parametrize("shape", [shapes.plate, shapes.ball])
def test_a_pit_is_half_an_ellipsoid(shape):
    found = only_defect(shape, pit(4, 0.8))
    assert found.kind == "pit"
    assert found.depth == pytest.approx(0.8, rel=0.04)
    assert (found.length, found.width) == pytest.approx((8, 8), rel=0.06)
    assert found.area == pytest.approx(np.pi * 16, rel=0.1)
    assert found.volume == pytest.approx(2 / 3 * np.pi * 16 * 0.8, rel=0.1)
    assert found.normal == pytest.approx((0, 0, 1), abs=0.06)


def test_an_oval_dent():
    found = only_defect(shapes.plate, lambda u, v: dent(1, 0.5)(u / 9, v / 5), noise=0.002)
    assert found.kind == "dent"
    assert found.length / found.width == pytest.approx(9 / 5, rel=0.06)
    assert found.volume == pytest.approx(0.5 * 45 * (np.pi / 2 - 2 / np.pi), rel=0.06)
    assert found.position == pytest.approx((0, 0, -0.5), abs=0.5)


@pytest.mark.parametrize("bend", [1e6, 25, 10])
def test_the_length_of_a_scratch_follows_its_curve(bend):
    found = only_defect(shapes.plate, scratch(36, 2, 0.3, bend))
    assert found.kind == "scratch"
    assert found.length == pytest.approx(36, rel=0.05)
    assert found.width == pytest.approx(1.9, rel=0.15)


@pytest.mark.parametrize("height", [dent(7, 0.2), scratch(24, 2.5, 0.2)], ids=["dent", "scratch"])
def test_noise_does_not_inflate_the_depth(height):
    depths = [only_defect(shapes.plate, height, seed=seed).depth for seed in range(4)]
    assert np.mean(depths) == pytest.approx(0.2, rel=0.06)


def test_depth_barely_moves_with_lam():
    inspector = Inspector(scanned(shapes.ball, (TOP, dent(6, 0.5)), count=40_000)[0])
    depths = [inspector.run(lam=lam).defects[0].depth for lam in (3, 8, 20)]
    assert depths == pytest.approx([0.5] * 3, rel=0.06)
    assert np.ptp(depths) < 0.01


def test_measures_follow_the_unit_and_not_the_pose():
    points, _ = scanned(shapes.ball, (TOP, pit(4, 0.8)))
    (first,), (other,) = detect(points).defects, detect(posed(points) / 1000).defects
    assert (other.depth, other.length) == pytest.approx((first.depth / 1e3, first.length / 1e3), rel=1e-3)
    assert (other.area, other.volume) == pytest.approx((first.area / 1e6, first.volume / 1e9), rel=1e-3)
    assert other.position == pytest.approx(posed(first.position) / 1000, abs=1e-6)


def test_a_section_shows_the_scan_below_its_curved_reference():
    section = only_defect(shapes.ball, dent(6, 0.5)).section
    assert (np.diff(section.distance) > 0).all()
    assert section.distance[0] < -6 < 6 < section.distance[-1]
    assert section.reference == pytest.approx(np.sqrt(625 - section.distance**2) - 25, abs=0.08)
    assert section.scan - section.reference == pytest.approx(dent(6, 0.5)(section.distance, 0), abs=0.12)


def test_a_dent_too_faint_to_find_is_measured_once_it_is_painted():
    points, moved = scanned(shapes.plate, (TOP, dent(10, 0.04)), count=40_000)
    result = detect(points, lam=200)
    (found,) = result.relabelled(moved < 0).defects
    assert found.depth == pytest.approx(0.04, rel=0.25)


def test_a_single_labelled_point_is_a_defect_with_a_size():
    points, _ = scanned(shapes.plate, *(((x, 0, 0), pit(2, 0.5)) for x in (-20, 0, 20)))
    result = detect(points)
    for row in (0, result.defects[2].indices[0]):
        (found,) = result.relabelled(np.arange(len(points)) == row).defects
        assert list(found.indices) == [row]
        assert min(found.depth, found.width, found.area) > 0


def test_a_dent_and_the_bump_beside_it_are_two_defects():
    points, _ = scanned(shapes.plate, ((-4, 0, 0), dent(5, 0.5)), ((4, 0, 0), dent(5, -0.3)))
    assert [defect.kind for defect in detect(points).defects] == ["dent", "bump"]
