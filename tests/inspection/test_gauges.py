"""Gauges and flat maps, on shapes whose form and damage are known exactly."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rakelight.core import Result, Settings
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.findings import conclude
from rakelight.core.inspection.judging.gauge_verdicts import judge_gauge
from rakelight.core.inspection.maps.flat_map import flat_map
from rakelight.core.inspection.maps.sections import curves, without_form
from rakelight.core.inspection.measuring.gauge import Gauge
from rakelight.core.inspection.measuring.pipe import axial_profile, clock
from rakelight.core.inspection.measuring.readings import read_gauge
from rakelight.core.inspection.record import Record
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.result import Facts


def bell(r):
    return np.cos(np.pi / 2 * np.clip(r, 0, 1)) ** 2


def known(form, normals, deviation, spacing, measure=lambda _: ()):
    """Points, and the result that a perfect detection would give."""
    settings, everywhere = Settings(lam=5, k=100, smoothness=1), np.ones(len(form), bool)
    facts, labels = Facts(spacing, 0.03, 0.15, 10, True), deviation < -0.2
    result = Result(
        labels, -deviation, deviation, everywhere, normals, normals, settings, settings, facts, measure
    )
    return form + deviation[:, None] * normals, result


def dented_plate(seed, depth):
    rng = np.random.default_rng(seed)
    form = np.c_[rng.uniform(-30, 30, (14_400, 2)), np.zeros(14_400)]
    deviation = rng.normal(0, 0.03, len(form)) - depth * bell(np.linalg.norm(form, axis=1) / 8)
    turn = Rotation.random(random_state=seed)
    return form, *known(
        turn.apply(form) + 1e4, turn.apply(np.tile([0.0, 0, 1], (len(form), 1))), deviation, 0.5
    )


@pytest.fixture
def tube(make_defect):
    """Along x, 100 across, with a dent 2 deep at x = 60 and 1:30 o'clock. Its last argument is the arc."""

    def make(arc=2 * np.pi):
        rng = np.random.default_rng(0)
        x, angle = rng.uniform(0, 160, 50_000), np.pi / 4 + rng.uniform(-arc / 2, arc / 2, 50_000)
        normals = np.c_[0 * x, -np.sin(angle), np.cos(angle)]
        form = np.c_[x, 50 * normals[:, 1:]]
        deviation = -2 * bell(np.hypot((x - 60) / 20, 50 * (angle - np.pi / 4) / 10))

        def measure(labels):
            return (
                replace(
                    make_defect(depth=2), indices=np.flatnonzero(labels), position=form[deviation.argmin()]
                ),
            )

        return form, *known(form, normals, deviation, (arc * 50 * 160 / 50_000) ** 0.5, measure)

    return make


def laid(kind, form, start, end):
    start, end = (int(np.linalg.norm(form - at, axis=1).argmin()) for at in (start, end))
    return Gauge(kind=kind, start=start, end=end)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("depth", [0.8, 3])
def test_a_straightedge_gives_the_depth_of_a_dent_in_a_plate(seed, depth):
    form, points, result = dented_plate(seed, depth)
    reading = read_gauge(laid("straightedge", form, (-20, -5, 0), (20, 5, 0)), points, result)
    assert reading.value == pytest.approx(depth, rel=0.05)
    assert not reading.at_least


def test_a_straightedge_over_a_hole_gives_a_lower_bound():
    form, points, result = dented_plate(0, 3)
    points = np.where(np.linalg.norm(form, axis=1, keepdims=True) < 3, points + 500, points)
    reading = read_gauge(laid("straightedge", form, (-20, 0, 0), (20, 0, 0)), points, result)
    assert reading.words("mm").startswith("gap ≥ 2.")


def test_a_straightedge_rests_on_a_curved_part_and_sees_only_its_near_wall(tube):
    form, points, result = tube()
    along = read_gauge(laid("straightedge", form, (20, -35.4, 35.4), (100, -35.4, 35.4)), points, result)
    across = read_gauge(laid("straightedge", form, (130, 0, 50), (130, -50, 0)), points, result)
    assert along.value == pytest.approx(2, rel=0.05)
    assert across.value < 0.05


