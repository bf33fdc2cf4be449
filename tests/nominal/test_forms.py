"""A scan against a plane, a cylinder or a sphere."""

import numpy as np
import pytest

from rakelight.core import Inspector, RakelightError, detect
from rakelight.core.errors import NoFit
from tests.detection import shapes
from tests.detection.shapes import dent, posed, scanned

COUNT = 10_000


def pipe(radius, arc=np.pi):
    """`radius` is a function of the angle and the place along the axis."""

    def shape(count, rng):
        turn, z = (shapes.grid(count, rng) * (arc / 40, 1)).T
        normals = np.c_[np.cos(turn), np.sin(turn), 0 * z]
        return normals * radius(turn, z)[:, None] + np.outer(z, (0, 0, 1)), normals

    return posed(scanned(shape, count=COUNT)[0])


def sheet(height):
    return scanned(lambda count, rng: shapes.heights(height, shapes.grid(count, rng)), count=COUNT)[0]


@pytest.mark.parametrize(
    ("form", "points", "diameter"),
    [
        ("plane", lambda: sheet(lambda x, y: 0 * x), None),
        ("cylinder", lambda: pipe(lambda turn, z: 15 + 0 * z), 30),
        ("cylinder", lambda: pipe(lambda turn, z: 90 + 0 * z, arc=0.4), 180),
        ("sphere", lambda: scanned(shapes.ball, count=COUNT)[0], 50),
    ],
)
def test_a_true_form_is_sound_and_its_size_is_given(form, points, diameter):
    result = detect(points(), form=form)
    assert (result.defects, result.suspects) == ((), ())
    assert result.assessed.mean() > 0.99
    assert result.fit.diameter == (diameter and pytest.approx(diameter, rel=1e-3))


def test_a_dent_does_not_change_the_size():
    result = detect(scanned(shapes.ball, ((0, 0, 25), dent(12, 1.5)), count=COUNT)[0], form="sphere")
    assert result.fit.diameter == pytest.approx(50, abs=0.01)
    assert [round(each.depth, 1) for each in result.defects] == [1.5]


def test_warp_counts():
    bowed = posed(sheet(lambda x, y: x * x / 1600))
    assert not detect(bowed).defects
    assert detect(bowed, form="plane").defects[0].depth > 0.5


def test_ovality_counts():
    oval = pipe(lambda turn, z: 15 + 0.4 * np.cos(2 * turn))
    assert detect(oval, form="cylinder").defects[0].depth > 0.35


def test_metal_lost_all_the_way_round_counts():
    result = detect(pipe(lambda turn, z: 15 - 0.5 * np.exp(-((z / 9) ** 2))), form="cylinder")
    assert [round(each.depth, 1) for each in result.defects] == [0.5]
    assert result.fit.diameter == pytest.approx(30, abs=0.05)


def test_a_form_is_fitted_to_the_surface_that_is_marked_as_sound():
    worn = sheet(lambda x, y: -0.5 / (1 + np.exp(x - 15)))
    result = Inspector(worn, sound=worn[:, 0] > 24).run(form="plane")
    assert result.labels[worn[:, 0] < 10].mean() > 0.99
    assert not result.labels[worn[:, 0] > 24].any()
    with pytest.raises(NoFit, match="Too little"):
        Inspector(worn, sound=np.arange(len(worn)) < 5).run(form="plane")


def test_the_ends_of_a_drum_are_left_to_the_scan_itself():
    drum = scanned(lambda count, rng: shapes.turned([(0, 0), (15, 0), (15, -70), (0, -70)], count, rng))[0]
    result = detect(drum, form="cylinder")
    assert not result.defects
    assert result.fit.covered < 0.85
    assert result.assessed[np.hypot(*drum[:, :2].T) < 12].mean() > 0.9


def test_the_form_can_be_changed_on_one_inspector():
    inspector = Inspector(sheet(lambda x, y: x * x / 1600))
    assert [bool(inspector.run(form=form).defects) for form in ("plane", None, "cylinder")] == [
        True,
        False,
        False,
    ]


def test_the_wrong_form_gets_no_verdict():
    with pytest.raises(NoFit, match="is no plane"):
        detect(scanned(shapes.ball, count=COUNT)[0], form="plane")
    with pytest.raises(RakelightError, match="form cannot be 'cone'"):
        detect(scanned(shapes.ball, count=COUNT)[0], form="cone")
