from dataclasses import replace

import numpy as np
import pytest

from rakelight.core.defects.defect import Feature, Suspect
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.findings import conclude
from rakelight.core.inspection.judging.items import merged, remarked, split
from rakelight.core.inspection.tolerances import Tolerances
from tests.inspection.conftest import GRID

DENTS = [(20, 50, 1.0, 4), (50, 50, 0.6, 3), (80, 50, 0.3, 3)]


def review(result, edits=None, **limits):
    return conclude(result, GRID, "mm", Tolerances(**limits), edits or Edits())


def listed(findings):
    return [(item.label, item.state, round(item.position[0])) for item in findings.items]


def square(x, y):
    return np.flatnonzero(np.abs(GRID[:, :2] - (x, y)).max(axis=1) <= 3)


@pytest.fixture
def featured(plate):
    """With a suspect 2 deep, and two features 0.9 high."""
    suspect = Suspect(2.0, np.array([30.0, 10, 0]), square(30, 10), "It has flat faces.")
    features = tuple(Feature(square(x, 90), 0.9, np.array([x, 90.0, 0]), 1) for x in (10, 40))
    return replace(
        plate(DENTS[:1], 0.1),
        find_suspects=lambda settled: () if settled[suspect.indices].any() else (suspect,),
        find_features=lambda: features,
    )


def test_numbers_outlast_edits_and_settings(plate):
    first = review(plate(DENTS, 0.1))
    edits = first.edits.reject(first.items[0], first.result)
    assert listed(review(plate(DENTS, 0.05), edits)) == [
        ("1", "dismissed", 20),
        ("2", "defect", 50),
        ("3", "defect", 80),
    ]
    fewer = review(plate([*DENTS, (50, 20, 2, 2)], 0.4), edits)
    assert [(defect.number, round(defect.depth, 1)) for defect in fewer.result.defects] == [(4, 2), (2, 0.6)]
    assert set(fewer.result.defect_id) == {0, 2, 4}
    assert listed(review(plate(DENTS, 0.1), fewer.edits))[-1] == ("3", "defect", 80)


def test_a_confirmed_defect_outlasts_any_threshold_until_it_is_reopened(plate):
    first = review(plate(DENTS, 0.1))
    edits = first.edits.confirm([first.items[2]])
    assert not review(plate(DENTS, 0.1), edits).result.manual.any()
    assert listed(review(plate(DENTS, 5), edits, report_from_depth_mm=1)) == [("3", "confirmed", 80)]
    assert listed(review(plate(DENTS, 5), edits.reopen([first.items[2]]))) == []


def test_a_suspect_is_decided_either_way_and_back(featured):
    first = review(featured, max_depth_mm=1.5)
    assert listed(first) == [
        ("1", "defect", 20),
        ("2", "suspect", 30),
        ("G1", "design", 10),
        ("G1", "design", 40),
    ]
    suspect = first.items[1]
    for edits, state, outcome in (
        (first.edits.confirm([suspect]), "confirmed", "fail"),
        (first.edits.reject(suspect, first.result), "dismissed", "pass"),
    ):
        decided = review(featured, edits, max_depth_mm=1.5)
        assert (decided.items[1].state, decided.items[1].depth, decided.verdict.outcome) == (
            state,
            2,
            outcome,
        )
        back = review(featured, decided.edits.reopen([decided.items[1]]), max_depth_mm=1.5)
        assert (listed(back), back.verdict.outcome) == (listed(first), "inconclusive")


def test_a_feature_becomes_a_defect_of_its_own_height_and_back(featured):
    first = review(featured)
    after = review(featured, first.edits.confirm([first.items[2]]))
    assert listed(after)[2:] == [("3", "confirmed", 10), ("G1", "design", 40)]
    assert (after.items[2].kind, after.items[2].depth) == ("bump", 0.9)
    assert listed(review(featured, after.edits.reopen([after.items[2]]))) == listed(first)


def test_merged_defects_are_one_at_any_threshold_and_can_be_split_again(plate):
    first = review(plate(DENTS, 0.1))
    edits = merged(first.edits, first.items[1:], first.result)
    for threshold in (0.2, 0.1):
        joined = review(plate(DENTS, threshold), edits)
        assert [item.number for item in joined.items] == [1, 2]
    whole = joined.items[1].defect
    assert (whole.depth, whole.area) == (pytest.approx(0.6), 80)
    assert whole.length == pytest.approx(np.ptp(GRID[whole.indices, 0]))

    edits = split(joined.edits, joined.items[1], joined.result, GRID[66], GRID[9966])
    pieces = [item.defect for item in review(plate(DENTS, 0.1), edits).items[1:]]
    assert [(each.number, each.position[0]) for each in pieces] == [(2, 50), (3, 80)]
    assert [each.depth for each in pieces] == pytest.approx([0.6, 0.3], rel=0.02)
    assert sum(each.area for each in pieces) == pytest.approx(whole.area)
    assert sum(each.volume for each in pieces) == pytest.approx(whole.volume)


def test_a_kind_picks_its_limits_and_a_comment_stays(plate):
    first, limits = review(plate(DENTS, 0.1)), {"max_depth_mm": 2, "pit": {"max_depth_mm": 0.5}}
    assert review(plate(DENTS, 0.1), **limits).verdict.outcome == "pass"
    edits = remarked(first.edits, first.items[1:], first.result, kind="pit")
    edits = remarked(edits, first.items[1:2], first.result, comment="Rust")
    after = review(plate(DENTS, 0.2), edits, **limits)
    assert [(item.kind, item.outcome, item.comment) for item in after.items] == [
        ("dent", "pass", ""),
        ("pit", "fail", "Rust"),
        ("pit", "pass", ""),
    ]


def test_the_strictest_kind_decides_what_must_be_seen(plate, featured):
    limits = {"max_depth_mm": 5, "scratch": {"max_depth_mm": 1.5}}
    assert "is undecided" in review(featured, **limits).verdict.reason
    assert (
        "a depth limit of 1.9 mm or more, so it is not adequate"
        in review(plate(DENTS, 2), **limits).verdict.reason
    )


def test_dents_fail_if_their_edges_are_too_near(plate):
    result = plate(DENTS, 0.1)
    first, second, _ = (GRID[defect.indices, 0] for defect in result.defects)
    gap = second.min() - first.max()
    assert review(result, min_dent_distance_mm=gap).verdict.outcome == "pass"
    near = review(result, min_dent_distance_mm=gap + 1)
    assert near.verdict.reason == "Defects 1 and 2 are out of tolerance."
    assert near.defect_verdicts[1].reason.startswith(f"Dent 2 is {gap:g} mm away")


def test_alike_means_the_same_state_and_about_the_same_size(plate, featured):
    items = review(plate([*DENTS, (80, 20, 0.33, 3)], 0.1)).items
    assert [item.is_like(items[-1]) for item in items] == [False, False, True, True]
    items = review(featured).items
    assert [item.is_like(items[-1]) for item in items] == [False, False, True, True]
