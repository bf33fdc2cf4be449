"""A scan that states its outside lies on the outside of the nominal."""

from dataclasses import replace

import numpy as np
import pytest

from rakelight.core import Inspector, Nominal, Scan, detect
from rakelight.core.errors import NoFit
from tests.detection.shapes import dent
from tests.nominal.parts import as_cad, block, box, from_above, of_mesh


def pressed(depth, radius=6, seed=0):
    return from_above(lambda x, y: dent(radius, depth)(np.hypot(x - 6, y - 6), 0), seed=seed)


@pytest.mark.parametrize(("depth", "kind"), [(0.6, "dent"), (-0.6, "bump")])
def test_a_plate_is_seen_from_outside(depth, kind):
    [defect] = detect(pressed(depth), nominal=as_cad(box((0, 0, 0), (60, 60, 2)))).defects
    assert (defect.kind, round(defect.depth, 1)) == (kind, 0.6)


def test_a_dome_that_is_pushed_in_is_not_the_good_one_turned_over():
    good = pressed(-2, 14, seed=1)
    assert not detect(pressed(-2, 14), nominal=good).defects
    defects = detect(pressed(2, 14), nominal=good).defects
    assert max(each.depth for each in defects if each.kind == "dent") > 1.9


def test_a_flip_mends_a_file_that_states_the_wrong_side():
    view = np.array([-1, -1, 1.0])
    points = of_mesh(block(), ((8, 20, 25), dent(5, 0.6)), view=view, count=20_000)[0]
    inspector = Inspector(
        replace(pressed(0), points=points, viewpoint=np.r_[-view, 0]), nominal=as_cad(block())
    )
    with pytest.raises(NoFit, match="flip"):
        inspector.run()
    assert [each.kind for each in inspector.run(flip=True).defects] == ["dent"]


def test_an_open_mesh_that_fits_better_from_behind_is_for_a_person_to_judge():
    sheet = box((-30, -30, -1), (30, 30, 0)).subdivide_to_size(1.5)
    x, y, _ = sheet.vertices.T
    faces = np.array(sheet.faces[sheet.face_normals[:, 2] > 0.5])
    cad = Nominal(Scan(np.c_[x, y, dent(14, -2)(np.hypot(x - 6, y - 6), 0)], faces=faces, unit="mm"))
    good, inverted = (detect(pressed(depth, 14), nominal=cad) for depth in (-2, 2))
    assert (good.defects, good.suspects) == ((), ())
    assert max(each.depth for each in inverted.suspects) > 1.5
    assert any("back of the nominal" in each for each in inverted.notices)
