from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint

from rakelight.core import read
from rakelight.core.inspection.findings import inspect
from rakelight.core.inspection.saved import SavedInspection


def test_the_whole_way(new_user, scan_file, tmp_path):
    user = new_user()
    with user.answering(scan_file):
        user.keys("Ctrl+O")
    user.wait()
    user.choose("unit", "mm")
    points = user.document.scan.points

    user.tool("Correct")
    user.tool("Box")
    user.wait()
    edge = user.view.width() // 5
    user.drag(user.view, QPoint(2, 2), QPoint(edge, user.view.height() - 2))
    user.wait()
    excluded, x = user.document.scene.excluded, user.viewer.camera.project(points)[0]
    assert excluded[x < edge - 1].all()
    assert not excluded[x > edge + 1].any()
    assert excluded.sum() > 200

    track, at = user.handle("lam")
    user.drag(track, at, at + QPoint(8, 0))
    user.wait()
    false = max(user.document.defects, key=lambda defect: defect.area)
    user.keys("Esc")
    user.click(user.view, user.where(false.position))
    user.keys("Del")
    user.wait()
    assert not user.result.labels[false.indices].any()

    user.keys("P")
    strokes = []
    for start in (user.view.rect().center() - QPoint(0, 90), user.view.rect().center() + QPoint(40, 40)):
        user.drag(user.view, start, start + QPoint(30, 0))
        strokes.append(user.document.state.edits.painted)
    assert len(strokes[1]) > len(strokes[0]) > 0
    user.keys("Ctrl+Z")
    user.wait()
    painted = strokes[0].mask(len(points))
    assert np.array_equal(user.result.manual & user.result.labels, painted)

    user.tool("Tolerances")
    user.fill(user.docks.tolerances.boxes["max_depth_mm"], "0,1")
    user.keys("Ctrl+I")
    user.fill(user.docks.details.notes, "<b>Batch 7", "Ctrl+T")
    user.wait()
    assert user.docks.summary.verdict.text() == "Fail"

    with user.answering(tmp_path / "wing"):
        user.keys("Ctrl+S")
    user.click(user.docks.tolerances.more.toggle)
    user.fill(user.docks.tolerances.boxes["max_count"], "3", "Ctrl+S")
    user.wait()
    before, camera = user.result, user.viewer.camera
    user.keys("Ctrl+Q")
    assert not user.window.isVisible()

    user = new_user()
    with user.answering(tmp_path / "wing.rakelight"):
        user.tool("Open")
    user.wait()
    restored = replace(user.viewer.camera, size=camera.size)
    assert np.allclose(restored.project(points), camera.project(points), atol=1)
    with user.answering(tmp_path / "wing.ply"):
        user.keys("Ctrl+E")
    with user.answering(tmp_path / "wing.html"):
        user.tool("Report")
    user.wait()

    fields, saved = read(tmp_path / "wing.ply").fields, SavedInspection.load(tmp_path / "wing.rakelight")
    afresh = inspect(saved.scan.reopen(), saved.settings, saved.tolerances, saved.edits).result
    for result in (before, afresh):
        assert np.array_equal(fields["anomaly_label"], result.labels)
        assert np.array_equal(fields["defect_id"], result.defect_id)
    assert (saved.tolerances.max_depth_mm, saved.tolerances.max_count) == (0.1, 3)
    assert not fields["assessed"][excluded].any()
    assert fields["manual"][painted].all()
    assert fields["manual"][false.indices].all()
    report = (tmp_path / "wing.html").read_text("utf-8")
    assert "&lt;b&gt;Batch 7" in report
    assert saved.scan.sha256 in report


def test_a_lasso_keeps_a_region_and_edits_outlast_a_change_of_framework(inspecting):
    user, middle = inspecting, inspecting.view.rect().center()
    user.tool("Correct")
    user.choose("region", "Keep only")
    user.drag(
        user.view, *(middle + QPoint(*step) for step in ((-300, -200), (400, -200), (400, 250), (0, 100)))
    )
    user.wait()
    excluded = user.document.scene.excluded
    assert 0.1 < excluded.mean() < 0.9
    assert np.linalg.norm(user.viewer.scene.surface.normals[excluded], axis=1).min() > 0.99  # still shaded

    user.keys("E")
    user.click(user.view, user.where(max(user.document.defects, key=lambda defect: defect.area).position))
    erased = user.document.state.edits.erased.mask(len(excluded))
    assert erased.any()
    user.choose("framework", "latent")
    user.wait()
    assert not user.result.labels[erased].any()
    assert not user.result.assessed[excluded].any()

    user.keys("Ctrl+Z, Ctrl+Z")
    assert not user.document.modified
    user.keys("Ctrl+Shift+Z")
    user.wait()
    assert np.array_equal(user.document.scene.excluded, excluded)


def test_one_key_removes_the_table(user, tmp_path):
    rng = np.random.default_rng(0)
    flat = rng.uniform(-50, 50, (12_000, 2))
    height = np.sqrt((30**2 - np.square(flat).sum(axis=1)).clip(0))
    np.save(tmp_path / "dome.npy", np.c_[flat, height + rng.normal(0, 0.02, len(flat))])
    user.window.open(tmp_path / "dome.npy")
    user.wait()
    span = user.viewer.camera.span
    user.keys("T")
    user.wait()
    assert user.viewer.camera.span < 0.8 * span
    assert user.document.scene.excluded[height == 0].all()
    assert not user.document.scene.excluded[height > 1].any()


def test_tolerances_wait_for_a_unit_and_refuse_what_is_no_number(inspecting):
    user, panel = inspecting, inspecting.docks.tolerances
    user.keys("Ctrl+T")
    user.fill(panel.boxes["max_depth_mm"], "50")
    for words in ("-1", "deep"):
        user.fill(panel.boxes["max_depth_mm"], words)
        assert panel.fault.text().startswith("Maximum depth")
        assert panel.boxes["max_depth_mm"].text() == "50"
    user.click(panel.more.toggle)
    user.fill(panel.boxes["min_assessed_percent"], "50")
    user.wait()
    assert panel.verdict.text() == "Inconclusive"
    assert "unit is unknown" in panel.reasons.text()
    user.choose("unit", "mm")
    user.wait()
    assert panel.verdict.text() == "Pass"
