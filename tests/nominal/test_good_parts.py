"""A scan against scans of good parts."""

import numpy as np
import pytest

from rakelight.core import Inspector, Nominal, RakelightError, Scan, detect
from rakelight.core.errors import NoFit
from rakelight.core.inspection.findings import inspect
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.marks.reasons import REASONS, Doubt
from rakelight.core.settings import FRAMEWORKS
from tests.detection import shapes
from tests.detection.shapes import dent, dice, posed
from tests.nominal.parts import anywhere, bracket, stud, turned

DENT = (5, -5, 0), dent(6, 0.6)
LIMIT = Tolerances(max_depth_mm=0.3)


@pytest.fixture(scope="module")
def good():
    return Nominal(anywhere(bracket(seed=1)[0], seed=1))


def test_one_off_features_are_design_only_with_a_good_part(good):
    scan = anywhere(bracket()[0])
    assert inspect(scan, None, LIMIT).verdict.outcome != "pass"
    findings = inspect(scan, None, LIMIT, nominal=good)
    assert (findings.verdict.outcome, findings.items) == ("pass", ())
    assert findings.result.fit.covered > 0.99
    assert findings.result.fit.deviation == pytest.approx(shapes.NOISE, rel=0.3)


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_every_framework_finds_a_dent(good, framework):
    points, moved = bracket(DENT)
    [defect] = detect(anywhere(points), nominal=good, framework=framework).defects
    assert defect.depth == pytest.approx(0.6, rel=0.1)
    assert (moved[defect.indices] < 0).mean() > 0.8


def test_the_answer_owes_nothing_to_pose_order_or_unit(good):
    points, moved = bracket(DENT)
    order = np.random.default_rng(0).permutation(len(points))
    first = detect(anywhere(points), nominal=good)
    second = detect(Scan(posed(points[order], 7) / 25.4, unit="in"), nominal=good)
    assert dice(first.labels, moved) > 0.9
    assert np.count_nonzero(first.labels[order] != second.labels) <= 3
    assert second.defects[0].depth * 25.4 == pytest.approx(first.defects[0].depth, rel=0.01)


def test_wide_damage_does_not_pull_the_fit(good):
    points, _ = bracket(((-8, -8, 0), dent(24, 1.0)))
    result = detect(anywhere(points), nominal=good)
    assert [round(each.depth, 1) for each in result.defects] == [1.0]
    on_good = posed(points, 0) @ result.fit.pose[:3, :3].T + result.fit.pose[:3, 3]
    assert np.abs(on_good - posed(points, 1)).max() < 0.1


@pytest.mark.parametrize(("count", "noise"), [(2000, 0.02), (12_000, 0.08), (100_000, 0.0)])
def test_the_good_scan_may_come_from_another_scanner(count, noise):
    other = bracket(seed=1, count=count, noise=noise)[0]
    result = detect(anywhere(bracket(DENT)[0]), nominal=other)
    assert ([round(each.depth, 1) for each in result.defects], result.suspects) == ([0.6], ())


def test_a_part_against_a_shifted_copy_is_sound():
    scan = anywhere(bracket()[0])
    assert inspect(scan, None, LIMIT, nominal=Scan(scan.points + 1, unit=scan.unit)).verdict.outcome == "pass"


def test_a_partial_scan_is_placed_and_lacks_nothing(good):
    points, moved = bracket(DENT)
    kept = points[:, 0] > -2
    result = detect(anywhere(points[kept]), nominal=good)
    assert (len(result.defects), result.suspects) == (1, ())
    assert dice(result.labels, moved[kept]) > 0.9
    assert "only a part" in result.notices[0]


def test_surface_that_the_good_scan_lacks_is_judged_by_the_scan_alone():
    whole = bracket(seed=1)[0]
    points, moved = bracket(((-28, -20, 0), dent(5, 0.6)))
    result = detect(anywhere(points), nominal=whole[whole[:, 1] > -8 - (whole[:, 0] > 0) * 99])
    assert 0.7 < result.fit.covered < 0.85
    assert len(result.defects) == 1
    assert dice(result.labels, moved) > 0.8


@pytest.mark.parametrize("place", [(-15, -15), (38, 38)], ids=["hole", "corner"])
def test_missing_material_blocks_a_pass(good, place):
    points = bracket()[0]
    points = points[np.linalg.norm(points[:, :2] - place, axis=1) > (6 if place[0] < 0 else 14)]
    findings = inspect(anywhere(points), None, LIMIT, nominal=good)
    [suspect] = findings.result.suspects
    assert (findings.verdict.outcome, suspect.reason) == ("inconclusive", REASONS[Doubt.MISSING])
    assert np.linalg.norm(points[suspect.indices, :2] - place, axis=1).max() < 20


