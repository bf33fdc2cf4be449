"""Bad input and input past a limit get one sentence that names the cause."""

import io
import struct
import subprocess
import sys
import tracemalloc
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rakelight.core import RakelightError, Scan, read
from rakelight.core.io import MAX_POINTS, READ_FORMATS, limits

EXTENSIONS = [extension for group in READ_FORMATS.values() for extension in group]
XYZ = "property float x\nproperty float y\nproperty float z\n"
PLY = "ply\nformat {} 1.0\nelement vertex {}\n" + XYZ + "end_header\n"
PCD = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS {}\nDATA {}\n"


def npy(*shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": shape})
    return file.getvalue() + bytes(48)


def npz(count):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("points.npy", npy(count, 3))
    return file.getvalue()


PROMISES = {
    "binary.ply": lambda count: PLY.format("binary_little_endian", count).encode() + bytes(24),
    "text.ply": lambda count: PLY.format("ascii", count) + "1 2 3\n4 5 6\n",
    "binary.pcd": lambda count: PCD.format(count, "binary").encode() + bytes(24),
    "text.pcd": lambda count: PCD.format(count, "ascii") + "1 2 3\n4 5 6\n",
    "packed.pcd": lambda count: (
        PCD.format(count, "binary_compressed").encode() + struct.pack("<II8x", 8, 12 * count)
    ),
    "a.pts": lambda count: f"{count}\n1 2 3\n4 5 6\n",
    "a.ptx": lambda count: f"1\n{count}\n" + "1 0 0\n" * 4 + "1 0 0 0\n" * 6,
    "a.off": lambda count: f"OFF\n{count} 0 0\n1 2 3\n4 5 6\n",
    "a.npy": lambda count: npy(count, 3),
    "heights.npy": lambda count: npy(1000, count // 1000 + 1),
    "a.npz": npz,
    "a.vtk": lambda count: f"# vtk DataFile Version 3.0\n\nASCII\nDATASET POLYDATA\nPOINTS {count} float\n",
}


@pytest.mark.parametrize("name", PROMISES)
@pytest.mark.parametrize(("count", "cause"), [(MAX_POINTS, "incomplete"), (MAX_POINTS + 1, "the limit is")])
def test_an_empty_promise_is_refused_before_memory_is_spent(opened, name, count, cause):
    tracemalloc.start()
    try:
        with pytest.raises(RakelightError, match=cause):
            opened(name, PROMISES[name](count - 1000 * (name == "heights.npy" and cause == "incomplete")))
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["binary.ply", "text.ply"])
def test_a_ply_that_promises_four_vertices_and_holds_two(opened, name):
    with pytest.raises(RakelightError, match="The file is incomplete: it promises 4 points and holds 2"):
        opened(name, PROMISES[name](4))


def test_the_limit_on_points_holds_for_every_format(any_file, surface, monkeypatch):
    assert MAX_POINTS >= 50_000_000
    monkeypatch.setattr(limits, "MAX_POINTS", len(surface.points) - 1)
    with pytest.raises(RakelightError, match="480 points, and the limit is 479"):
        read(any_file)


@pytest.mark.parametrize("name", ["points.npz", "points.laz", "packed.pcd"])
def test_the_limit_on_bytes_holds_once_unpacked(make, name, monkeypatch):
    path = make(name)
    monkeypatch.setattr(limits, "MAX_BYTES", path.stat().st_size)
    with pytest.raises(RakelightError, match="GB of data, and the limit is"):
        read(path)


def test_a_huge_png_is_refused_by_its_header(make):
    path = make("heights.png")
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", 10_000, 10_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    with pytest.raises(RakelightError, match="100,000,000 points, and the limit is"):
        read(path)


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_an_empty_file_and_a_file_of_something_else(opened, extension):
    with pytest.raises(RakelightError, match="The file is empty"):
        opened(f"a{extension}", "")
    for content in ("<html>Not found</html>\n" * 9, np.random.default_rng(0).bytes(3000)):
        with pytest.raises(RakelightError, match=rf"^a\{extension}: [^\n]+\.$"):
            opened(f"a{extension}", content)


def test_a_mislabelled_file_is_named_for_what_it_is(make, opened):
    with pytest.raises(RakelightError, match=r"in PLY format, so its name must end in \.ply"):
        opened("a.xyz", make("text.ply").read_bytes())
    with pytest.raises(RakelightError, match=r"must end in one of \.ply, \.pcd"):
        opened("a.iges", "ISO-10303-21;")


def test_a_folder_and_a_missing_file(tmp_path):
    with pytest.raises(RakelightError, match="This is a folder"):
        read(tmp_path)
    with pytest.raises(RakelightError, match=r"Cannot read .*gone\.ply: "):
        read(tmp_path / "gone.ply")


def test_a_file_without_permission(make, monkeypatch):
    def denied(*args, **kwargs):  # No mode of a file would stop an administrator.
        raise PermissionError(13, "Permission denied")

    path = make("points.xyz")
    monkeypatch.setattr(Path, "open", denied)
    with pytest.raises(RakelightError, match=r"points\.xyz: permission denied\.$"):
        read(path)


def test_no_valid_points(opened):
    with pytest.raises(RakelightError, match="no valid points"):
        opened("a.xyz", "nan 1 2\n3 inf 4\n5 6 -inf\n")
    with pytest.raises(RakelightError, match="holds no points"):
        opened("a.ply", PLY.format("ascii", 0))


def test_a_face_without_its_vertex(opened):
    with pytest.raises(RakelightError, match="a vertex that does not exist"):
        opened("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 4\n")


def test_nothing_is_unpickled(tmp_path):
    objects = np.array([[1, 2, 3]] * 9, object)
    np.save(tmp_path / "a.npy", objects)
    np.savez(tmp_path / "a.npz", points=objects)
    for name in ("a.npy", "a.npz"):
        with pytest.raises(RakelightError, match="pickled"):
            read(tmp_path / name)


@pytest.mark.parametrize("name", ["photo.png", "photo.tif", "photo.npy"])
def test_a_photograph_is_no_scan(tmp_path, name):
    pixels, path = np.full((30, 30, 3), 99, np.uint8), tmp_path / name
    np.save(path, pixels) if path.suffix == ".npy" else Image.fromarray(pixels).save(path)
    with pytest.raises(RakelightError, match=r"picture|neither"):
        read(path)


def test_e57_without_its_extra_says_how_to_install_it(opened, monkeypatch):
    monkeypatch.setitem(sys.modules, "pye57", None)
    with pytest.raises(RakelightError, match=r"pip install .*\[e57\]"):
        opened("a.e57", "ASTM-E57")


@pytest.mark.parametrize("option", [{"pitch": 0}, {"pitch": np.nan}, {"unit": "furlong"}, {"pich": 1}])
def test_a_bad_option_is_named(make, option):
    with pytest.raises(RakelightError, match=next(iter(option))):
        read(make("heights.png"), **option)


@pytest.mark.parametrize("points", [np.zeros((4, 2)), np.zeros(3), [[0, 0, np.nan]]])
def test_a_scan_takes_only_finite_triples(points):
    with pytest.raises(RakelightError, match="Points must be"):
        Scan(points)


def test_importing_loads_no_heavy_library():
    code = "import sys, rakelight.core.io; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "rakelight.core.io" in loaded.split()
    assert not {"scipy", "numba", "vtkmodules", "laspy", "tifffile", "PIL", "PySide6"} & set(loaded.split())
