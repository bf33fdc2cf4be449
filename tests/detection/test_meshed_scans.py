"""A mesh is inspected as a surface, and answers in terms of its file's vertices."""

from dataclasses import replace

import numpy as np
import pytest
import pyvista as pv
from scipy.spatial import ConvexHull, Delaunay, KDTree

from rakelight.core import Inspector, Nominal, RakelightError, Scan, Settings, detect, read, write
from rakelight.core.evaluation.virtual import Press, VirtualDefect
from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.findings import conclude, inspect
from rakelight.core.inspection.maps.flat_map import flat_map
from rakelight.core.inspection.measuring.gauge import Gauge
from rakelight.core.inspection.measuring.readings import read_gauge
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.samples import generate, sample
from rakelight.core.stand_ins import StandIns
from rakelight.core.surface.building import surface_of
from rakelight.core.surface.inspected import inspected

LIMIT = Tolerances(max_depth_mm=0.3)
FLATS = np.array([[0, 0, 1.0], [1, 0, 0]])


def ground_ball():
    """A ball with two flats that were ground into it, in which the mesh has no vertex."""
    up, turn = np.linspace(-1, 1, 12_000), np.pi * (3 - np.sqrt(5)) * np.arange(12_000)
    ways = np.c_[np.sqrt(1 - up**2) * np.cos(turn), np.sqrt(1 - up**2) * np.sin(turn), up]
    points = 30 * ways[(ways @ FLATS.T < (0.97, 0.98)).all(axis=1)]
    faces = ConvexHull(points).simplices
    return Scan(
        points, unit="mm", faces=np.where(np.linalg.det(points[faces])[:, None] > 0, faces, faces[:, ::-1])
    )


def sheet(flat):
    return Scan(
        np.c_[flat, np.random.default_rng(1).normal(0, 0.01, len(flat))], faces=Delaunay(flat).simplices
    )


@pytest.fixture(scope="module")
def ball():
    scan = ground_ball()
    return scan, Inspector(scan).run(form="sphere")


@pytest.fixture(scope="module")
def lopsided():
    """Its left half has a hundred times the vertices of its right."""
    flat = np.random.default_rng(0).uniform((0, 0), (50, 60), (8080, 2))
    flat[8000:, 0] += 50
    return sheet(np.r_[flat, [[0, 0], [100, 0], [0, 60], [100, 60]]])


def test_samples_are_even_and_stand_for_the_area(lopsided):
    own = inspected(lopsided)
    reach = KDTree(own.scan.points).query(own.scan.points, [12])[0]
    assert np.percentile(reach, 90) < 1.3 * np.percentile(reach, 10)
    assert own.areas.sum() == pytest.approx(6000, rel=0.005)
    assert own.areas[own.scan.points[:, 0] > 50].sum() == pytest.approx(3000, rel=0.01)


def test_a_dense_and_even_mesh_gives_its_own_vertices():
    mesh = sheet(np.mgrid[:200, :200].reshape(2, -1).T.astype(float))
    assert len(inspected(mesh).scan) == pytest.approx(len(mesh), rel=0.01)
    assert np.array_equal(inspected(mesh).scan.points[: len(mesh)], mesh.points)


@pytest.mark.parametrize("joined", [True, False])
@pytest.mark.parametrize("sides", [16, 48])
def test_the_resolution_is_the_error_of_the_facets(sides, joined):
    torus = pv.ParametricTorus(ringradius=30, crosssectionradius=10, u_res=2 * sides, v_res=sides)
    mesh = Scan(torus.triangulate())
    if not joined:
        mesh = Scan(mesh.points[mesh.faces.ravel()], faces=np.arange(mesh.faces.size).reshape(-1, 3))
    scan = inspected(mesh).scan
    x, y, z = scan.points.T
    surface, true = surface_of(scan), np.std(np.hypot(np.hypot(x, y) - 30, z))
    assert 0.5 * true < np.median(surface.resolution) * surface.frame.scale < 2 * true
    assert (surface.resolution >= surface.floor).all()


def test_coarse_facets_on_a_curve_resolve_less_than_those_on_a_plane():
    x, y = np.meshgrid(np.arange(-60, 31, 5.0), np.arange(0, 61, 5.0))
    flat = np.c_[x.ravel(), y.ravel()]
    mesh = sheet(flat)
    scan = inspected(replace(mesh, points=mesh.points + np.outer(flat[:, 0].clip(0) ** 2, (0, 0, 0.02)))).scan
    surface = surface_of(scan)
    along = surface.frame.outward(surface.sites)[:, 0]
    assert np.median(surface.resolution[along > 10]) > 5 * np.median(surface.resolution[along < -10])


def test_the_tip_of_a_sharp_pit_is_no_stray():
    mesh = sheet(np.mgrid[:150, :150].reshape(2, -1).T.astype(float))
    points = mesh.points - np.outer((mesh.points[:, :2] == 70).all(axis=1), (0, 0, 0.8))
    assert not len(surface_of(inspected(replace(mesh, points=points)).scan).strays)


def test_shares_are_by_area(lopsided):
    result = detect(lopsided)
    judged = result.sampled.scan.points[:, 0] < 50
    nothing = replace(
        result.sampled.result, assessed=judged, labels=judged & False, find_suspects=lambda _: ()
    )
    findings = conclude(result.sampled.on_vertices(nothing), lopsided.points, "mm", LIMIT, Edits())
    assert findings.result.assessed.mean() > 0.95
    assert findings.assessed_share == pytest.approx(0.5, abs=0.01)
    assert findings.verdict.outcome == "inconclusive"


