import numpy as np
import pytest

from rakelight.core import RakelightError
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.storing.point_set import PointSet

LEFT, RIGHT = (30, 50, 1.0, 5), (70, 50, 0.6, 3)


def rejecting(result, number, edits=None):
    return (edits or Edits()).reject(result.defects[number - 1], result)


def depths(result):
    return [round(defect.depth, 1) for defect in result.defects]


@pytest.mark.parametrize("count", [1, 8, 9, 1000])
def test_point_sets_behave_like_masks(count):
    a, b = np.random.default_rng(count).random((2, count)) < 0.4
    assert PointSet.of(a) == PointSet.of(np.flatnonzero(a)) == PointSet.from_text(PointSet.of(a).as_text())
    assert np.array_equal((PointSet.of(a) | PointSet.of(b)).mask(count), a | b)
    assert np.array_equal((PointSet.of(a) - PointSet.of(b)).mask(count), a & ~b)
    assert len(PointSet.of(a)) == a.sum()


@pytest.mark.parametrize("text", ["", "not base 64!", "AAAA", PointSet(2**999 - 7).as_text()[:-8]])
def test_damaged_point_sets_are_refused(text):
    with pytest.raises(ValueError, match=r"damaged|base64"):
        PointSet.from_text(text)


def test_no_edits_change_nothing(plate):
    result = plate([LEFT], 0.1)
    assert Edits().applied_to(result) is result


def test_the_later_action_wins_and_is_marked_manual(plate):
    result = plate([LEFT], 0.1)
    dent = result.defects[0].indices
    edits = Edits().paint(np.array([0, 1, 2])).erase(np.array([2, *dent])).paint(dent[:1])
    corrected = edits.applied_to(result)
    assert np.flatnonzero(corrected.labels).tolist() == [0, 1, dent[0]]
    assert np.flatnonzero(corrected.manual).tolist() == [0, 1, 2, *dent]


def test_erasing_does_not_make_unassessed_surface_sound(plate):
    result = plate([LEFT], 0.1, assessed=np.arange(10_000) > 10)
    corrected = Edits().erase(np.array([1])).paint(np.array([2])).applied_to(result)
    assert corrected.assessed[:4].tolist() == [False, False, True, False]


def test_paint_waits_while_its_points_are_excluded(plate):
    edits = Edits().paint(np.array([0, 1])).exclude(np.array([0]))
    corrected = edits.applied_to(plate([LEFT], 0.1, assessed=~edits.excluded.mask(10_000)))
    assert corrected.labels[:2].tolist() == corrected.assessed[:2].tolist() == [False, True]
    assert edits.include(np.array([0])) == Edits().paint(np.array([0, 1]))


@pytest.mark.parametrize("then", [0.05, 0.2, 0.5])
@pytest.mark.parametrize("now", [0.01, 0.1, 0.55])
@pytest.mark.parametrize("shift", [0, 2])
def test_a_rejected_defect_stays_rejected_whatever_its_outline(plate, then, now, shift):
    edits = rejecting(plate([LEFT, RIGHT], then), 1)
    assert depths(edits.applied_to(plate([(30 + shift, 50, 1.0, 5), RIGHT], now))) == [0.6]


def test_a_rejection_spares_a_neighbour_that_merges_with_it(plate):
    dents = [LEFT, (48, 50, 0.6, 2)]
    edits, merged = rejecting(plate(dents, 0.2), 1), plate(dents, 0.02)
    assert len(merged.defects) == 1
    corrected = edits.applied_to(merged)
    assert depths(corrected) == [0.6]
    assert not corrected.labels[edits.rejected.mask(10_000)].any()


def test_two_rejected_defects_stay_rejected_when_they_merge(plate):
    dents = [LEFT, (48, 50, 0.6, 2)]
    edits = rejecting(plate(dents, 0.2), 1)
    edits = rejecting(edits.applied_to(plate(dents, 0.2)), 1, edits)
    assert edits.applied_to(plate(dents, 0.02)).defects == ()


def test_a_rejected_speck_does_not_hide_a_dent_found_around_it(plate):
    speck = (50, 50, 1.0, 0.7)
    edits = rejecting(plate([speck], 0.2), 1)
    assert edits.applied_to(plate([speck, (50, 50, 0.4, 10)], 0.1)).labels.sum() > 500


def test_a_painted_defect_can_be_rejected_and_painted_again(plate):
    result, stroke = plate([LEFT], 2), np.arange(5)
    painted = Edits().paint(stroke)
    rejected = rejecting(painted.applied_to(result), 1, painted)
    assert rejected.applied_to(result).defects == ()
    assert rejected.paint(stroke).applied_to(result).labels.sum() == 5
    assert rejected.without_corrections() == Edits()


@pytest.mark.parametrize(("index", "cause"), [(-1, "negative"), (10, "does not have"), (99, "does not have")])
def test_an_index_outside_the_scan_is_refused(index, cause):
    with pytest.raises(RakelightError, match=cause):
        Edits().exclude(np.array([3, index])).excluded.mask(10)
