from dataclasses import replace

import numpy as np
import pytest

from rakelight.core import RakelightError
from rakelight.core.defects.defect import Suspect
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.findings import conclude, inspect
from rakelight.core.inspection.judging.verdicts import judge_defect
from rakelight.core.inspection.numbers import measured
from rakelight.core.inspection.record import Record
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.report.wording import limits_stated, scope
from rakelight.core.samples import generate, sample
from tests.inspection.conftest import GRID

DENTS = [(30, 50, 1.0, 5), (70, 50, 0.6, 1), (70, 80, 0.3, 4)]


def findings(result, unit="mm", edits=None, **limits):
    return conclude(result, GRID, unit, Tolerances(**limits), edits or Edits())


@pytest.mark.parametrize(
    ("name", "passing", "failing", "reason"),
    [
        ("max_depth_mm", 0.5, 0.4, "Depth 0.5 mm exceeds 0.4 mm."),
        ("max_length_mm", 10, 0, "Length 10 mm exceeds 0 mm."),
        ("max_area_mm2", 40, 39, "Area 40 mm² exceeds 39 mm²."),
        ("min_width_to_depth", 10, 11, "Width/depth 10 is under 11."),
    ],
)
def test_a_defect_passes_up_to_each_limit(make_defect, name, passing, failing, reason):
    assert judge_defect(make_defect(), Tolerances(**{name: passing}), "mm").outcome == "pass"
    verdict = judge_defect(make_defect(), Tolerances(**{name: failing}), "mm")
    assert (verdict.outcome, verdict.reason) == ("fail", reason)


def test_measures_are_converted_to_millimetres(make_defect):
    defect = make_defect(depth=0.0005, length=0.01, area=40e-6)
    verdict = judge_defect(defect, Tolerances(max_depth_mm=0.4, max_length_mm=11, max_area_mm2=39), "m")
    assert verdict.reasons == ("Depth 0.5 mm exceeds 0.4 mm.", "Area 40 mm² exceeds 39 mm².")


def test_a_near_miss_shows_enough_digits(make_defect):
    verdict = judge_defect(make_defect(depth=0.500012), Tolerances(max_depth_mm=0.5), "mm")
    assert verdict.reason == "Depth 0.50001 mm exceeds 0.5 mm."


@pytest.mark.parametrize(
    ("unit", "limits", "outcome", "reason"),
    [
        ("mm", {}, "inconclusive", "No tolerances"),
        ("mm", {"report_from_depth_mm": 5}, "inconclusive", "No tolerances"),
        ("mm", {"max_depth_mm": 1.1}, "pass", ""),
        ("mm", {"max_depth_mm": 0.5}, "fail", "Defects 1 and 2 are out"),
        ("mm", {"max_count": 3}, "pass", ""),
        ("mm", {"max_count": 0}, "fail", "3, exceeds 0"),
        ("mm", {"max_count": 2, "report_from_depth_mm": 0.4}, "pass", ""),
        (None, {"max_depth_mm": 0.1}, "inconclusive", "unit is unknown"),
        (None, {"max_depth_mm": 100}, "inconclusive", "unit is unknown"),
        (None, {"max_count": 2, "report_from_depth_mm": 0.4}, "inconclusive", "unit is unknown"),
        (None, {"max_count": 2, "max_depth_mm": 1}, "fail", "exceeds 2"),
        (None, {"min_width_to_depth": 6}, "fail", "Defect 1 is out"),
        (None, {"max_count": 3}, "pass", ""),
    ],
)
def test_the_parts_verdict(plate, unit, limits, outcome, reason):
    verdict = findings(plate(DENTS, 0.1), unit, **limits).verdict
    assert verdict.outcome == outcome
    assert reason in verdict.reason


def test_too_little_assessed_cannot_pass_but_can_fail(plate):
    result = plate(DENTS, 0.1, assessed=np.arange(10_000) >= 2000)
    assert findings(result, max_depth_mm=2).verdict.reason.startswith("Only 80% of the surface")
    assert findings(result, max_depth_mm=2, min_assessed_percent=80).verdict.outcome == "pass"
    assert findings(result, max_depth_mm=0.5).verdict.outcome == "fail"


