"""Testing a scan with virtual defects, and what a pass takes for granted."""

import numpy as np
import pytest


@pytest.fixture
def bowed(user, tmp_path):
    """A user with a flawless plate open, which is bowed by 1 mm and must have no defect over 0.4 mm."""
    rng = np.random.default_rng(0)
    flat = rng.uniform(-40, 40, (5000, 2))
    np.save(tmp_path / "plate.npy", np.c_[flat, rng.normal(0, 0.02, 5000) - (flat[:, 0] / 40) ** 2])
    user.window.open(tmp_path / "plate.npy")
    user.wait()
    user.choose("unit", "mm")
    assert not user.docks.summary.assumed.isVisible()
    user.keys("Ctrl+T")
    user.fill(user.docks.tolerances.boxes["max_depth_mm"], "0.4")
    user.wait()
    return user


def test_a_pass_states_the_bow_and_one_click_makes_it_count(bowed):
    summary = bowed.docks.summary
    assert summary.verdict.text() == "Pass"
    assert bowed.document.analysis.findings.near_form.departure == pytest.approx(1, abs=0.06)
    assert "mm out of flat" in summary.assumed.words.text()
    bowed.click(summary.assumed.use_form)
    bowed.wait()
    assert (bowed.document.state.settings.form, summary.verdict.text()) == ("plane", "Fail")


def test_the_test_goes_in_the_report_until_the_settings_change(bowed, tmp_path):
    testing, state = bowed.window.commands.testing, bowed.document.state
    testing.test.trigger()
    bowed.document.tester.cancel()
    bowed.wait()
    assert (testing.dialog.note.text(), testing.reported) == ("Stopped before it was done.", None)
    bowed.click(testing.dialog.start)
    bowed.wait()
    assert testing.dialog.table.item(0, 3).text().endswith(" mm")
    tested = state.record.changed(tested=testing.reported.tested)
    assert (bowed.document.state, bowed.document.defects) == (state.model_copy(update={"record": tested}), ())
    assert testing.dialog.answer.text().startswith("Tested with virtual defects, this scan can verify")
    with bowed.answering(tmp_path / "tested.html"):
        bowed.window.commands.exporting.report.trigger()
    bowed.wait()
    assert "What would have been found" in (tmp_path / "tested.html").read_text("utf-8")
    bowed.document.tune(lam=30)
    assert testing.reported is None
    assert not testing.dialog.plot.isVisible()
    bowed.wait()
    assert not bowed.document.analysis.findings.scope.tested


@pytest.mark.parametrize(("depth", "outcome"), [("0.8", "found as a defect"), ("0.002", "missed")])
def test_a_virtual_defect_is_placed_by_hand(bowed, depth, outcome):
    testing, points = bowed.window.commands.testing, bowed.document.scan.points
    testing.single.trigger()
    testing.dialog.sizes[1].setText(depth)
    bowed.click(testing.dialog.place)
    bowed.click(bowed.view, bowed.where(points[np.linalg.norm(points, axis=1).argmin()]))
    bowed.wait()
    assert outcome in testing.dialog.outcome.text()
    assert (bowed.docks.summary.verdict.text(), bowed.document.defects) == ("Pass", ())