def test_a_section_shows_the_dent_once_the_form_is_out(tube):
    form, points, result = tube()
    reading = read_gauge(laid("section", form, (60, 0, 50), (60, -50, 0)), points, result)
    assert np.ptp(reading.section.reference) == pytest.approx(50 * (1 - 0.5**0.5), rel=0.05)
    assert np.ptp(without_form(reading.section).scan) == pytest.approx(2, rel=0.05) == reading.value


def test_a_distance_is_between_the_points_themselves():
    _, points, result = dented_plate(0, 1)
    assert read_gauge(Gauge(kind="distance", start=3, end=9), points, result).value == np.linalg.norm(
        points[3] - points[9]
    )
    assert read_gauge(Gauge(kind="section", start=3, end=3), points, result).words("mm") == "no reading"


@pytest.mark.parametrize("arc", [2 * np.pi, 2.0])
def test_a_pipe_is_unrolled_and_its_defects_are_placed(tube, arc):
    _, points, result = tube(arc)
    findings = conclude(result, points, "mm", Tolerances(), Edits())
    place, share = findings.on_pipe[1], 2 / np.pi * np.arccos(0.1**0.5)  # of the dent, that is flagged
    assert findings.pipe.radius == pytest.approx(50, rel=0.002)
    assert place.axial == pytest.approx(60, abs=1)
    assert clock(place.angle) in ("1:29", "1:30", "1:31")
    assert (place.axial_extent, place.circumferential_extent) == pytest.approx(
        (40 * share, 20 * share), abs=2
    )
    assert place.depth_share == pytest.approx(0.02, rel=0.01)
    assert place.profile.scan.min() == pytest.approx(-2, rel=0.03)
    whole = axial_profile(points, findings.pipe, result)
    assert whole.distance[whole.scan.argmin()] == pytest.approx(60, abs=2)
    flat = flat_map(points, findings)
    assert np.multiply(flat.deviation.shape, flat.cell) == pytest.approx((50 * arc, 160), abs=2)
    assert np.nanmin(flat.deviation) == result.deviation.min()
    assert np.isnan(flat.deviation).mean() < 0.05
    assert flat.row_at(*flat.places[result.deviation.argmin()]) == result.deviation.argmin()


def test_a_sheet_is_mapped_from_above_and_is_no_pipe():
    _, points, result = dented_plate(1, 1)
    findings = conclude(result, points, "mm", Tolerances(), Edits())
    flat = flat_map(points, findings)
    assert findings.pipe is None
    assert np.isfinite(flat.deviation).sum() * flat.cell**2 == pytest.approx(3600, rel=0.05)


def test_no_side_of_a_box_hides_another():
    rng, size = np.random.default_rng(0), np.array([30, 20, 10])
    normals = np.repeat(np.r_[np.eye(3), -np.eye(3)], 4000, axis=0)
    form = size * np.where(normals != 0, normals, rng.uniform(-1, 1, normals.shape))
    depths = -0.01 * np.repeat(np.arange(1, 7), 4000)
    points, result = known(form, normals, depths, 0.8)
    flat = flat_map(points, conclude(result, points, "mm", Tolerances(), Edits()))
    areas = [np.sum(flat.deviation == depth) * flat.cell**2 for depth in np.unique(depths)[::-1]]
    assert areas == pytest.approx([800, 1200, 2400] * 2, rel=0.15)


def knocked_block(seed):
    """Two faces that meet along the y axis, whose edge is pushed in by 1.8 at y = 0."""
    rng = np.random.default_rng(seed)
    across, y = rng.uniform(-30, 30, (2, 14_400))
    form = np.c_[np.minimum(across, 0), y, -np.maximum(across, 0)]
    normals = np.where(across[:, None] < 0, (0.0, 0, 1), (1.0, 0, 0))
    deviation = rng.normal(0, 0.02, len(y)) - 1.8 * bell(np.hypot(across + 1, y) / 8) * (across < 0)
    kept = (across < 0) | (form[:, 2] < -1.8 * bell(np.hypot(1, y) / 8))
    return form[kept], *known(form[kept], normals[kept], deviation[kept], 0.5)


@pytest.mark.parametrize("seed", range(3))
def test_a_section_turns_a_corner_and_stays_on_the_part(seed):
    form, points, result = knocked_block(seed)
    reading = read_gauge(laid("section", form, (-20, 0, 0), (0, 0, -20)), points, result)
    scan = curves(reading.section)[0]
    assert np.linalg.norm(np.diff(scan, axis=0), axis=1).sum() == pytest.approx(38.5, abs=1.2)
    assert reading.value == pytest.approx(1.8, abs=0.15)
    assert (np.diff(without_form(reading.section).distance) >= 0).all()


