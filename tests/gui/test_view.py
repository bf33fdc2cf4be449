import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QPainterPath
from PySide6.QtTest import QTest

from rakelight.core.scan import Scan
from rakelight.gui.viewer import picking
from rakelight.gui.viewer.camera import STANDARD_VIEWS, Camera
from rakelight.gui.viewer.surface import Surface


def test_left_drag_orbits_about_the_pivot_that_a_double_click_sets(inspecting):
    user = inspecting
    spot, before, axes = user.where(user.document.defects[0].position), user.pixels(), user.viewer.camera.axes
    QTest.mouseDClick(
        user.window.windowHandle(), Qt.MouseButton.LeftButton, pos=user.view.mapTo(user.window, spot)
    )
    user.wait()
    pivot = user.viewer.pivot
    assert np.linalg.norm(pivot - user.document.defects[0].position) < 3
    spot = user.where(pivot)
    user.drag(user.view, QPoint(300, 300), QPoint(400, 340))
    assert (user.where(pivot) - spot).manhattanLength() <= 1
    assert not np.allclose(user.viewer.camera.axes, axes)
    assert (user.pixels() != before).any(axis=2).mean() > 0.2


@pytest.mark.parametrize("button", [Qt.MouseButton.RightButton, Qt.MouseButton.MiddleButton])
def test_other_drags_pan_and_the_wheel_zooms_at_the_cursor(inspecting, button):
    user, point = inspecting, inspecting.document.defects[0].position
    before, span = user.where(point), user.viewer.camera.span
    user.drag(user.view, QPoint(300, 300), QPoint(340, 320), button=button)
    assert user.where(point) - before == QPoint(40, 20)
    before = user.where(point)
    QTest.wheelEvent(
        user.window.windowHandle(), QPointF(user.view.mapTo(user.window, before)), QPoint(0, 240)
    )
    user.wait()
    assert user.viewer.camera.span < span / 1.5
    assert (user.where(point) - before).manhattanLength() <= 2


def test_a_defect_is_drawn_where_the_camera_says(inspecting):
    spot = inspecting.where(max(inspecting.document.defects, key=lambda defect: defect.area).position)
    red, _, blue = inspecting.pixels()[spot.y(), spot.x()]
    assert red > blue + 60


def test_keys_give_the_six_sides_and_the_views(inspecting):
    user = inspecting
    for number, towards in enumerate(STANDARD_VIEWS.values(), 1):
        user.keys(f"Ctrl+{number}")
        assert np.allclose(user.viewer.camera.axes[2], towards)
    pictures = []
    user.window.commands.viewing.set_research(True)
    for keys in ("Ctrl+1", "Alt+2", "Alt+3", "Alt+4", "L"):
        user.keys(keys)
        pictures.append(user.pixels().tobytes())
    assert len(set(pictures)) == len(pictures)
    assert user.orange() == 0


def test_rows_and_defects_select_each_other(inspecting):
    user, table = inspecting, inspecting.docks.table
    defect = max(user.document.defects, key=lambda defect: defect.area)
    user.click(user.view, user.where(defect.position))
    user.wait(table.isVisible)
    assert table.rows.items[table.selectionModel().selectedRows()[0].row()].defect is defect
    assert np.array_equal(
        user.docks.plots.section.plot.listDataItems()[0].yData, defect.section.scan, equal_nan=True
    )

    header = table.horizontalHeader()
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(5) + 20, 10))
    lengths = [each.length for each in table.rows.items]
    assert lengths == sorted(lengths)
    assert user.selected is defect
    user.click(table.viewport(), QPoint(60, 8))
    user.wait()
    assert user.selected.length == lengths[0]
    assert (user.where(user.selected.position) - user.view.rect().center()).manhattanLength() <= 3


def test_the_histogram_counts_the_assessed_points_and_marks_the_threshold(inspecting):
    user = inspecting
    user.keys("Ctrl+D")
    user.click(user.docks.plots.tabBar(), user.docks.plots.tabBar().tabRect(1).center())
    sound, flagged, threshold = user.docks.plots.histogram.plot.listDataItems()
    assert (10**flagged.yData - 1).sum() == pytest.approx(user.result.labels.sum())
    assert (10**sound.yData - 1).sum() == pytest.approx((user.result.assessed & ~user.result.labels).sum())
    assert threshold.xData.max() == user.result.facts.detectable_depth


def test_the_point_under_the_cursor_is_read_out(inspecting):
    user, defect = inspecting, max(inspecting.document.defects, key=lambda defect: defect.area)
    user.move(user.view, user.where(defect.position))
    user.wait(user.window.readout.text)
    assert user.window.readout.text().endswith(f"{defect.kind} {defect.number}")


def test_a_scan_far_from_the_origin_looks_the_same(inspecting, part, tmp_path):
    user, near = inspecting, inspecting.pixels()
    np.save(tmp_path / "far.npy", part.scan.points + 5e8)
    user.window.open(tmp_path / "far.npy")
    user.wait()
    assert np.abs(user.pixels() - near).mean() < 1


def test_a_large_scan_is_thinned_while_it_turns_and_whole_at_rest(user):
    user.window.open_sample("panel", 90_000)
    user.wait()
    assert len(user.viewer.drawn.rows) == 90_000
    user.press(user.view, QPoint(300, 300))
    user.move(user.view, QPoint(320, 300))
    assert len(user.viewer.drawn.rows) < 60_000
    user.release(user.view, QPoint(320, 300))
    user.wait()
    assert len(user.viewer.drawn.rows) > 85_000


@pytest.mark.parametrize("side", [1, -1])
def test_the_brush_touches_only_the_near_face_of_a_thin_wall(qapp, side):
    sheet = np.c_[np.mgrid[:80, :80].reshape(2, -1).T, np.zeros(6400)]
    lift = np.array([0, 0, 2.5])
    points = np.r_[sheet + lift, sheet - lift]
    camera = Camera(np.array([40.0, 40, 0]), np.eye(3), 100, (500, 500)).facing((0.3, 0, side))
    stroke = QPainterPath()
    stroke.addEllipse(QPointF(250, 250), 50, 50)
    surface = Surface.of(Scan(points))
    touched = picking.visible_inside(surface, camera, stroke)
    behind = picking.points_inside(surface, camera, stroke)
    assert np.array_equal(touched, np.flatnonzero(behind & (side * points[:, 2] > 0)))
    assert behind.sum() > 1.9 * len(touched) > 500


def test_a_cameras_scan_stands_as_its_image_does(user, tmp_path):
    down, right = np.mgrid[-40:40, -50:50].reshape(2, -1)
    points = np.c_[right, down, np.random.default_rng(0).normal(300, 0.02, len(down))]
    header = (
        "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nWIDTH 100\nHEIGHT 80\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 8000"
    )
    np.savetxt(tmp_path / "camera.pcd", points, header=f"VERSION 0.7\n{header}\nDATA ascii", comments="")
    user.window.open(tmp_path / "camera.pcd")
    user.wait()
    first, last = user.where(points[0]), user.where(points[-1])
    assert first.x() < last.x()
    assert first.y() < last.y()
