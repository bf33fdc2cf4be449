"""Meshes as CAD programs write them: wound any way, doubled, cracked, open, or in several bodies."""

import numpy as np
import pytest
import trimesh

from rakelight.core import Scan
from rakelight.core.inspection.findings import inspect
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.nominal.mesh import Mesh
from tests.detection.shapes import NOISE, dent
from tests.nominal.parts import anywhere, as_cad, block, box, of_mesh, outer_scan

LIMIT = Tolerances(max_depth_mm=0.3)
HALF = np.array([3, 2, 1])


def landed(corners, points):
    """The model of some triangles, and the offset and slack of each point."""
    model = Mesh(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3))
    landing = model.land(model.frame.inward(np.array(points, float)))
    return model, landing.offset * model.frame.scale, landing.slack * model.frame.scale


def some_reversed(corners):
    return np.where(np.random.default_rng(0).random((len(corners), 1, 1)) < 0.5, corners, corners[:, ::-1])


FAULTS = {
    "mixed": some_reversed,
    "doubled": lambda corners: np.r_[corners, corners[:, ::-1]],
    "doubled and cut otherwise": lambda corners: np.r_[
        corners, box(-HALF, HALF).subdivide().triangles[:, ::-1]
    ],
    "cracked": lambda corners: (
        some_reversed(corners) + np.random.default_rng(0).normal(0, 2e-4, corners.shape)
    ),
    "T-joints": lambda _: some_reversed(box(-HALF, HALF).subdivide([0, 3, 7]).triangles),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_mesh_is_the_same_solid(fault):
    points = np.random.default_rng(0).uniform(-4, 4, (2000, 3))
    out = np.abs(points) - HALF
    model, offset, _ = landed(FAULTS[fault](box(-HALF, HALF).triangles), points)
    assert model.solid
    assert offset == pytest.approx(
        np.linalg.norm(out.clip(0), axis=1) + out.max(axis=1).clip(None, 0), abs=2e-3
    )


def test_a_cavity_is_outside():
    corners = np.r_[box(-2 * HALF, 2 * HALF).triangles, box(-HALF, HALF).triangles]
    assert landed(corners, [(0, 0, 0.8), (0, 0, 1.2), (0, 0, 2.2)])[1] == pytest.approx([0.2, -0.2, 0.2])


def test_a_finely_meshed_sheet_is_no_solid():
    ball = trimesh.creation.icosphere(6)
    assert not landed(ball.triangles[ball.triangles_center[:, 2] > 0], [(0, 0, 1)])[0].solid


def test_a_face_that_the_mesh_lacks_is_no_defect():
    mesh = block()
    cad = Scan(np.array(mesh.vertices), faces=np.array(mesh.faces[mesh.face_normals[:, 2] > -0.5]), unit="mm")
    findings = inspect(anywhere(of_mesh(mesh, count=25_000)[0]), None, LIMIT, nominal=cad)
    assert (findings.verdict.outcome, findings.result.defects) == ("pass", ())


@pytest.mark.parametrize(
    ("low", "high"),
    [
        ((10, 8, 10), (30, 22, 12)),
        ((10, 8, 7), (30, 22, 12)),
        ((10, 8, 10.03), (30, 22, 12)),
        ((0, 0, 10), (50, 30, 12)),
    ],
    ids=["touching", "overlapping", "with play", "sharing a face"],
)
def test_a_face_under_another_body_is_within_the_part(low, high):
    corners = np.r_[box((0, 0, 0), (50, 30, 10)).triangles, box(low, high).triangles]
    assert landed(corners, [(20, 15, 9.9), (20, 15, 12.5), (5, 15, -1)])[1] == pytest.approx([-2.1, 0.5, 1])


def test_an_assembly_passes_only_with_all_its_bodies():
    bodies = [box((0, 0, 0), (50, 30, 10)), box((10, 8, 10), (28, 22, 11.5))]
    cad = as_cad(trimesh.util.concatenate(bodies))
    assert inspect(anywhere(outer_scan(bodies)), None, LIMIT, nominal=cad).verdict.outcome == "pass"
    findings = inspect(anywhere(outer_scan(bodies[:1])), None, LIMIT, nominal=cad)
    assert findings.verdict.outcome == "fail"
    assert findings.result.defects[0].depth == pytest.approx(1.5, rel=0.1)


@pytest.mark.parametrize(
    "top",
    [[(60, 20), (30, 25), (0, 20)], [(60, 17), (52, 20), (8, 20), (0, 17)]],
    ids=["ridge", "two bevels"],
)
def test_flats_that_meet_at_a_shallow_angle_have_no_sag(top):
    outline = np.array([(0, 0), (60, 0), *top], float)
    cap = np.array([(0, n, n + 1) for n in range(1, len(outline) - 1)])
    mesh = trimesh.creation.extrude_triangulation(outline, cap, 40)
    assert landed(mesh.triangles, mesh.triangles_center)[2].max() < 1e-6


@pytest.mark.parametrize(
    "make",
    [
        lambda n: trimesh.creation.cone(20, 30, sections=24 * n),
        lambda n: trimesh.creation.torus(20, 6, 24 * n, 16 * n),
        lambda n: trimesh.creation.icosphere(2 + n // 3, 20),
    ],
    ids=["cone", "torus", "ball"],
)
def test_the_facets_of_a_curved_face_cover_its_sag(make):
    _, offset, slack = landed(make(1).triangles, trimesh.sample.sample_surface(make(10), 2000, seed=0)[0])
    assert np.mean(np.abs(offset) < 4 * slack + NOISE) > 0.98


def test_a_line_scan_is_as_sensitive_as_its_points():
    turn, z = (each.ravel() for each in np.meshgrid(np.arange(500) * np.pi / 250, np.arange(0, 60.1, 2)))
    radius = 12 + np.random.default_rng(0).normal(0, NOISE, len(z))
    cad = as_cad(trimesh.creation.cylinder(12, 60, sections=200))
    for depth, outcome in ((0, "pass"), (0.6, "fail")):
        pressed = radius + dent(8, depth)(np.hypot(12 * (turn - 3), z - 24), 0)
        scan = anywhere(np.c_[pressed * np.cos(turn), pressed * np.sin(turn), z])
        assert inspect(scan, None, LIMIT, nominal=cad).verdict.outcome == outcome


def test_the_loose_faces_of_a_sheet_may_face_either_way():
    plate = box((0, 0, -1), (60, 40, 0)).subdivide()
    corners = plate.triangles[plate.face_normals[:, 2] > 0.5]
    corners = some_reversed(corners + 1e-2 * (corners.mean(axis=1, keepdims=True) - corners))
    cad = Scan(corners.reshape(-1, 3), faces=np.arange(3 * len(corners)).reshape(-1, 3), unit="mm")
    points = of_mesh(plate, ((30, 20, 0), dent(7, 0.6)), view=(0, 0, 1), count=20_000)[0]
    assert [
        round(each.depth, 1) for each in inspect(anywhere(points), None, LIMIT, nominal=cad).result.defects
    ] == [0.6]
