"""The corners of each format that break other readers."""

import struct

import numpy as np
import pytest
import pyvista
import trimesh

from rakelight.core import read, write
from rakelight.core.io import colours
from rakelight.core.io.meshes import stl

XYZ = "property float x\nproperty float y\nproperty float z\n"
TRIANGLE = [[1, 2, 3], [4, 5, 6], [7, 8, 10]]


def ply(header, body, encoding="ascii"):
    return f"ply\nformat {encoding} 1.0\n{header}end_header\n".encode() + body


def pcd(fields, sizes, types, data, body, more=""):
    header = (
        f"VERSION .5\nFIELDS {fields}\nSIZE {sizes}\nTYPE {types}\n{more}WIDTH 1\nPOINTS 1\nDATA {data}\n"
    )
    return header.encode() + body


def normals(scan):
    return np.column_stack([scan.fields[name] for name in ("nx", "ny", "nz")])


@pytest.mark.parametrize(
    ("header", "body"),
    [
        (f"element camera 1\nproperty float view_px\nelement vertex 3\n{XYZ}", "9\n1 2 3\n4 5 6\n7 8 10\n"),
        (
            f"element vertex 3\n{XYZ}element face 0\nproperty list uchar int vertex_indices\n",
            "1 2 3 4 5 6 7 8 10",
        ),
        (f"element vertex 3\nproperty list uchar int seen\n{XYZ}", "0 1 2 3\n2 9 9 4 5 6\n1 9 7 8 10\n"),
        (f"obj_info num_cols 3\ncomment µ\nelement vertex 3\n{XYZ}", "1,0 2 3\r\n4 5 6\r\n7 8 10\r\n"),
    ],
    ids=["camera", "empty faces", "list", "obj_info"],
)
def test_a_ply_gives_its_vertices(opened, header, body):
    scan = opened("a.ply", ply(header, body.encode()))
    assert (scan.points.tolist(), scan.faces, scan.fields) == (TRIANGLE, None, {})


def test_a_big_endian_ply_with_mixed_polygons(opened):
    header = (
        f"element vertex 4\n{XYZ}property short heat\nelement face 2\nproperty list uchar int vertex_index\n"
    )
    body = b"".join(struct.pack(">3fh", *point, -7) for point in [*TRIANGLE, [0, 0, 1]])
    body += struct.pack(">B3iB4i", 3, 2, 1, 0, 4, 0, 1, 2, 3)
    scan = opened("a.ply", ply(header, body, "binary_big_endian"))
    assert (scan.points[:3].tolist(), scan.fields["heat"].tolist()) == (TRIANGLE, [-7] * 4)
    assert scan.faces.tolist() == [[2, 1, 0], [0, 1, 2], [0, 2, 3]]


def test_a_triangle_strip_keeps_one_winding(opened):
    header = f"element vertex 4\n{XYZ}element tristrips 1\nproperty list int int vertex_indices\n"
    scan = opened("a.ply", ply(header, b"0 0 0 1 0 0 0 1 0 1 1 0\n5 0 1 2 3 -1\n"))
    a, b, c = scan.points[scan.faces.T]
    assert np.cross(b - a, c - a).tolist() == [[0, 0, 1]] * 2


@pytest.mark.parametrize(
    "content",
    [
        pcd("x y z", "4 4 4", "f f f", "binary", struct.pack("<3f", 1.5, 2.25, 3.75)),
        pcd("x y z", "8 8 8", "F F F", "binary", struct.pack("<3d", 1.5, 2.25, 3.75)),
        pcd(
            "x y _ z",
            "4 4 1 8",
            "F F U F",
            "binary",
            struct.pack("<2f4xd", 1.5, 2.25, 3.75),
            "COUNT 1 1 4 1\n",
        ),
        pcd("z y x", "4 4 4", "F F F", "ascii", b"3.75 2.25 1.5\n"),
    ],
    ids=["lower-case types", "doubles", "padding", "any order"],
)
def test_a_pcd_gives_the_stored_values(opened, content):
    scan = opened("a.pcd", content)
    assert (scan.points.tolist(), scan.fields) == ([[1.5, 2.25, 3.75]], {})


def test_a_pcd_colour_is_packed_in_a_float(opened):
    scan = opened(
        "a.pcd", pcd("x y z rgb", "4 4 4 4", "F F F F", "binary", struct.pack("<3fI", 1, 2, 3, 0xFFA01020))
    )
    assert colours(scan).tolist() == [[0xA0, 0x10, 0x20]]