def test_excluded_points_do_not_count_against_coverage(plate):
    table = np.arange(10_000) < 2000
    found = findings(plate(DENTS, 0.1, assessed=~table), edits=Edits().exclude(table), max_depth_mm=2)
    assert (found.assessed_share, found.verdict.outcome) == (1, "pass")


@pytest.mark.parametrize("limits", [{"max_depth_mm": 0.5}, {"max_count": 0, "report_from_depth_mm": 0.5}])
def test_a_threshold_too_high_to_see_a_fault_cannot_pass(plate, limits):
    verdict = findings(plate(DENTS, 2), **limits).verdict
    assert verdict.outcome == "inconclusive"
    assert "a depth limit of 1.9 mm or more, so it is not adequate" in verdict.reason


def test_small_marks_leave_the_table_and_the_labels(plate):
    found = findings(plate(DENTS, 0.1), report_from_length_mm=6)
    assert [(d.number, round(d.depth, 1)) for d in found.result.defects] == [(1, 1.0), (2, 0.3)]
    assert np.array_equal(found.result.defect_id > 0, found.result.labels)
    assert found.too_small == 1


def test_a_short_mark_that_is_too_deep_or_painted_is_still_reported(plate):
    assert findings(plate(DENTS, 0.1), report_from_length_mm=6, max_depth_mm=0.5).too_small == 0
    painted = findings(plate(DENTS, 2), edits=Edits().paint(np.array([0])), report_from_length_mm=6)
    assert len(painted.result.defects) == 1


@pytest.mark.parametrize("value", [-1, float("nan"), "deep"])
def test_bad_tolerances_are_named(value):
    with pytest.raises(RakelightError, match="max_depth_mm"):
        Tolerances().changed(max_depth_mm=value)


def test_excluding_a_dent_takes_it_out_of_a_real_inspection():
    made = generate(points=15_000)
    dent = made.defects[0]
    region = np.linalg.norm(made.scan.points - dent.position, axis=1) < dent.width
    whole = inspect(made.scan, tolerances=Tolerances(max_depth_mm=0.5))
    assert whole.verdict.outcome == "fail"
    assert whole.result.labels[dent.indices].mean() > 0.3
    assert not inspect(made.scan, edits=Edits().exclude(region)).result.assessed[region].any()


def test_excluding_everything_is_refused():
    with pytest.raises(RakelightError, match="Every point is excluded"):
        inspect(sample(points=3000), edits=Edits().keep_only(np.zeros(3000, bool)))


def partly_seen(result):
    return replace(
        result, measure=lambda labels: tuple(replace(d, at_least=True) for d in result.measure(labels))
    )


@pytest.mark.parametrize(
    ("limits", "outcome", "reason"),
    [
        ({"max_depth_mm": 0.9}, "fail", "Defect 1 is out"),
        ({"max_depth_mm": 5}, "inconclusive", "Defects 1, 2 and 3 are measured only in part"),
        ({"max_area_mm2": 500}, "inconclusive", "only in part"),
        ({"min_width_to_depth": 1}, "inconclusive", "only in part"),
        ({"min_width_to_depth": 100}, "inconclusive", "only in part"),
        ({"max_depth_mm": 5, "report_from_depth_mm": 2}, "inconclusive", "only in part"),
        ({"max_count": 3}, "pass", ""),
        ({"max_count": 2}, "fail", "3, exceeds 2"),
        ({"max_count": 2, "report_from_depth_mm": 0.4}, "inconclusive", "may be over 2 defects"),
    ],
)
def test_lower_bounds_can_break_a_limit_but_never_meet_one(plate, limits, outcome, reason):
    found = findings(partly_seen(plate(DENTS, 0.1)), **limits)
    assert (found.verdict.outcome, found.too_small) == (outcome, 0)
    assert reason in found.verdict.reason


