"""What clouds and meshes state about themselves is used, and no option contradicts it in silence."""

import laspy
import numpy as np
import pytest
import pyvista
import trimesh
from laspy.vlrs.known import WktCoordinateSystemVlr
from laspy.vlrs.vlrlist import VLRList

from rakelight.core import RakelightError, Scan, read, to_pyvista
from rakelight.core.io import colours
from rakelight.core.scan import as_scan

ROWS = "0.5 1.5 2.5\n1.5 1.5 2.5\n0.5 2.5 3.5\n"
HEADED = {
    "a.ply": "ply\nformat ascii 1.0\ncomment unit: µm\nelement vertex 3\n"
    f"property float x\nproperty float y\nproperty float z\nend_header\n{ROWS}",
    "a.pcd": f"# unit: µm\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS 3\nDATA ascii\n{ROWS}",
    "a.obj": "# unit: µm\n" + "".join(f"v {row}\n" for row in ROWS.splitlines()),
    "a.stl": "solid unit: µm\nfacet\n"
    + "".join(f"vertex {row}\n" for row in ROWS.splitlines())
    + "endfacet\nendsolid",
    "a.xyz": f"# unit: µm\n{ROWS}",
}


@pytest.mark.parametrize("name", HEADED)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_a_unit_in_any_encoding(opened, name, encoding):
    scan = opened(name, HEADED[name].encode(encoding))
    assert (scan.unit, len(scan)) == ("µm", 3)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_text_far_down_a_file_is_decoded_like_the_rest(opened, encoding):
    text = "x,y,z,note\n" + "1.5,2.5,3.5,ok\n" * 9000 + "1.5,2.5,3.5,5 µm – Prüfung\n"
    assert opened("a.csv", text.encode(encoding)).fields["note"][-1] == "5 µm – Prüfung"


def test_a_unit_that_contradicts_the_file_is_an_error_that_names_both(opened):
    with pytest.raises(RakelightError, match="states its unit as µm, and mm was given"):
        opened("a.ply", HEADED["a.ply"], unit="mm")
    assert opened("a.ply", HEADED["a.ply"], unit="μm").notices == ()
    scan = opened("a.ply", HEADED["a.ply"], unit="mm", override=True)
    assert (scan.unit, scan.points[0, 0], len(scan.notices)) == ("mm", 0.5, 1)


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("binary.ply", {"pitch": 1}),
        ("points.csv", {"height_scale": 2}),
        ("surface.x3p", {"depths": True}),
        ("organised.tiff", {"intrinsics": (1, 1, 0, 0)}),
        ("heights.png", {"columns": "1,2,3"}),
        ("binary.stl", {"height_map": True}),
    ],
)
def test_an_option_that_does_not_apply_is_refused(make, name, option):
    with pytest.raises(RakelightError, match=f"{next(iter(option))} does not apply"):
        read(make(name), **option)


def test_the_lines_above_a_table(opened):
    scan = opened("a.xyz", f"# Lateral unit: mm\n# Height unit: um\n# No data: 3.5\n{ROWS}")
    assert scan.points.tolist() == [[0.5, 1.5, 0.0025], [1.5, 1.5, 0.0025]]
    assert len(opened("a.xyz", f"# Channel: Height\n{ROWS}# Channel: Phase\n{ROWS}")) == 3
    with pytest.raises(RakelightError, match="promises 4 points and holds 3"):
        opened("a.xyz", f"Number of points: 4\n{ROWS}")


def test_a_registered_ptx_keeps_its_scanners_position(opened):
    head = "1\n3\n5 6 7\n1 0 0\n0 1 0\n0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n"
    scan = opened("a.ptx", (head + ROWS).encode("utf-16"))
    assert (scan.viewpoint.tolist(), scan.points[0].tolist()) == ([5, 6, 7, 1], [0.5, 1.5, 2.5])


PROJECTED = 'PROJCS["a",GEOGCS["b",UNIT["degree",0.01745]],UNIT["metre",1]]'


@pytest.fixture
def las(tmp_path):
    def scan(system, suffix=".las", extended=False):
        cloud = laspy.create(point_format=6, file_version="1.4")
        cloud.x, cloud.y, cloud.z, cloud.withheld = [1, 2, 3], [4, 5, 6], [10, 20, 30], [0, 1, 0]
        cloud.evlrs = VLRList()
        (cloud.evlrs if extended else cloud.vlrs).append(WktCoordinateSystemVlr(system))
        cloud.write(tmp_path / f"a{suffix}")
        return read(tmp_path / f"a{suffix}")

    return scan


@pytest.mark.parametrize(("suffix", "extended"), [(".las", False), (".las", True), (".laz", True)])
def test_las_in_metres_and_feet_with_a_withheld_point(las, suffix, extended):
    scan = las(f'COMPD_CS["c",{PROJECTED},VERT_CS["d",UNIT["foot",0.3048]]]', suffix, extended)
    assert scan.unit == "m"
    np.testing.assert_allclose(scan.points, [[1, 4, 3.048], [3, 6, 9.144]])


def test_las_in_degrees_is_refused(las):
    with pytest.raises(RakelightError, match="in degrees"):
        las('GEOGCS["WGS 84",UNIT["degree",0.01745]]')


def test_e57_rows_and_columns_give_a_grid_and_its_limits_scale_the_colours(tmp_path, write_e57):
    fields = {"rowIndex": [3, 4, 3], "columnIndex": [0, 0, 2]}
    channels = [f"color{name}" for name in ("Red", "Green", "Blue")]
    fields |= {name: [0, 100, 1000] for name in channels}
    limits = {
        f"{name}{end}": value for name in channels for end, value in (("Minimum", 0), ("Maximum", 1000))
    }
    write_e57(tmp_path / "a.e57", [(np.eye(3), fields, {})], limits)
    scan = read(tmp_path / "a.e57")
    assert (scan.grid, scan.pixel_numbers().tolist()) == ((2, 3), [0, 3, 2])
    assert colours(scan)[:, 0].tolist() == [0, 26, 255]


@pytest.mark.parametrize(("name", "unit"), [("a.glb", "m"), ("a.3mf", "mm")])
def test_a_scene_places_each_of_its_parts_and_keeps_them_facing_out(tmp_path, name, unit):
    mirrored = np.diag([-2.0, 2, 2, 1])
    mirrored[:3, 3] = 10, 20, 30
    scene = trimesh.Scene([trimesh.creation.box()])
    scene.add_geometry(trimesh.creation.box([1, 2, 3]), transform=mirrored)
    scene.export(tmp_path / name)
    scan = read(tmp_path / name)
    assert (scan.unit, len(scan), scan.points.max(axis=0).tolist()) == (unit, 16, [11, 22, 33])
    assert trimesh.Trimesh(scan.points, scan.faces).volume == pytest.approx(1 + 48)


def test_pyvista_in_and_out(judged):
    mesh = pyvista.Plane(i_resolution=4, j_resolution=3)
    mesh["heat"] = np.arange(20.0)
    scan = Scan(mesh, unit="µm")
    assert np.array_equal(scan.points, mesh.points)
    assert (len(scan.faces), scan.fields["nz"].tolist()) == (24, [1] * 20)

    result = judged(scan)
    data = to_pyvista(scan, result)
    assert np.array_equal(data.active_scalars, result.labels)
    assert np.array_equal(data["deviation"], result.deviation)
    again = as_scan(data)
    assert (again.unit, again.fields["heat"].tolist()) == ("µm", list(range(20)))
    assert np.array_equal(again.faces, scan.faces)
    assert len(as_scan(pyvista.ImageData(dimensions=(3, 4, 1)))) == 12
