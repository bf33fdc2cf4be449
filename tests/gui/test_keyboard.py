import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from rakelight.core import read


def test_keys_alone_select_turn_judge_and_reject(inspecting):
    user, deepest = inspecting, inspecting.document.defects[0]
    user.keys("Ctrl+D, Down")
    user.wait()
    assert user.selected is deepest

    axes = user.viewer.camera.axes
    user.keys("Esc, Left")
    assert user.selected is deepest
    assert not np.allclose(user.viewer.camera.axes, axes)

    user.keys("Ctrl+T")
    QTest.keyClicks(QApplication.focusWidget(), "0.5")
    user.keys("Ctrl+T")
    user.wait()
    assert user.document.state.tolerances.max_depth_mm == 0.5
    assert user.view.hasFocus()

    user.keys("Del")
    user.wait()
    assert not user.result.labels[deepest.indices].any()


def test_shortcuts_work_from_a_text_box_and_heed_what_was_typed(inspecting, tmp_path):
    user, flagged = inspecting, inspecting.result.labels.sum()
    with user.answering(tmp_path / "out.ply"):
        user.fill(user.docks.detection.sliders["lam"].box, "100", "Ctrl+E")
    user.wait()
    assert read(tmp_path / "out.ply").fields["anomaly_label"].sum() == user.result.labels.sum() < flagged
    user.keys("Ctrl+T, Ctrl+D")
    assert user.docks.defects.isVisible()