@pytest.mark.parametrize(
    ("limits", "outcome", "reason"),
    [
        ({"max_depth_mm": 4}, "pass", ""),
        ({"max_depth_mm": 2.5}, "inconclusive", "Suspect 4 is undecided, 3.00 mm deep"),
        ({"max_depth_mm": 1.5}, "inconclusive", "Suspects 4 and 5 are undecided, up to"),
        ({"max_depth_mm": 4, "max_length_mm": 99}, "inconclusive", "Suspects 4 and 5 are undecided, up to"),
        ({"max_count": 9, "report_from_depth_mm": 3.5}, "pass", ""),
    ],
)
def test_every_suspect_that_could_break_a_limit_blocks_a_pass(plate, limits, outcome, reason):
    suspects = tuple(Suspect(depth, np.zeros(3), np.array([depth]), "Why.") for depth in (3, 2))
    verdict = findings(replace(plate(DENTS, 0.1), find_suspects=lambda _: suspects), **limits).verdict
    assert verdict.outcome == outcome
    assert reason in verdict.reason


@pytest.mark.parametrize(("times", "outcome"), [(0.9, "fail"), (1.3, "inconclusive"), (1.8, "pass")])
def test_an_edge_may_have_moved_farther_than_its_faces(plate, times, outcome):
    result = plate(DENTS, 0.1)
    knocked = replace(
        result, measure=lambda labels: tuple(replace(d, on_edge=True) for d in result.measure(labels))
    )
    assert findings(knocked, max_depth_mm=times * result.defects[0].depth).verdict.outcome == outcome


def test_a_shallow_suspect_that_runs_into_a_gap_blocks_a_pass(plate):
    suspects = (Suspect(0.2, np.zeros(3), np.array([3]), "Why.", at_least=True),)
    verdict = findings(replace(plate(DENTS, 0.1), find_suspects=lambda _: suspects), max_depth_mm=4).verdict
    assert verdict.outcome == "inconclusive"
    assert "at least 0.2" in verdict.reason


def test_strays_count_in_no_share(plate):
    strays = np.arange(10_000) < 2000
    found = findings(replace(plate(DENTS, 0.1, ~strays), find_strays=lambda: strays), max_depth_mm=2)
    assert (found.assessed_share, found.scope.covered, found.verdict.outcome) == (1, 1, "pass")


def test_surface_counts_only_where_a_fault_would_show(plate):
    result = plate(DENTS, 0.1)
    depths = np.where(np.arange(10_000) < 2000, 3, 0.1)
    result = replace(
        result, find_detectable=lambda _: depths, facts=replace(result.facts, widest=60, widths=(4, 20))
    )
    assert "not adequate for 1 mm" in findings(result, max_depth_mm=1).verdict.reason
    assert findings(result, max_depth_mm=0.8).scope.covered == pytest.approx(0.8, abs=0.01)
    assert scope(findings(result, max_depth_mm=1, min_assessed_percent=79)) == (
        "This scan can verify a depth limit of 0.19 mm or more, so it is adequate for 1 mm. That holds for "
        "defects at least 4.0 mm wide. Anything over 60 mm wide is taken as the part's shape."
    )
    # Of dents that are 0.6 of the detectable depth, half still show.
    assert findings(result, max_depth_mm=1.8).scope.covered == pytest.approx(0.9, abs=0.01)
    loose = findings(result, max_depth_mm=4)
    assert loose.verdict.outcome == "pass"
    assert "so it is adequate for 4 mm" in scope(loose)


@pytest.mark.parametrize(("limit", "outcome"), [(1, "pass"), (0.3, "inconclusive")])
def test_a_wide_suspect_holds_a_part_back_by_its_depth_and_not_by_its_area(plate, limit, outcome):
    result, rows = plate([(80, 80, 0.05, 3)], 0.1), np.arange(3000)
    suspect = Suspect(0.4, np.zeros(3), rows, "It is a gradual deviation of form.")
    result = replace(result, assessed=np.arange(10_000) >= 3000, find_suspects=lambda _: (suspect,))
    assert findings(result, max_depth_mm=limit).verdict.outcome == outcome


