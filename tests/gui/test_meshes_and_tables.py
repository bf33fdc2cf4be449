"""Scans as scanners deliver them, in the window."""

import numpy as np
import pyvista as pv
from PySide6.QtCore import QPoint

from rakelight.core import read
from rakelight.core.samples import sample
from rakelight.gui.viewer import views
from rakelight.gui.viewer.camera import Camera
from rakelight.gui.viewer.refining import refined, side_lengths
from tests.detection.test_meshed_scans import ground_ball


def test_refining_keeps_the_vertices_the_area_and_a_closed_mesh_closed():
    box = pv.Box((0, 30, 0, 7, 0, 2)).triangulate()
    points, faces = refined(box.points.astype(float), box.regular_faces, 1.5)
    fine = pv.PolyData.from_regular_faces(points, faces)
    assert np.array_equal(points[:8], box.points)
    assert side_lengths(points, faces).max() <= 1.5
    assert np.isclose(fine.area, box.area)
    assert fine.n_open_edges == 0


def test_loose_points_do_not_shrink_the_part_in_the_view():
    points, camera = sample("panel", 2000).points, Camera(np.zeros(3), np.eye(3), 1.0, (800, 600))
    assert camera.fitted(np.r_[points, points[:9] + 3000]).span == camera.fitted(points).span


def test_a_defect_inside_large_triangles_is_drawn_picked_and_dismissed(user, tmp_path):
    ball = ground_ball()
    pv.PolyData.from_regular_faces(ball.points, ball.faces).save(tmp_path / "ball.ply")
    user.window.open(tmp_path / "ball.ply")
    user.wait()
    user.document.tune(form="sphere")
    user.keys("Ctrl+1")
    user.wait()
    middle = user.where((0, 0, 29.1))
    red, _, blue = user.pixels()[middle.y(), middle.x()]
    assert red > blue + 60
    assert "triangles" in user.docks.facts.facts.text()

    user.click(user.view, middle + QPoint(1, 1))
    user.wait(lambda: user.selected)
    assert user.selected.position[2] > 28
    user.keys("X")
    user.wait()
    assert [each.number for each in user.document.defects] == [2]
    user.window.export(tmp_path / "out.ply")
    export = read(tmp_path / "out.ply")
    assert np.array_equal(export.faces, ball.faces)
    assert set(export.fields["defect_id"]) == {0, 2}


def test_a_table_is_shown_as_such_and_one_click_includes_it(user, tmp_path):
    points = sample("table", 20_000).points
    np.save(tmp_path / "table.npy", points)
    user.window.open(tmp_path / "table.npy")
    user.wait()
    table, action = points[:, 2] < -20, user.window.commands.correcting.include_table
    assert np.array_equal(user.document.scene.table, table)
    names = [name for name, _ in views.swatches(user.document.scene, "labels")]
    assert "Table" in names
    assert "Excluded" not in names

    user.click(user.window.banner.remedy)
    user.wait()
    assert action.isChecked()
    assert user.result.assessed[table].mean() > 0.5
    user.keys("Ctrl+Z")
    user.wait()
    assert not action.isChecked()
    assert np.array_equal(user.result.table, table)
