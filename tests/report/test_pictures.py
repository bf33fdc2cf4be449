import base64
import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from rakelight.core.defects.defect import Section
from rakelight.core.report.canvas import Canvas, Frame
from rakelight.core.report.pictures import close_up, overviews
from rakelight.core.report.plots import section_plot


def colour_at(picture, point):
    image = Image.open(io.BytesIO(base64.b64decode(picture.uri.split(",")[1])))
    return image.getpixel(tuple(int(value) for value in picture.frame.project(point)[:2]))


def test_defects_and_unassessed_surface_show_where_they_are(panel):
    scan, _, result = panel
    patch, sound = (np.linalg.norm(scan.points[:, :2] - at, axis=1) for at in ((20, -40), (-20, 45)))
    result = replace(result, assessed=result.assessed & (patch > 10))
    [view] = overviews(scan.points, result, np.zeros(len(scan), bool), result.defects)
    red, green, blue = colour_at(view, result.defects[0].position)
    assert red > green + 50 > blue + 50
    red, green, blue = colour_at(view, scan.points[patch.argmin()])
    assert blue > red > green + 10
    assert np.ptp(colour_at(view, scan.points[sound.argmin()])) < 25


def test_a_hidden_defect_gets_its_number_all_the_same(panel):
    scan, _, result = panel
    buried = result.defects[0]
    points = scan.points.copy()
    points[buried.indices] -= 20 * buried.normal
    views = overviews(points, result, np.zeros(len(scan), bool), result.defects)
    numbers = [{marker.number for marker in view.markers} for view in views]
    assert 1 not in numbers[0]
    assert set.union(*numbers) == {defect.number for defect in result.defects}


def test_a_close_up_is_blue_below_the_reference_and_red_above(panel):
    scan, _, result = panel
    signs = set()
    for defect in result.defects[:4]:
        red, _, blue = colour_at(close_up(scan.points, result, defect), defect.position)
        assert (red > blue) == (defect.kind == "bump")
        signs.add(red > blue)
    assert signs == {True, False}


def test_the_far_side_of_a_ball_is_hidden_and_the_near_side_is_closed():
    height, turn = np.linspace(-1, 1, 20_000), 2.399963 * np.arange(20_000)
    ball = np.c_[np.sqrt(1 - height**2) * np.cos(turn), np.sqrt(1 - height**2) * np.sin(turn), height]
    canvas = Canvas(Frame(np.zeros(3), np.eye(3), 100, 240, 240), ball, spacing=0.025)
    assert canvas.visible[height > 0.5].all()
    assert not canvas.visible[height < -0.5].any()
    assert (canvas.opacity[60:180, 60:180].min(), canvas.opacity[0, 0]) == (1, 0)
    assert canvas.normals()[120, 180] == pytest.approx((0.6, 0, 0.8), abs=0.03)


def test_the_far_face_does_not_show_through_a_gap_in_the_near_one():
    x, y = np.mgrid[-20:21, -20:21].reshape(2, -1)
    points = np.vstack([np.c_[x, y, 0 * x][np.hypot(x, y) > 2.5], np.c_[x, y, 0 * x - 20]]).astype(float)
    canvas = Canvas(Frame(np.zeros(3), np.eye(3), 5, 240, 240), points, spacing=1)
    assert np.array_equal(canvas.visible, points[:, 2] == 0)


def test_a_section_is_drawn_against_its_own_ticks():
    plot = section_plot(Section(np.array([-2.0, 0, 1, 2]), np.array([0, -0.4, np.nan, 0]), np.zeros(4)))
    x, y = ({label: place for place, label in ticks} for ticks in (plot.x_ticks, plot.y_ticks))
    corners = (x["−2"], y["0"]), (x["0"], y["−0.4"]), (x["2"], y["0"])
    first, second, third = (f"{a},{b}" for a, b in corners)
    assert plot.scans == [f"{first} {second}", third]
    assert y["−0.4"] > y["0"]
    assert section_plot(Section(*np.zeros((3, 1)))) is None