@pytest.mark.parametrize("vertices", [5000, 15_000, 45_000])
def test_a_finer_or_coarser_meshing_leaves_the_defects_as_they_were(vertices):
    made = generate("cover", vertices)
    result = detect(made.scan)
    assert len(result.labels) == len(result.deviation) == vertices
    assert len(result.defects) == len(made.defects)
    for true in made.defects:
        found = min(result.defects, key=lambda each: np.linalg.norm(each.position - true.position))
        assert np.linalg.norm(found.position - true.position) < true.width / 3
        assert found.depth == pytest.approx(np.abs(made.deviation[true.indices]).max(), rel=0.25)
        assert result.labels[found.indices].all()


def test_a_defect_without_a_vertex_is_measured_exported_and_fails_the_part(ball, tmp_path):
    scan, result = ball
    findings = conclude(result, scan.points, "mm", LIMIT, Edits())
    assert findings.verdict.outcome == "fail"
    assert [each.depth for each in findings.result.defects] == pytest.approx([0.9, 0.6], abs=0.15)
    assert findings.result.defects[0].area > 0.5 * np.pi * 2 * 30 * 0.9
    write(tmp_path / "ball.ply", scan, findings.result)
    export = read(tmp_path / "ball.ply")
    assert np.array_equal(export.points, scan.points)
    assert np.array_equal(export.faces, scan.faces)
    assert set(export.fields["defect_id"]) == {0, 1, 2}
    assert np.nanmin(flat_map(scan.points, findings).deviation) < -0.7


def test_it_can_be_dismissed_and_confirmed_and_keeps_its_number(ball):
    scan, result = ball
    first = conclude(result, scan.points, "mm", LIMIT, Edits())
    deep, shallow = first.items[:2]
    edits = first.edits.reject(deep, first.result).confirm([shallow])
    after = inspect(scan, Settings(form="sphere"), LIMIT, edits)
    assert [(item.number, item.state) for item in after.items[:2]] == [(1, "dismissed"), (2, "confirmed")]
    assert after.result.defects[0].area == pytest.approx(shallow.defect.area)
    assert not after.result.labels[deep.indices].any()
    sketched = edits.sketched_on(result)
    assert np.array_equal(sketched.sampled.result.labels, after.sampled.result.labels)


def test_two_regions_in_one_triangle_have_a_vertex_each():
    vertices, samples = (
        np.array([[0, 0, 0], [9, 0, 0], [0, 9, 0.0]]),
        np.c_[np.arange(6) / 2, np.zeros((6, 2))],
    )
    plain = StandIns(np.zeros(6, int), np.array([0, 5, 0]), np.zeros(6, bool))
    regions = [np.array([1, 2]), np.array([4])]
    stand_ins = plain.with_regions(regions, vertices, samples)
    for rows, own in zip(regions, stand_ins.vertices_of(regions), strict=True):
        assert np.array_equal(np.flatnonzero(stand_ins.samples_at(np.isin(range(3), own))), rows)


def test_excluding_vertices_excludes_their_triangles(ball):
    scan = ball[0]
    findings = inspect(scan, Settings(form="sphere"), LIMIT, Edits().exclude(scan.points[:, 2] > 24))
    assert [each.depth for each in findings.result.defects] == pytest.approx([0.6], abs=0.15)


def test_a_section_reads_the_triangles_between_its_ends(ball):
    scan, result = ball
    start, end = KDTree(scan.points).query([(-10, 0, 28), (10, 0, 28)])[1].tolist()
    reading = read_gauge(Gauge(kind="section", start=start, end=end), scan.points, result)
    assert reading.value == pytest.approx(0.9, abs=0.15)


def test_a_virtual_dent_shows_between_vertices(lopsided):
    row = int(KDTree(lopsided.points).query((75, 30, 0))[1])
    pressed = Press(Inspector(lopsided)).inspect([VirtualDefect("dent", row, width=6, depth=1)])
    assert pressed.shown == ["defect"]
    assert np.linalg.norm(pressed.points[pressed.middles[0]] - lopsided.points[row] * (1, 1, 0)) < 1.1


def test_a_mesh_is_no_witness_for_itself_in_a_lot():
    scan = sample("cover", 3000)
    with pytest.raises(RakelightError, match="no other usable scan"):
        detect(scan, nominal=Nominal([scan], trusted=False))


def test_a_lid_whose_vertices_crowd_on_its_rim_is_no_profile_and_no_model():
    rng = np.random.default_rng(0)
    radius, turn = (
        np.r_[rng.uniform(99.5, 100, 6000), rng.uniform(0, 90, 40)],
        rng.uniform(0, 2 * np.pi, 6040),
    )
    result = detect(sheet(radius[:, None] * np.c_[np.cos(turn), np.sin(turn)]))
    assert result.sampled.result.assessed.mean() > 0.9


def test_a_cloud_with_a_few_triangles_is_inspected_as_a_cloud(lopsided):
    own = inspected(replace(lopsided, faces=lopsided.faces[:50]))
    assert own.areas is None
    assert np.array_equal(own.scan.points, lopsided.points)


def test_a_drawn_model_is_refused():
    with pytest.raises(RakelightError, match="CAD model"):
        detect(pv.Cylinder(height=4).triangulate())
