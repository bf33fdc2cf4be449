"""The triangles that are drawn, and the lines and numbers on them."""

from dataclasses import replace

import numpy as np
import pytest

from rakelight.core.defects.defect import Suspect
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.findings import conclude
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.scan import Scan
from rakelight.gui.viewer import skin
from rakelight.gui.viewer.camera import Camera
from rakelight.gui.viewer.markers import MOST_NUMBERS, uncrowded
from rakelight.gui.viewer.outlines import outline
from rakelight.gui.viewer.surface import Surface

GRID = np.c_[np.mgrid[:61, :61].reshape(2, -1).T, np.zeros(61**2)]
LAYOUTS = {
    "even": GRID,
    "random": np.random.default_rng(0).uniform(0, 60, (6000, 3)) * (1, 1, 0),
    "lines": np.c_[np.mgrid[:60.1:0.25, :60.1:2].reshape(2, -1).T, np.zeros(241 * 31)],
}


def triangles(scan):
    surface = Surface.of(scan)
    return scan.points[skin.Skin(surface).prepare(surface).faces]


def area(corners):
    return np.linalg.norm(np.cross(*(corners[:, 1:] - corners[:, :1]).swapaxes(0, 1)), axis=1).sum() / 2


def covers(corners, at):
    x, y = np.moveaxis(corners[..., :2] - at, -1, 0)
    return (np.abs(np.sign(x * np.roll(y, 1, axis=1) - y * np.roll(x, 1, axis=1)).sum(axis=1)) == 3).any()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_cloud_is_closed_but_for_its_hole_and_its_strays(layout):
    points = LAYOUTS[layout]
    points = np.r_[points[np.linalg.norm(points - (30, 30, 0), axis=1) > 10], [(10, 10, 9)]]
    corners = triangles(Scan(points))
    probes = np.random.default_rng(1).uniform(2, 58, (400, 2))
    assert all(covers(corners, at) for at in probes if np.linalg.norm(at - 30) > 12)
    assert np.linalg.norm(corners.mean(axis=1) - (30, 30, 0), axis=1).min() > 8.5
    assert not corners[..., 2].any()


def test_the_sides_of_a_thin_wall_are_joined_only_at_its_rim():
    corners = triangles(Scan(np.r_[GRID, GRID + np.array([0.5, 0.5, 2.5])]))
    joining = corners[np.ptp(corners[..., 2], axis=1) > 0]
    assert (np.abs(joining[..., :2] - 30).max(axis=-1) > 27).all()
    assert area(corners) > 2 * 3600


def test_a_grid_keeps_its_walls_and_is_open_at_a_jump():
    points = GRID + np.outer(5.0 * (GRID[:, 0] > 20) + 100 * (GRID[:, 0] > 40), (0, 0, 1))
    assert area(triangles(Scan(points, grid=(61, 61)))) == pytest.approx(58 * 60 + 26**0.5 * 60)


def test_zooming_in_on_a_large_scan_meshes_all_that_is_in_view(monkeypatch):
    monkeypatch.setattr(skin, "MESH_POINTS", 1000)
    points = np.c_[np.mgrid[:220, :220].reshape(2, -1).T, np.zeros(220**2)]
    surface = Surface.of(Scan(points))
    patch = skin.Skin(surface).fine(surface, Camera(np.array([50.0, 50, 0]), np.eye(3), 20, (400, 400)))
    assert len(patch.rows) < 2000
    corners = points[patch.rows][patch.faces]
    assert area(corners[(np.abs(corners[..., :2] - 50) <= 10).all(axis=(1, 2))]) == pytest.approx(
        400, rel=0.02
    )


@pytest.mark.parametrize(("inside", "length"), [(GRID[:, 0] > 60, 0), (GRID[:, 0] > 40.5, 60 + 60 + 2 * 19)])
def test_an_outline_closes_along_the_border_of_the_scan(inside, length):
    surface = Surface.of(Scan(GRID, grid=(61, 61)))
    ends = outline(GRID, skin.Skin(surface).prepare(surface).faces, inside)
    assert np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1).sum() == pytest.approx(length)


def test_crowded_marks_get_numbers_as_the_view_closes_in():
    row = np.c_[np.arange(30.0), np.zeros(30)]
    assert uncrowded(10 * row, 0) == list(range(0, 30, 4))
    assert uncrowded(50 * row, 0) == list(range(MOST_NUMBERS))
    assert uncrowded(row, 15) == list(range(15))


def test_a_suspect_is_outlined_on_the_deviation_and_filled_among_the_defects(inspecting):
    user, scene, points = inspecting, inspecting.viewer.scene, inspecting.document.scan.points
    middle = points[np.linalg.norm(points[:, :2] - (20, -40), axis=1).argmin()]
    rows = np.flatnonzero(np.linalg.norm(points - middle, axis=1) < 10)
    result = replace(scene.result, find_suspects=lambda _: (Suspect(1, middle, rows, "Why."),))
    user.viewer.show(replace(scene, findings=conclude(result, points, None, Tolerances(), Edits())))

    def yellow(keys):
        user.keys(keys)
        red, green, blue = user.pixels().transpose(2, 0, 1)
        return (green > blue + 80) & (red < 1.3 * green)

    filled, outlined, spot = yellow("Alt+1"), yellow("Alt+2"), user.where(middle)
    assert (filled[spot.y(), spot.x()], outlined[spot.y(), spot.x()]) == (True, False)
    assert 100 < outlined.sum() < filled.sum() / 2


def test_a_key_shows_the_points_apart(inspecting):
    user = inspecting
    user.viewer.move(user.viewer.camera.zoomed(8, *np.divide(user.viewer.camera.size, 2)))
    user.wait()
    closed = user.pixels()
    user.keys("Q")
    assert user.viewer.drawn.faces is not None
    assert (user.pixels() != closed).any(axis=2).mean() > 0.5