@pytest.mark.parametrize("seed", range(5))
def test_the_stated_limit_is_the_smallest_that_passes(plate, seed):
    rng, result = np.random.default_rng(seed), plate([(50, 50, 0.05, 3)], 0.1)
    depths = {4: rng.lognormal(-1, 0.6, 10_000), 20: rng.lognormal(-1, 0.6, 10_000)}
    result = replace(result, find_detectable=depths.get, facts=replace(result.facts, widths=(4, 20)))
    stated = findings(result).scope.depth
    assert findings(result, max_depth_mm=stated).verdict.outcome == "pass"
    assert findings(result, max_depth_mm=0.9 * stated).verdict.outcome == "inconclusive"


@pytest.mark.parametrize(
    ("modelled", "tested", "outcome"),
    [(2, 0.3, "pass"), (0.1, 0.9, "inconclusive"), (0.1, None, "inconclusive")],
)
def test_a_test_of_the_scan_overrules_the_model_while_it_holds(plate, modelled, tested, outcome):
    def judged(then):
        record = Record(tested={"depth": tested, "modelled": then})
        return conclude(
            plate([(50, 50, 0.05, 3)], modelled), GRID, "mm", Tolerances(max_depth_mm=0.5), Edits(), record
        )

    assert judged(modelled).verdict.outcome == outcome
    assert judged(1.1 * modelled).verdict.outcome == ("inconclusive" if outcome == "pass" else "pass")


@pytest.mark.parametrize(
    ("limits", "outcome", "reason"),
    [
        ({"max_depth_mm": 0.85}, "fail", "Depth 1.00 ± 0.10 mm exceeds 0.85 mm."),
        (
            {"max_depth_mm": 0.95},
            "inconclusive",
            "Depth 1.00 ± 0.10 mm is too close to 0.95 mm to decide.",
        ),
        ({"max_depth_mm": 1.05}, "inconclusive", "Defect 1 is too close to a limit"),
        (
            {"max_depth_mm": 1.05, "report_from_length_mm": 99},
            "inconclusive",
            "Defect 1 is too close to a limit",
        ),
        ({"max_depth_mm": 1.15}, "pass", ""),
        ({"min_width_to_depth": 4.8}, "inconclusive", "Width/depth 5 is too close to 4.8 to decide."),
        ({"max_count": 0, "report_from_depth_mm": 1.05}, "inconclusive", "may be over 0 defects"),
        ({"max_count": 0, "report_from_depth_mm": 1.15}, "pass", ""),
    ],
)
def test_a_depth_within_its_uncertainty_of_a_limit_is_inconclusive(plate, limits, outcome, reason):
    sure = plate(DENTS, 0.1)
    unsure = replace(
        sure, measure=lambda labels: tuple(replace(d, uncertainty=0.1) for d in sure.measure(labels))
    )
    found = findings(unsure, **limits)
    assert found.verdict.outcome == outcome
    assert reason in " ".join(each.reason for each in (found.verdict, *found.defect_verdicts.values()))


def test_limits_are_worded_in_the_unit_of_the_scan(make_defect):
    limits = Tolerances(max_depth_mm=5e-5, max_area_mm2=3e-5)
    verdict = judge_defect(make_defect(depth=0.0895), limits, "µm")
    assert verdict.reasons == ("Depth 0.0895 µm exceeds 0.05 µm.", "Area 40 µm² exceeds 30 µm².")
    assert limits_stated(limits, "µm")["Maximum depth"] == "0.05 µm"


@pytest.mark.parametrize(
    ("value", "uncertainty", "text"),
    [
        (1.8342, 0.27, "1.8 ± 0.3"),
        (1.8342, 0.112, "1.83 ± 0.12"),
        (1834.2, 41, "1,830 ± 50"),
        (1.8342, 1e-9, "1.834 ± 0.001"),
        (1.8342, 0, "1.83"),
    ],
)
def test_a_depth_has_the_digits_that_its_uncertainty_supports(value, uncertainty, text):
    assert measured(value, uncertainty) == text