@pytest.mark.parametrize("seed", range(3))
def test_a_straightedge_beside_an_edge_sees_one_face(seed):
    form, points, result = knocked_block(seed)
    reading = read_gauge(laid("straightedge", form, (-1.5, -20, 0), (-1.5, 20, 0)), points, result)
    assert reading.value == pytest.approx(1.8, abs=0.12)
    assert np.ptp(reading.section.scan) < 2


def test_a_straightedge_is_straight_and_passes_through_no_material():
    form, points, result = knocked_block(0)
    reading = read_gauge(laid("straightedge", form, (-20, 0, 0), (0, 0, -20)), points, result)
    scan, edge = curves(reading.section)
    first, *_, last = edge = edge[np.isfinite(edge[:, 0])]
    up = np.array([first[1] - last[1], last[0] - first[0]]) / np.linalg.norm(last - first)
    assert np.abs((edge - first) @ up).max() < 1e-9
    assert ((scan - first) @ up).max() < 0.1


@pytest.mark.parametrize(("width", "depth"), [(1, 2), (8, 15)])
def test_a_straightedge_finds_the_floor_of_a_groove_whose_walls_were_not_scanned(width, depth):
    form = np.c_[np.mgrid[-30:30, -30:30].reshape(2, -1).T, np.zeros(3600)]
    sunk = -1.0 * depth * ((form[:, 0] >= 0) & (form[:, 0] < width))
    points, result = known(form, np.tile([0.0, 0, 1], (3600, 1)), sunk, 1)
    reading = read_gauge(laid("straightedge", form, (-20, 0, 0), (20, 0, 0)), points, result)
    assert (reading.value, reading.at_least) == (pytest.approx(depth), False)


def test_a_straightedge_is_within_its_uncertainty_of_the_truth():
    held = []
    for seed in range(20):
        form, points, result = dented_plate(seed, 1.5)
        reading = read_gauge(laid("straightedge", form, (-20, 0, 0), (20, 0, 0)), points, result)
        held.append(abs(reading.value - 1.5) < reading.uncertainty < 0.06)
    assert sum(held) >= 18


def test_ends_on_the_walls_of_holes_do_not_tilt_a_straightedge():
    form, points, result = dented_plate(0, 3)
    gauge, normals = laid("straightedge", form, (-20, 0, 0), (20, 0, 0)), result.normals.copy()
    aside = np.cross(points[gauge.end] - points[gauge.start], normals[0]) / 40
    normals[[gauge.start, gauge.end]] = 0.2 * normals[0] + aside
    assert read_gauge(gauge, points, replace(result, normals=normals)).value == pytest.approx(3, rel=0.05)


@pytest.mark.parametrize(
    ("limit", "unit", "outcome", "reason"),
    [
        (None, "mm", "pass", ""),
        (3.2, "mm", "pass", ""),
        (3, "mm", "inconclusive", "too close to 3 mm to decide."),
        (2.2, "mm", "fail", "exceeds 2.2 mm."),
        (0.0022, "µm", "fail", "exceeds 2.2 µm."),
        (2.2, None, "inconclusive", "Straightedge 1: the scan's unit is unknown"),
    ],
)
def test_a_gauge_with_a_limit_counts_in_the_verdict(limit, unit, outcome, reason):
    form, points, result = dented_plate(0, 3)
    gauge = laid("straightedge", form, (-20, 0, 0), (20, 0, 0)).changed(limit_mm=limit, reported=False)
    verdict = conclude(result, points, unit, Tolerances(max_count=9), Edits(), Record(gauges=[gauge])).verdict
    assert verdict.outcome == outcome
    assert reason in verdict.reason


def test_a_gauge_over_a_hole_never_meets_its_limit():
    form, points, result = dented_plate(0, 3)
    points = np.where(np.linalg.norm(form, axis=1, keepdims=True) < 3, points + 500, points)
    gauge = laid("straightedge", form, (-20, 0, 0), (20, 0, 0))
    readings = (read_gauge(gauge.changed(limit_mm=limit), points, result) for limit in (1, 9))
    assert [judge_gauge(reading, "mm").outcome for reading in readings] == ["fail", "inconclusive"]