def test_a_pcd_viewpoint_counts_unless_it_is_the_default(opened):
    default, stated = (
        opened("a.pcd", pcd("x y z", "4 4 4", "F F F", "ascii", b"1 2 3", f"VIEWPOINT {at} 1 0 0 0\n"))
        for at in ("0 0 0", "0 0 9")
    )
    assert default.viewpoint is None
    assert (stated.viewpoint.tolist(), stated.points.tolist()) == ([0, 0, 9, 1], [[1, 2, 3]])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.pcd", pcd("x y z normal_x normal_y normal_z", "4 " * 6, "F " * 6, "ascii", b"1 2 3 0 0.6 0.8")),
        ("a.csv", "X,Y,Z,Nx,Ny,Nz\n1,2,3,0,0.6,0.8\n"),
        ("a.xyz", "1 2 3 0 0.6 0.8\n"),
        ("a.obj", "vn 0 0.6 0.8\nv 1 2 3\n"),
        ("a.off", "NOFF\n1 0 0\n1 2 3 0 0.6 0.8\n"),
    ],
    ids=["pcd", "csv", "xyz", "obj", "off"],
)
def test_normals_are_found_under_any_name(opened, name, content):
    scan = opened(name, content)
    np.testing.assert_allclose(normals(scan), [[0, 0.6, 0.8]])
    assert scan.fields["nx"].dtype.kind == "f"


def test_normals_in_one_array_are_exported_once(tmp_path, judged):
    sphere = pyvista.Sphere()
    sphere.save(tmp_path / "a.vtp")
    scan = read(tmp_path / "a.vtp")
    np.testing.assert_array_equal(normals(scan), sphere["Normals"])
    write(tmp_path / "b.vtp", scan, judged(scan))
    assert pyvista.read(tmp_path / "b.vtp").point_data.keys()[7:] == ["Normals"]


@pytest.mark.parametrize("title", [b"cube", b"solid cube"])
def test_a_binary_stl_cube_has_eight_points(opened, title, monkeypatch):
    monkeypatch.setattr(stl, "BLOCK_TRIANGLES", 5)
    cube = trimesh.creation.box()
    scan = opened("a.stl", title.ljust(80) + cube.export(file_type="stl")[80:])
    assert len(scan) == 8
    np.testing.assert_array_equal(scan.points[scan.faces], cube.triangles)


def test_obj_rows_follow_the_v_lines(opened, judged, tmp_path):
    text = "v 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1\nvt 0 0\nvt 1 1\nf 3/1 4/1 1/1\nf -4/2 \\\n-3/2 -2/2\n"
    scan = opened("a.obj", text)
    assert scan.faces.tolist() == [[2, 3, 0], [0, 1, 2]]
    write(tmp_path / "a.csv", scan, judged(scan))
    exported = np.loadtxt(tmp_path / "a.csv", delimiter=",", skiprows=1)
    assert exported[:, :3].tolist() == [[0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]]


def test_each_e57_scan_is_placed_by_its_own_pose(write_e57, tmp_path):
    turn = {"rotation": {"w": 0.5**0.5, "x": 0, "y": 0, "z": 0.5**0.5}}
    shift = {"translation": {"x": 10, "y": 20, "z": 30}}
    along_x = {"normalX": [1], "normalY": [0], "normalZ": [0]}
    write_e57(tmp_path / "a.e57", [([[1, 2, 3]], along_x, pose) for pose in (turn | shift, shift, {})])
    scan = read(tmp_path / "a.e57")
    np.testing.assert_allclose(scan.points, [[8, 21, 33], [11, 22, 33], [1, 2, 3]])
    np.testing.assert_allclose(normals(scan), [[0, 1, 0], [1, 0, 0], [1, 0, 0]], atol=1e-12)
    assert (scan.unit, scan.viewpoint) == ("m", None)


def test_a_ptx_scan_is_placed_and_seen_from_its_scanner(opened):
    pose = "10 20 30\n0 1 0\n-1 0 0\n0 0 1\n0 1 0 0\n-1 0 0 0\n0 0 1 0\n10 20 30 1\n"
    scan = opened("a.ptx", f"1\n2\n{pose}0 0 0 0.5\n1 2 3 0.25 7 8 9\n")
    assert (scan.points.tolist(), scan.viewpoint.tolist()) == ([[8, 21, 33]], [10, 20, 30, 1])
    assert (scan.skipped, colours(scan).tolist()) == (1, [[7, 8, 9]])


def test_numpy_layouts(tmp_path, surface):
    points, labels = surface.points, np.arange(len(surface.points))
    np.save(tmp_path / "transposed.npy", points.T)
    np.save(tmp_path / "organised.npy", points.reshape(20, 24, 3))
    np.save(tmp_path / "named.npy", np.rec.fromarrays([labels, *points.T], names="labels,X,Y,Z"))
    np.savez(tmp_path / "named.npz", labels=labels, x=points[:, 0], y=points[:, 1], z=points[:, 2])
    np.savez(tmp_path / "labelled.npz", labels=labels, points=points)
    for path in tmp_path.iterdir():
        scan = read(path)
        np.testing.assert_array_equal(scan.points, points)
        if path.stem in ("named", "labelled"):
            np.testing.assert_array_equal(scan.fields["labels"], labels)


@pytest.mark.parametrize("side", [0.1, 100])
def test_a_unit_is_never_guessed_from_the_extent(tmp_path, surface, side):
    plate = surface.points / np.ptp(surface.points, axis=0).max() * side
    np.save(tmp_path / "a.npy", plate)
    for unit in (None, "mm"):
        scan = read(tmp_path / "a.npy", unit=unit)
        np.testing.assert_array_equal(scan.points, plate)
        assert scan.unit == unit
