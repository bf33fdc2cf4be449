import re
from importlib.util import find_spec

import numpy as np
import pytest

from rakelight.core import RakelightError
from rakelight.core.batch.lot import scans_in
from rakelight.core.io.meshes import step as reader
from tests.io.step_files import step

BOXES = ((1, 2, 3), (5, 4, 4)), ((7, 2, 3), (8, 3, 6))
WHOLE = step(BOXES)

needs_library = pytest.mark.skipif(not find_spec("cascadio"), reason="needs the extra step")


@needs_library
@pytest.mark.parametrize("unit", ["mm", "in", "m"])
def test_every_solid_is_read_in_the_files_unit_and_axes(opened, unit):
    model = opened("a.STP", step(BOXES, unit=unit))
    assert model.unit == unit
    np.testing.assert_allclose([model.points.min(0), model.points.max(0)], [(1, 2, 3), (8, 4, 6)], rtol=1e-6)
    assert np.linalg.det(model.points[model.faces]).sum() / 6 == pytest.approx(8 + 3)


@needs_library
@pytest.mark.parametrize("radius", [1, 500])
def test_facets_lie_as_near_to_a_small_part_as_to_a_large_one(opened, radius):
    model = opened("a.step", step(balls=[((0, 0, 0), radius)]))
    middles = np.linalg.norm(model.points[model.faces].mean(axis=1), axis=1)
    assert 1e-5 < 1 - middles.min() / radius < 3e-4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (WHOLE[:-500], "incomplete"),
        (re.sub(r"#13 = .*\n", "", WHOLE), "refers to #13"),
        ("solid part", "not in STEP format"),
        pytest.param(WHOLE.replace("(5.0, 4.0, 4.0)", "(5.0, 4.0 4.0"), "damaged", marks=needs_library),
        pytest.param(WHOLE.replace("POLY_LOOP", "POLY_LOOQ", 1), "damaged", marks=needs_library),
        pytest.param(step(), "no solids", marks=needs_library),
    ],
    ids=["cut", "a line lost", "another format", "garbled", "a face lost", "empty"],
)
def test_a_damaged_file_is_refused(opened, text, cause):
    with pytest.raises(RakelightError, match=cause):
        opened("a.step", text)


def test_without_the_extra_the_error_names_it(opened, monkeypatch):
    monkeypatch.setattr(reader, "find_spec", lambda _: None)
    with pytest.raises(RakelightError, match=r"pip install .*\[step\]"):
        opened("a.step", WHOLE)


def test_a_model_among_scans_is_no_part_of_the_lot(tmp_path):
    for name in ("a.ply", "a.step"):
        (tmp_path / name).touch()
    assert scans_in(tmp_path) == [tmp_path / "a.ply"]
