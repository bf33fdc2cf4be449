"""Reasons, pins, the letterhead and true labels, on a plate with one gross dent."""

import numpy as np
from PIL import Image
from PySide6.QtCore import QPoint

from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.inspection.tolerances import Tolerances
from tests.gui import test_measuring

plate = test_measuring.plate


def test_a_reason_selects_its_mark_and_the_window_fits_a_small_screen(plate):
    user, reasons = plate, plate.docks.tolerances.reasons
    user.document.update(tolerances=Tolerances(max_depth_mm=0.5))
    user.wait()
    user.click(user.docks.summary.why)
    line = reasons.fontMetrics().height()
    user.click(reasons, QPoint(2 * line, 2 + line // 2))
    assert user.selected is user.document.defects[0]
    user.wait(user.docks.table.isVisible)
    least = user.window.minimumSizeHint()
    assert (least.width() <= 960, least.height() <= 480) == (True, True)  # 1920 × 1080 at 200%


def test_no_limit_that_is_set_is_folded_away(plate):
    plate.keys("Ctrl+T")
    box = plate.docks.tolerances.boxes["max_count"]
    assert not box.isVisible()
    plate.document.update(tolerances=Tolerances(max_count=2))
    plate.wait(box.isVisible)
    assert box.text() == "2"


def test_one_click_pins_a_deviation_and_limits_are_in_the_unit_of_the_scan(plate):
    user = plate
    user.choose("unit", "in")
    assert user.docks.readings.units["limit_mm"].text() == "in"
    user.keys("Esc, I")
    user.click(user.view, user.where((0, 0, -1.5)))
    user.wait()
    assert -1.7 < user.document.reading(0).value < -1.2
    assert user.docks.readings.list.item(0).text().startswith("Pin 1\n−1.")


def test_the_company_and_its_logo_are_typed_once(plate, new_user, tmp_path):
    Image.new("RGB", (900, 300), "navy").save(tmp_path / "logo.png")
    plate.keys("Ctrl+I")
    plate.fill(plate.docks.details.boxes["company"], "Acme")
    with plate.answering(tmp_path / "logo.png"):
        plate.click(plate.docks.details.logo)
    user = new_user()
    user.window.open_sample("panel", 3000)
    user.wait()
    with user.answering(tmp_path / "next.html"):
        user.keys("Ctrl+R")
    user.wait()
    report = (tmp_path / "next.html").read_text("utf-8")
    assert ">Acme<" in report
    assert plate.document.state.record.logo.startswith("data:image/png")
    assert plate.document.state.record.logo in report
    assert not user.document.modified


def test_true_labels_are_edited_apart_from_the_result_saved_and_exported(plate, tmp_path):
    user, document, panel = plate, plate.document, plate.docks.truth
    found, edits = user.result.labels, document.state.edits
    user.docks.bring_up(user.docks.labels)
    user.click(panel.start)
    user.wait()
    assert panel.metrics["DICE"].text() == "1.0000"
    user.tool("Defect")
    user.drag(user.view, user.where((20, 20, 0)), user.where((30, 20, 0)))
    user.wait()
    edited = document.truth
    assert (edited == 1).sum() > found.sum()
    assert float(panel.metrics["Miss rate"].text()) > 0
    assert (document.state.edits, np.array_equal(user.result.labels, found)) == (edits, True)
    with user.answering(tmp_path / "truth.npz"):
        user.click(panel.export)
    with user.answering(tmp_path / "plate"):
        user.keys("Ctrl+S")
    user.wait()
    with np.load(tmp_path / "truth.npz") as file:
        assert np.array_equal(file["labels"], edited)
    assert SavedInspection.load(tmp_path / "plate.rakelight").record.true_labels
    user.keys("Esc, Ctrl+Z")
    assert np.array_equal(document.truth == 1, found)
    user.keys("Ctrl+Z")
    assert document.truth is None
    user.keys("Ctrl+Y, Ctrl+Y")
    user.window.open(tmp_path / "plate.rakelight")
    user.wait()
    assert np.array_equal(document.truth, edited)