def test_what_is_excluded_is_not_missing(good):
    points = bracket()[0]
    excluded = np.linalg.norm(points[:, :2] + 15, axis=1) < 8
    result = Inspector(anywhere(points), excluded, nominal=good).run()
    assert (result.defects, result.suspects) == ((), ())


def test_what_varies_among_good_parts_is_tolerated_and_a_dent_there_still_shows():
    goods = [anywhere(bracket(seed=n, flange=lift)[0], n) for n, lift in enumerate((-0.9, 0.0, 1.0), 1)]
    nominal, sprung = Nominal(goods), anywhere(bracket(flange=0.5)[0])
    assert detect(sprung, nominal=goods[1]).defects
    assert not detect(sprung, nominal=nominal).defects
    [found] = detect(bracket(((-33, -10, 0), dent(4, 0.4)), flange=0.5)[0], nominal=nominal).defects
    assert found.depth == pytest.approx(0.4, rel=0.25)
    assert detect(bracket(flange=4)[0], nominal=nominal).defects[0].depth > 2


def test_a_thread_may_start_at_any_angle():
    nominal = Nominal(anywhere(stud(0.0, seed=1)[0], 1))
    assert not detect(anywhere(stud(2.5)[0]), nominal=nominal).defects
    points, moved = stud(4.0, ((10, 0, -8), dent(2, 0.3)))
    result = detect(anywhere(points), nominal=nominal)
    assert dice(result.labels, moved, shapes.NOISE / 2) > 0.8
    assert (moved[result.labels] < 0).mean() > 0.95


@pytest.mark.parametrize("degrees", [40, 170, 290])
def test_a_small_key_decides_the_pose_of_a_round_part(degrees):
    def keyed(seed):
        points = shapes.scanned(shapes.puck, count=15_000, seed=seed)[0]
        points[:, 2] += dent(3, -1.0)(np.linalg.norm(points - (20, 0, 0), axis=1), 0)
        return points

    result = detect(anywhere(turned(keyed(0), degrees)), nominal=keyed(1))
    assert (result.defects, result.suspects) == ((), ())


def test_another_part_gets_no_verdict(good):
    with pytest.raises(NoFit, match=r"does not fit the nominal.*same part"):
        inspect(anywhere(shapes.scanned(shapes.saddle, count=8000)[0]), None, LIMIT, nominal=good)


@pytest.mark.parametrize(("factor", "hint"), [(25.4, "1 in is to 1 mm"), (0.001, "1 m is to 1 mm")])
def test_another_unit_is_named(good, factor, hint):
    with pytest.raises(NoFit, match=hint):
        detect(bracket()[0] * factor, nominal=good)


def test_a_good_part_that_does_not_fit_is_left_out_and_named():
    other = shapes.scanned(shapes.ball, count=5000)[0]
    result = detect(bracket()[0], nominal=[other, bracket(seed=1)[0]])
    assert not result.defects
    assert "left out: part 1" in result.notices[0]


def test_three_rough_pairs_place_a_patch_that_is_too_small_to_search_for():
    whole = bracket(seed=1, count=40_000)[0]
    points = bracket(count=200_000)[0]
    points = points[np.linalg.norm(points[:, :2] - (17, -15), axis=1) < 5]
    with pytest.raises(NoFit, match="three pairs"):
        detect(posed(points), nominal=whole)
    picks = points[[points[:, 0].argmin(), points[:, 0].argmax(), points[:, 1].argmax()]]
    result = detect(
        posed(points), nominal=Nominal(whole).paired(posed(picks), picks + np.array([0.3, -0.2, 0.1]))
    )
    assert (result.defects, result.fit.covered) == ((), 1)


@pytest.mark.parametrize(
    ("make", "fault"),
    [
        (lambda: Nominal([]), "from 1 to 50"),
        (lambda: Nominal("good.ply"), "`read` opens a file"),
        (lambda: Nominal(np.eye(3)).models(), "cannot be used.*only 3"),
        (lambda: Nominal(np.eye(3)).paired(np.eye(3)[:2], np.eye(3)[:2]), "three points"),
        (lambda: Nominal(np.eye(3)).paired(np.outer([1, 2, 3], [1, 1, 0]), np.eye(3)), "one line"),
        (lambda: detect(bracket()[0], nominal=bracket()[0] + 1, form="plane"), "not both"),
    ],
)
def test_bad_input(make, fault):
    with pytest.raises(RakelightError, match=fault):
        make()
