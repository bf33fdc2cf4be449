"""What repeats is design, and damage on it is measured against the feature as it should be."""

import numpy as np
import pytest

from rakelight.core import Inspector, detect
from rakelight.core.samples import LABEL_FIELD, generate, sample
from rakelight.core.settings import FRAMEWORKS
from rakelight.core.surface.building import build_surface
from tests.detection import shapes
from tests.detection.shapes import dent, dice, pit, posed, scanned, scratch

FEATURED = ["gear", "bolt", "riveted"]


@pytest.mark.parametrize("name", FEATURED)
def test_damage_on_features_is_found_and_measured_in_every_framework(name):
    made = generate(name)
    inspector = Inspector(posed(made.scan.points.copy()))
    for framework in FRAMEWORKS:
        result = inspector.run(framework=framework)
        assert len(result.defects) == len(made.defects)
        assert result.assessed.mean() > 0.95
        assert result.labels[made.scan.fields[LABEL_FIELD] == 0].mean() < 0.003
        for true in made.defects:
            found = result.defects[np.bincount(result.defect_id[true.indices])[1:].argmax()]
            assert found.depth == pytest.approx(true.depth, rel=0.15)


@pytest.mark.parametrize("name", FEATURED)
def test_flawless_features_are_sound(name):
    result = detect(sample(name, defects=False))
    assert result.defects == result.suspects == ()
    assert result.assessed.mean() > 0.95


def test_rivets_are_listed_as_one_group_and_a_dent_among_them_has_twins():
    result = detect(sample("riveted"))
    assert len(result.features) >= 30
    assert {feature.group for feature in result.features} == {1}
    assert np.median([feature.height for feature in result.features]) == pytest.approx(0.9, rel=0.15)
    assert len(result.defects[0].twins) == len(result.defects[0].section.twins) >= 2


def test_one_mark_at_random_places_is_damage():
    places = (-29, -24), (-11, 27), (4, -9), (27, 17), (19, -30), (-24, 3), (31, -8)
    points, moved = scanned(shapes.plate, *(((x, y, 0), dent(4, 0.4)) for x, y in places), count=30_000)
    result = detect(points)
    assert len(result.defects) == len(places)
    assert dice(result.labels, moved) > 0.95
    assert result.features == ()


@pytest.mark.parametrize("seed", range(3))
def test_specks_of_texture_do_not_make_like_pits_a_pattern(seed):
    places = (-29, -24), (-11, 27), (4, -9), (27, 17), (19, -30)
    points, moved = scanned(shapes.saddle, *(((x, y, 0), pit(3, 0.8)) for x, y in places), seed=seed)
    rng = np.random.default_rng(seed)
    points[:, 2] += 0.12 * (rng.random(len(points)) < 0.02)
    result = detect(points)
    assert result.labels[moved < -0.3].mean() > 0.95
    assert result.features == ()


def test_sharp_edges_and_bolt_holes_raise_no_alarm():
    made = generate("flange")
    assert len(detect(made.scan).defects) == len(made.defects)


def test_a_scratch_along_a_slide_is_not_its_own_twin():
    def tube(count, rng):
        return shapes.turned([(15, 40), (15, -40)], count, rng)

    points, moved = scanned(tube, ((0, 15, 0), lambda u, v: scratch(44, 2.5, 0.4)(v, u)), count=30_000)
    assert dice(detect(points).labels, moved) > 0.9


def test_a_groove_all_round_a_tube_is_a_suspect():
    z = np.linspace(60, -60, 241)
    profile = np.c_[20 + dent(18, 1.0)(z - 10, 0), z]
    result = detect(scanned(lambda count, rng: shapes.turned(profile, count, rng))[0])
    assert result.defects == ()
    assert result.suspects[0].depth == pytest.approx(1, rel=0.15)


def test_a_knock_on_an_edge_is_measured_against_the_rest_of_that_edge():
    points, _ = scanned(shapes.puck, count=40_000)
    push = -dent(4, 0.8)(np.linalg.norm(points - (30, 0, -14), axis=1), 0)
    result = detect(points + push[:, None] * shapes.unit(np.array([-1, 0, 1])))
    (found,) = result.defects
    assert result.labels[push > 0.3].mean() > 0.8
    assert found.depth == pytest.approx(0.8 / 2**0.5, rel=0.2)


def test_a_thread_that_is_barely_resolved_keeps_its_sites():
    for seed in range(2):
        assert len(build_surface(sample("bolt", 20_000, seed, defects=False).points).sites) > 15_000


@pytest.mark.parametrize("seed", [0, 2, 4])
def test_a_thread_whose_flanks_thin_out_between_views_has_no_mark(seed):
    rng, count, pitch = np.random.default_rng(seed), 70_000, 2.5
    turn, z = rng.uniform(0, 2 * np.pi, count), rng.uniform(-15, 15, count)
    phase = (z - pitch * turn / (2 * np.pi)) % pitch - pitch / 2
    radius = 10 - 1.7 * np.clip(np.abs(phase), 0.07 * pitch, 0.4 * pitch)
    seen = (phase < 0) | (np.abs(np.cos(2 * turn)) > 3 * rng.random(count))
    points = np.c_[radius * np.cos(turn), radius * np.sin(turn), z] + rng.normal(0, 0.008, (count, 3))
    result = detect(points[seen])
    assert not result.defects
    assert not result.suspects
    assert result.assessed.mean() > 0.95
