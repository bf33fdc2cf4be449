"""A scan against a mesh."""

import numpy as np
import pytest
import trimesh

from rakelight.core import Nominal, Scan, detect
from rakelight.core.errors import NoFit
from rakelight.core.inspection.findings import inspect
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.marks.reasons import REASONS, Doubt
from rakelight.core.nominal.mesh import Mesh
from tests.detection import shapes
from tests.detection.shapes import dent, dice
from tests.nominal.parts import anywhere, as_cad, block, of_mesh

DENT = (8, 20, 25), dent(5, 0.6)
LIMIT = Tolerances(max_depth_mm=0.3)


@pytest.fixture(scope="module")
def cad():
    return Nominal(as_cad(block()))


def test_distances_are_to_the_triangles():
    mesh, half = trimesh.creation.box((6, 4, 2)).subdivide().subdivide(), np.array([3, 2, 1])
    model, points = Mesh(mesh.vertices, mesh.faces), np.random.default_rng(0).uniform(-5, 5, (3000, 3))
    out = np.abs(points) - half
    true = np.linalg.norm(np.maximum(out, 0), axis=1) + np.minimum(out.max(axis=1), 0)
    assert model.land(model.frame.inward(points)).offset * model.frame.scale == pytest.approx(true, abs=1e-5)


@pytest.mark.parametrize("inside_out", [False, True])
def test_a_dent_is_a_dent_however_the_mesh_is_wound(inside_out):
    mesh = block()
    points, moved = of_mesh(mesh, DENT)
    faces = mesh.faces[:, ::-1] if inside_out else mesh.faces
    result = detect(anywhere(points), nominal=Scan(mesh.vertices, faces=np.array(faces)))
    assert [(each.kind, round(each.depth, 1)) for each in result.defects] == [("dent", 0.6)]
    assert dice(result.labels, moved) > 0.9
    assert result.assessed.mean() > 0.98


def test_a_single_view_lacks_nothing_and_knows_its_outside(cad):
    result = detect(anywhere(of_mesh(block(), DENT, view=(-1, -1, 1), count=25_000)[0]), nominal=cad)
    assert ([each.kind for each in result.defects], result.suspects) == (["dent"], ())
    assert result.facts.outside_known


def test_the_facets_of_a_coarse_mesh_are_no_defects():
    coarse, true = (trimesh.creation.cylinder(20, 40, sections=count) for count in (24, 720))
    assert not detect(anywhere(of_mesh(true)[0]), nominal=as_cad(coarse)).defects


def test_a_dent_deeper_than_the_wall_is_measured_from_its_own_side():
    sheet = trimesh.creation.box((70, 50, 1))
    points = of_mesh(sheet, ((5, 3, 0.5), dent(9, 3)), view=(0, 0, 1), count=20_000)[0]
    [defect] = detect(anywhere(points), nominal=as_cad(sheet)).defects
    assert defect.depth == pytest.approx(3, rel=0.05)


def test_a_broken_off_end_fails(cad):
    short = block()
    short.vertices = np.minimum(short.vertices, (99, 31, 99))
    findings = inspect(anywhere(of_mesh(short)[0]), None, LIMIT, nominal=cad)
    assert findings.verdict.outcome == "fail"


def test_a_hole_whose_walls_gave_no_returns_is_a_suspect(cad):
    points = of_mesh(block())[0]
    points = points[np.linalg.norm(points - (30, 0, 12), axis=1) > 6]
    [suspect] = detect(anywhere(points), nominal=cad).suspects
    assert suspect.reason == REASONS[Doubt.MISSING]


def test_the_table_is_no_defect_and_something_joined_on_is_a_suspect(cad):
    rng = np.random.default_rng(0)
    part = of_mesh(block(), count=16_000)[0]
    table = np.c_[
        rng.uniform(-20, 75, 14_000), rng.uniform(-20, 60, 14_000), rng.normal(0, shapes.NOISE, 14_000)
    ]
    x, y, _ = table.T
    under = (x > 0) & (y > 0) & (((x < 16) & (y < 40)) | ((y < 12) & (x < 60 - y * 8 / 12)))
    result = detect(anywhere(np.r_[part[part[:, 2] > 0.1], table[~under]]), nominal=cad)
    assert not result.defects
    assert 0.4 < result.fit.covered < 0.6

    peg = of_mesh(trimesh.creation.cylinder(4, 12), count=700)[0] + (8, 20, 31)
    hidden = (np.linalg.norm(part[:, :2] - (8, 20), axis=1) < 4) & (part[:, 2] > 24)
    findings = inspect(anywhere(np.r_[part[~hidden], peg[peg[:, 2] > 25.1]]), None, LIMIT, nominal=cad)
    assert findings.verdict.outcome != "pass"


def test_a_model_in_another_unit_is_converted_if_it_says_so():
    inches, scan = block().apply_scale(1 / 25.4), anywhere(of_mesh(block(), DENT)[0])
    assert detect(scan, nominal=as_cad(inches, "in")).defects[0].depth == pytest.approx(0.6, rel=0.1)
    with pytest.raises(NoFit, match="1 in is to 1 mm"):
        detect(scan, nominal=as_cad(inches, None))


def test_another_part_gets_no_verdict(cad):
    with pytest.raises(NoFit, match="same part"):
        detect(anywhere(of_mesh(trimesh.creation.box((60, 40, 25)))[0]), nominal=cad)
