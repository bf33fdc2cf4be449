"""Every mark has one number, and neither a pattern nor a look-alike hides damage from it."""

import numpy as np
import pytest

from rakelight.core import Inspector, Scan, detect
from rakelight.core.estimates.estimate import NOTABLE, SIGNIFICANT
from rakelight.core.inspection.findings import inspect
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.marks.evidence import evidence_of
from rakelight.core.marks.table import COLUMNS, MARK, Kind
from rakelight.core.samples import sample
from rakelight.core.surface.building import build_surface
from tests.detection import shapes
from tests.detection.shapes import NOISE, dent, scanned

ABOVE = np.array([0, 0, 1.0, 0])
SHARES = (
    "explained repeated foretold on_other_parts plain held one_sided flatness fading doubled featured rim"
    " holding"
)


def random_marks(kind, count=4000):
    rng = np.random.default_rng(int(kind))
    marks = np.zeros(count, MARK).view(np.recarray)
    for name in COLUMNS:
        marks[name] = rng.random(count) if name in SHARES.split() else 10 ** rng.uniform(-1, 2, count)
    marks.kind, marks.facing, marks.slenderness = kind, rng.integers(-1, 2, count), marks.slenderness + 1
    marks.dust = 0
    return marks


@pytest.mark.parametrize("kind", [Kind.SPAN, Kind.TWINS, Kind.NOVEL])
def test_dust_is_left_to_the_specks(kind):
    marks = random_marks(kind)
    marks.dust = 1
    assert not evidence_of(marks).any()


def test_a_few_sites_off_their_twins_on_a_sheer_wall_are_no_defect_where_the_wall_was_barely_seen():
    marks = np.zeros(2, MARK).view(np.recarray)
    marks.kind, marks.significance, marks.sites, marks.twins, marks.clarity = Kind.TWINS, 30, 6, 6, 12
    marks.looseness, marks.misfit, marks.miss, marks.ring_miss, marks.slenderness = 0.5, 5, 2, 0.15, 1.3
    marks.plain, marks.held, marks.flatness, marks.steepness, marks.rim = 1, 1, 0.3, 0.9, (0, 0.3)
    whole, barely = evidence_of(marks)
    assert whole > SIGNIFICANT > barely > NOTABLE


@pytest.mark.parametrize("kind", Kind)
def test_evidence_changes_little_when_a_measure_does(kind):
    marks = random_marks(kind)
    before = evidence_of(marks)
    assert np.isfinite(before).all()
    for name in set(COLUMNS) - {"facing"}:
        nudged = marks.copy()
        nudged[name] *= 0.999
        assert evidence_of(nudged) == pytest.approx(before, rel=0.05, abs=0.1)


@pytest.mark.parametrize("kind", Kind)
def test_a_more_significant_mark_never_has_less_evidence(kind):
    marks = random_marks(kind)
    more = marks.copy()
    more.significance *= 2
    assert (evidence_of(more) >= evidence_of(marks)).all()
    assert kind < Kind.ABSENT or (evidence_of(more) < SIGNIFICANT).all()


def test_a_region_that_look_alikes_miss_by_far_is_listed_though_its_ring_seems_to_foretell_it():
    marks = random_marks(Kind.TWINS)
    marks.significance += 2 * SIGNIFICANT
    marks.sites, marks.twins, marks.miss, marks.ring_miss, marks.foretold = 90, 2, 13, 0.5, 0.95
    marks.explained = marks.repeated = marks.on_other_parts = 0
    assert (evidence_of(marks) > NOTABLE).all()


def test_noise_that_look_alikes_miss_too_is_not_borne_out_by_that():
    marks = random_marks(Kind.TWINS)
    marks.significance, marks.clarity = 0.95 * SIGNIFICANT, 2.8
    assert (evidence_of(marks) < SIGNIFICANT).all()


def test_a_significant_mark_within_a_plain_face_is_listed_whatever_its_shape():
    marks = random_marks(Kind.SPAN)
    marks.significance += 1.1 * SIGNIFICANT
    marks.sites, marks.plain, marks.held, marks.one_sided = marks.sites + 20, 1, 1, 0.1
    marks.repeated = marks.foretold = marks.on_other_parts = 0
    assert (evidence_of(marks) > NOTABLE).all()


def test_lam_moves_through_suspects_as_through_defects():
    points, moved = scanned(
        shapes.plate, ((0, 0, 0), lambda u, v: 8 * np.clip(1 - (u * u + v * v) / 150, 0, 1))
    )
    inspector = Inspector(Scan(points, viewpoint=ABOVE))
    (suspect,) = inspector.run().suspects
    evidence = inspector.run().scores[suspect.indices].max()
    assert NOTABLE < evidence < SIGNIFICANT
    assert not inspector.run(lam=1.01 * evidence).labels[moved > 0].any()
    assert inspector.run(lam=0.95 * evidence).labels[suspect.indices].mean() > 0.5


