"""What no shape, pose or unit may give."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rakelight.core import RakelightError
from rakelight.core.defects.defect import Suspect
from rakelight.core.defects.plane_section import PlaneSection
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.findings import conclude
from rakelight.core.inspection.judging.gauge_verdicts import judge_gauge
from rakelight.core.inspection.maps.sections import curves, turns_a_corner, without_form
from rakelight.core.inspection.measuring.gauge import Gauge
from rakelight.core.inspection.measuring.near_form import near_form
from rakelight.core.inspection.measuring.pipe import find_pipe
from rakelight.core.inspection.measuring.readings import Reading, read_gauge
from rakelight.core.inspection.numbers import shown_unit, size
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.report import wording
from rakelight.core.scan import MILLIMETRES_PER_UNIT
from tests.inspection.conftest import GRID
from tests.inspection.test_gauges import dented_plate, known

SEEDS = range(8)


def sheet(seed, height, steps=lambda x, y: 0):
    """60 × 45, in any pose and at any scale. `steps` raise parts of it without tilting them."""
    rng = np.random.default_rng(seed)
    x, y = rng.uniform((-30, -22), (30, 22), (6000, 2)).T
    slopes = [(height(x + a, y + b) - height(x, y)) / 1e-4 for a, b in 1e-4 * np.eye(2)]
    normals = np.c_[-slopes[0], -slopes[1], np.ones(len(x))]
    turn, scale = Rotation.random(random_state=seed), 10 ** rng.uniform(-3, 3)
    form = scale * turn.apply(np.c_[x, y, height(x, y) + steps(x, y)])
    return known(form, turn.apply(normals / np.linalg.norm(normals, axis=1)[:, None]), 0 * x, scale)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_keypad_with_rounded_sides_is_no_pipe(seed):
    points, result = sheet(
        seed, lambda x, y: -(y**2) / 500 - 2 * (y / 22) ** 8, lambda x, y: 1.5 * (x % 8 < 5) * (abs(y) < 18)
    )
    assert find_pipe(points, result, result.assessed) is None


@pytest.mark.parametrize("seed", SEEDS)
def test_only_a_part_that_is_round_is_offered_a_round_form(seed):
    crowned = sheet(seed, lambda x, y: -(x**2) / 400 - y**2 / 130 + 0.9 * np.sin(x / 7))
    assert getattr(near_form(*crowned), "name", None) not in ("sphere", "cylinder")
    assert near_form(*sheet(seed, lambda x, y: np.sqrt(60**2 - x**2 - y**2))).name == "sphere"


@pytest.mark.parametrize("seed", SEEDS)
def test_an_oval_pipe_is_still_a_pipe(seed):
    points, result = sheet(seed, lambda x, y: 1.05 * np.sqrt(25**2 - y**2))
    assert find_pipe(points, result, result.assessed).radius == pytest.approx(
        25 * result.facts.spacing, rel=0.1
    )


@pytest.mark.parametrize("degrees", [0, 50, 90, 130])
def test_a_section_around_an_edge_unrolls_to_a_line_that_never_runs_back(degrees):
    along = np.linspace(-10, 4, 80)
    angle = np.where(along > 0, -np.radians(degrees), 0)
    normals, offsets = np.c_[-np.sin(angle), np.cos(angle)], -np.exp(-(along**2))
    places = along[:, None] * np.c_[np.cos(angle), np.sin(angle)] + offsets[:, None] * normals
    cut = PlaneSection.of(places, normals, offsets[None])
    assert turns_a_corner(cut) == (degrees > 0)
    distance, height = curves(without_form(cut))[0].T
    assert (np.diff(distance) > 0).all()
    assert height == pytest.approx(offsets)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_suspect_is_said_to_be_deeper_than_it_is(plate, seed):
    rng = np.random.default_rng(seed)
    suspects = tuple(
        Suspect(rng.uniform(1, 9), np.zeros(3), np.array([row]), "Why.", at_least=rng.random() < 0.4)
        for row in range(2 + 2 * seed)
    )
    result = replace(plate([(50, 50, 0.2, 3)], 0.1), find_suspects=lambda _: suspects)
    found = conclude(result, GRID, "mm", Tolerances(max_depth_mm=0.5), Edits())
    bound = "the deepest at least" if any(each.at_least for each in suspects) else "up to"
    assert f"{bound} {max(each.depth for each in suspects):.2f} mm deep" in found.verdict.reason
    assert all(each.item.state == "suspect" for each in wording.reasons(found))


def test_a_failed_part_lists_only_what_failed(plate):
    suspects = (Suspect(3, np.zeros(3), np.array([0]), "Why."),)
    result = plate([(30, 50, 1.0, 5), (70, 80, 0.3, 4)], 0.1, assessed=np.arange(10_000) >= 2000)
    result = replace(result, find_suspects=lambda _: suspects)
    found = conclude(result, GRID, "mm", Tolerances(max_depth_mm=0.5), Edits())
    assert found.verdict.reasons == ("Defect 1 is out of tolerance.",)
    assert wording.reasons(found) == [("Dent 1: depth 1 mm exceeds 0.5 mm.", found.items[0], None)]


@pytest.mark.parametrize("unit", MILLIMETRES_PER_UNIT)
@pytest.mark.parametrize(
    ("length", "outcome"), [(49.8, "fail"), (49.95, "pass"), (50.05, "pass"), (50.3, "fail")]
)
def test_a_distance_is_judged_between_its_limits_and_worded_in_the_unit_of_the_scan(unit, length, outcome):
    gauge = Gauge(kind="distance", start=0, end=1, nominal_mm=50, lower_limit_mm=49.9, limit_mm=50.2)
    reading = Reading(gauge, np.zeros((2, 3)), length / MILLIMETRES_PER_UNIT[unit])
    verdict = judge_gauge(reading, unit)
    assert verdict.outcome == outcome
    words = f"{verdict.reason} {reading.words(unit)} {wording.gauge_limits(gauge, unit)}"
    assert {word.strip(".,") for word in words.split()} & set(MILLIMETRES_PER_UNIT) == {shown_unit(unit)[0]}
    assert ("under" if length < 50 else "over") in reading.words(unit)


def test_a_lower_limit_cannot_be_above_the_upper():
    with pytest.raises(RakelightError, match="lower limit is above"):
        Gauge(kind="distance", start=0, end=1, limit_mm=5).changed(lower_limit_mm=6)


def test_a_pin_has_a_sign_and_reads_nothing_where_nothing_was_assessed():
    _, points, result = dented_plate(0, 2)
    row = int(result.deviation.argmin())
    pin = Gauge(kind="pin", start=row, end=row, limit_mm=1)
    reading = read_gauge(pin, points, result)
    assert (reading.value, judge_gauge(reading, "mm").outcome) == (result.deviation[row], "fail")
    unknown = read_gauge(pin, points, replace(result, assessed=~result.assessed))
    assert (unknown.value, judge_gauge(unknown, "mm").outcome) == (None, "inconclusive")


@pytest.mark.parametrize("seed", SEEDS)
def test_no_stated_depth_reaches_below_zero_or_is_both_a_bound_and_a_range(seed):
    for depth, uncertainty in np.random.default_rng(seed).lognormal(0, 2, (50, 2)):
        assert "±" not in size(depth, uncertainty, at_least=True)
        assert ("±" in size(depth, uncertainty)) == (uncertainty < depth)
    assert [size(8, 20, True), size(8, 2, True), size(0.11, 0.18)] == ["unknown", "≥ 6.0", "< 0.29"]
