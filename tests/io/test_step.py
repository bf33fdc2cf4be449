import re
from importlib.util import find_spec

import numpy as np
import pytest

from rakelight.core import RakelightError
from rakelight.core.batch.lot import scans_in
from rakelight.core.io.meshes import step as reader
from rakelight.core.io.meshes.step_text import StepText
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


def volume(model):
    return np.linalg.det(model.points[model.faces]).sum() / 6


def styled(add, item, style="PRESENTATION_STYLE_ASSIGNMENT((NULL_STYLE(.NULL.)))"):
    return add(f"STYLED_ITEM('',({add(style)}),{item})")


def layer(add, *items):
    return add(f"PRESENTATION_LAYER_ASSIGNMENT('stock','',({','.join(items)}))")


def hiding(what):
    return step(BOXES, more=lambda add, solids: add(f"INVISIBILITY(({what(add, solids[1])}))"))


FACES = re.findall(r"(#\d+) = FACE_SURFACE", WHOLE)


@needs_library
@pytest.mark.parametrize(
    ("what", "left"),
    [
        (styled, 8),
        (layer, 8),
        (lambda add, solid: layer(add, styled(add, solid)), 8),
        (lambda add, _: layer(add, *FACES[6:]), 8),
        (lambda add, _: layer(add, FACES[6]), 11),
    ],
    ids=["style", "layer", "style on a layer", "all its faces", "one face of a solid"],
)
def test_a_hidden_body_is_left_out(opened, what, left):
    assert volume(opened("a.step", hiding(what))) == pytest.approx(left)


@needs_library
def test_strings_and_marks_that_writers_get_wrong(opened):
    def notes(add, _):
        for name in (r"A\S\'B", r"A\S\', B", "maker's", "it''s, too", "C:\\\\", "ERR #0", "Prüfung"):
            add(f"APPLICATION_CONTEXT('{name}' /* it's */)")
        add("ANNOTATION_OCCURRENCE('note',(#0),#0)")

    assert volume(opened("a.step", step(BOXES, more=notes).encode("utf-8-sig"))) == pytest.approx(11)


def linking(name):
    def more(add, _):
        add(f"DOCUMENT_FILE('{name}','',$,{add('DOCUMENT_TYPE($)')},'',$)")
        add("NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',$,$,$)")

    return step(BOXES, more=more)


def block(add, solids):
    solids.append(add("CSG_SOLID('',{})".format(add("BLOCK('',$,20.,16.,3.)"))))


def without_faces(*numbers, text=WHOLE):
    for number in numbers:
        text = re.sub(rf"({FACES[number]} = FACE_SURFACE\(''),\(#\d+\),#\d+", r"\1,(),$", text)
    return text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (linking("pad.step"), "links to the file pad.step"),
        (linking("pad.CATPart"), "links to the file pad.CATPart"),
        (step(BOXES, more=block), "is a CSG_SOLID"),
        (
            hiding(lambda add, solid: styled(add, solid, "PRESENTATION_STYLE_BY_CONTEXT((),$)")),
            "hides single",
        ),
        (WHOLE.replace("(5.0, 4.0, 4.0)", "(5.0, 4.0, 1.E300)"), "10³⁰ or more"),
        (WHOLE.replace("DATA;", "DATA;" + "/* " * 600_000), "incomplete"),
        (WHOLE.replace("DATA;", "DATA;" + "' " * 600_000)[:-50], "incomplete"),
        pytest.param(without_faces(0, 1), "2 of its 12 faces", marks=needs_library),
        pytest.param(without_faces(*range(6)), "6 of its 12 faces", marks=needs_library),
    ],
    ids=[
        "link",
        "native link",
        "CSG",
        "occurrence",
        "vast",
        "comments",
        "quotes",
        "opposite faces",
        "a solid",
    ],
)
def test_a_model_that_cannot_be_read_whole_is_refused(opened, text, cause):
    with pytest.raises(RakelightError, match=cause):
        opened("a.step", text)


def test_a_linked_drawing_is_no_part_of_the_model():
    assert len(StepText(linking("drawing.PDF")).faces) == 12


@needs_library
def test_meshing_has_a_time_limit(opened, monkeypatch):
    monkeypatch.setattr(reader, "SECONDS", 0)
    with pytest.raises(RakelightError, match="not meshed within 0 s"):
        opened("a.step", step(balls=[((0, 0, 0), 1e25)]))