def drum(length, radius, height_at, seed=0):
    """A turned part on a grid of even angles. `height_at(along, turn)` is added to its radius."""
    rng, step = np.random.default_rng(seed), np.sqrt(2 * np.pi * radius * length / 36_000)
    along, around = (
        each.ravel() for each in np.mgrid[-length / 2 : length / 2 : step, : 2 * np.pi * radius : step]
    )
    along, turn = rng.normal(along, step / 10), rng.normal(around, step / 10) / radius
    distance = rng.normal(radius + height_at(along, turn), NOISE)
    return np.c_[along, distance * np.cos(turn), distance * np.sin(turn)]


def outcome(points, limit):
    return inspect(Scan(points, unit="mm"), None, Tolerances(max_depth_mm=limit)).verdict.outcome


def teeth(turn):
    return 3.5 * np.clip(0.5 + 0.9 * np.cos(14 * turn), 0, 1)


@pytest.mark.parametrize(("count", "left"), [(0, 3.5), (1, 0), (6, 2.5)], ids=["good", "missing", "worn"])
def test_a_minority_of_teeth_that_differ_is_outvoted(count, left):
    def height(_, turn):
        return np.minimum(
            teeth(turn), np.where(np.abs(np.round(7 * turn / np.pi) - 5.25) < count / 2, left, 9)
        )

    assert (outcome(drum(28, 28, height), 0.6) == "pass") == (count == 0)


def test_teeth_are_not_taken_for_the_error_of_interpolated_depth():
    surface = build_surface(drum(28, 28, lambda _, turn: teeth(turn)))
    assert surface.floor * surface.frame.scale < NOISE


def test_stripped_turns_do_not_pass():
    def height(along, turn):
        return (0.5 + 0.5 * np.cos(2 * np.pi * along / 2.2 - turn)) * np.clip(np.abs(along - 1) - 4, 0, 1)

    assert outcome(drum(32, 7, height), 0.45) != "pass"


def test_three_like_gouges_are_no_row_of_slots():
    points, _ = scanned(shapes.plate, count=25_000)
    x, y, _ = points.T
    points[:, 2] += sum(dent(1.6, 0.5)(y - at, 0) for at in (-11, -4, 12)) * np.clip(14 - np.abs(x), 0, 1)
    assert len(detect(points).defects) == 3


def test_a_curled_border_does_not_pass():
    points, _ = scanned(shapes.plate, count=25_000)
    points[:, 2] += 2.5 * np.clip((points[:, 1] - 27) / 13, 0, 1) ** 2
    assert outcome(points, 1.2) != "pass"


def test_material_that_moved_both_ways_on_a_thread_is_one_defect():
    points = sample("union", 25_000, 2, defects=False).points.copy()
    u, v = points[:, 0] + 12, points[:, 1] - 1
    inside = np.hypot(u / 3.5, v / 2.5) < 1
    points[:, 2] += 0.3 * inside * np.sin(2.6 * u + 1.1 * v) * np.cos(2.3 * v)
    result = detect(Scan(points, viewpoint=np.array([0, 0, 500, 1.0])))
    assert len(set(result.defect_id[inside]) - {0}) == 1
    assert result.labels[inside].mean() > 0.7
    assert result.labels[np.hypot(u / 5.5, v / 4.5) > 1].mean() < 0.01


@pytest.mark.parametrize("seed", range(2))
def test_a_patch_with_seven_times_the_noise_has_no_defect(seed):
    def noise(points):
        return NOISE * np.where((np.abs(points[:, 0] - 25) < 7) & (np.abs(points[:, 1]) < 20), 7, 1)

    assert detect(scanned(shapes.saddle, noise=noise, seed=seed)[0]).defects == ()


@pytest.mark.parametrize("seed", range(3))
def test_a_chip_off_a_corner_is_no_second_layer(seed):
    rng, half = np.random.default_rng(seed), np.array([24, 19, 14])
    points, face = rng.uniform(-half, half, (40_000, 3)), rng.integers(3, size=40_000)
    points[np.arange(len(face)), face] = rng.normal(half[face] * rng.choice([-1, 1], len(face)), NOISE)
    points -= np.maximum((points - half).sum(axis=1, keepdims=True) + 4, 0) / 3
    assert outcome(points, 0.8) != "pass"


def test_a_significant_region_around_a_shallower_defect_is_listed():
    marks = random_marks(Kind.TWINS)
    marks.significance += 1.1 * SIGNIFICANT
    marks.sites, marks.twins, marks.looseness, marks.holding = marks.sites + 20, 3, 2, 1
    marks.repeated = marks.foretold = marks.on_other_parts = 0
    assert (evidence_of(marks) > NOTABLE).all()
