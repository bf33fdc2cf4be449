"""Files of every kind, made by other libraries than the one under test where one can write them."""

import zipfile
from types import SimpleNamespace

import laspy
import numpy as np
import pypcd4
import pytest
import pyvista
import tifffile
import trimesh
from PIL import Image

from rakelight.core import Result, Settings, read
from rakelight.core.result import Facts

ROWS, COLUMNS = 20, 24
HEIGHTS = np.random.default_rng(0).integers(1000, 2000, (ROWS, COLUMNS))
_ROW, _COLUMN = np.indices(HEIGHTS.shape).reshape(2, -1)
POINTS = np.column_stack([_COLUMN, ROWS - 1 - _ROW, HEIGHTS.ravel()]) / 8
"""Eighths, which single floats and three decimals hold exactly."""
_CORNERS = np.flatnonzero((_ROW < ROWS - 1) & (_COLUMN < COLUMNS - 1))
FACES = (_CORNERS[:, None, None] + [[0, COLUMNS, 1], [1, COLUMNS, COLUMNS + 1]]).reshape(-1, 3)


def _mesh(**options):
    return lambda path: trimesh.Trimesh(POINTS, FACES, process=False).export(path, **options)


def _vtk(binary):
    return lambda path: pyvista.PolyData.from_regular_faces(POINTS, FACES).save(path, binary=binary)


def _pcd(encoding):
    return lambda path: pypcd4.PointCloud.from_xyz_points(POINTS).save(path, pypcd4.Encoding(encoding))


def _text(header, delimiter=" "):
    return lambda path: np.savetxt(path, POINTS, "%.3f", delimiter, header=header, comments="")


def _las(path):
    cloud = laspy.create(point_format=3, file_version="1.2")
    cloud.header.scales = [0.001] * 3
    cloud.x, cloud.y, cloud.z = POINTS.T
    cloud.write(path)


def _x3p(path):
    axes = "".join(
        f"<C{axis}><AxisType>{kind}</AxisType><DataType>D</DataType><Increment>{step}</Increment>"
        f"<Offset>{offset}</Offset></C{axis}>"
        for axis, kind, step, offset in zip("XYZ", "IIA", (0.125, -0.125, 1), (0, 2.375, 0), strict=True)
    )
    size = f"<SizeX>{COLUMNS}</SizeX><SizeY>{ROWS}</SizeY><SizeZ>1</SizeZ>"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("bindata/data.bin", POINTS[:, 2].astype("<f8").tobytes())
        archive.writestr(
            "main.xml",
            f'<p:ISO5436_2 xmlns:p="x3p"><Record1><Axes>{axes}</Axes></Record1><Record3>'
            f"<MatrixDimension>{size}</MatrixDimension>"
            "<DataLink><PointDataLink>bindata/data.bin</PointDataLink></DataLink></Record3></p:ISO5436_2>",
        )


def _e57(path, scans=((POINTS, {}, {}),), colour_limits=None):
    """Each scan is its points, its other fields and the parts of its pose that it states."""
    libe57 = pytest.importorskip("pye57").libe57
    with pytest.importorskip("pye57").E57(str(path), "w") as file:
        image = file.image_file
        for points, fields, pose in scans:
            columns = dict(zip((f"cartesian{axis}" for axis in "XYZ"), np.transpose(points), strict=True))
            columns = {name: np.array(values, float) for name, values in (columns | fields).items()}
            scan, prototype, pose_node = (libe57.StructureNode(image) for _ in range(3))
            for part, components in pose.items():
                node = libe57.StructureNode(image)
                for name, value in components.items():
                    node.set(name, libe57.FloatNode(image, float(value)))
                pose_node.set(part, node)
            if pose:
                scan.set("pose", pose_node)
            if colour_limits:
                node = libe57.StructureNode(image)
                for name, value in colour_limits.items():
                    node.set(name, libe57.FloatNode(image, float(value)))
                scan.set("colorLimits", node)
            buffers = libe57.VectorSourceDestBuffer()
            for name, values in columns.items():
                prototype.set(name, libe57.FloatNode(image, 0.0))
                buffers.append(libe57.SourceDestBuffer(image, name, values, len(points), True, True))
            vector = libe57.CompressedVectorNode(image, prototype, libe57.VectorNode(image, True))
            scan.set("points", vector)
            file.data3d.append(scan)
            writer = vector.writer(buffers)
            writer.write(len(points))
            writer.close()


_PTX_POSE = "0 0 0\n1 0 0\n0 1 0\n0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1"
_MAKERS = {
    "binary.ply": _mesh(),
    "text.ply": _mesh(encoding="ascii"),
    "binary.stl": _mesh(),
    "text.stl": _mesh(file_type="stl_ascii"),
    "mesh.obj": _mesh(),
    "mesh.off": _mesh(),
    "mesh.glb": _mesh(),
    "mesh.3mf": _mesh(),
    "mesh.vtp": _vtk(True),
    "binary.vtk": _vtk(True),
    "text.vtk": _vtk(False),
    "text.pcd": _pcd("ascii"),
    "binary.pcd": _pcd("binary"),
    "packed.pcd": _pcd("binary_compressed"),
    "points.xyz": _text(""),
    "points.csv": _text("x,y,z", ","),
    "points.pts": _text(str(len(POINTS))),
    "points.ptx": _text(f"{ROWS}\n{COLUMNS}\n{_PTX_POSE}"),
    "points.npy": lambda path: np.save(path, POINTS),
    "points.npz": lambda path: np.savez_compressed(path, points=POINTS),
    "points.las": _las,
    "points.laz": _las,
    "points.e57": _e57,
    "surface.x3p": _x3p,
    "organised.tiff": lambda path: tifffile.imwrite(
        path, POINTS.reshape(ROWS, COLUMNS, 3).astype("f4"), photometric="rgb"
    ),
    "heights.tif": lambda path: tifffile.imwrite(path, HEIGHTS.astype("u2"), compression="lzw"),
    "heights.png": lambda path: Image.fromarray(HEIGHTS.astype("u2")).save(path),
    "heights.npy": lambda path: np.save(path, HEIGHTS),
    "heights.txt": lambda path: np.savetxt(path, HEIGHTS, "%d", "\t"),
}


@pytest.fixture
def make(tmp_path):
    """Writes the same surface as the file of a given name in `_MAKERS`."""

    def made(name):
        _MAKERS[name](tmp_path / name)
        return tmp_path / name

    return made


@pytest.fixture(params=_MAKERS)
def any_file(request, make):
    return make(request.param)


@pytest.fixture
def surface():
    """What those files hold, and the options that a height map among them needs."""
    return SimpleNamespace(points=POINTS, faces=FACES, options={"pitch": 0.125, "height_scale": 0.125})


@pytest.fixture
def write_e57():
    return _e57


@pytest.fixture
def opened(tmp_path):
    """Reads a file with the given name and content."""

    def scan(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read(tmp_path / name, **options)

    return scan


@pytest.fixture
def judged():
    """A result for any scan: of each five points, the first two are a defect and the last is not assessed."""

    def result(scan):
        place = np.arange(len(scan)) % 5
        scores, deviation = np.random.default_rng(1).normal(size=(2, len(scan)))
        normals, settings = np.tile([0.0, 0, 1], (len(scan), 1)), Settings(lam=5, k=100, smoothness=1)

        def measure(labels):
            return (SimpleNamespace(number=1, kind="pit", indices=np.flatnonzero(labels)),)

        facts = Facts(1, 0, 0.05, 10, outside_known=True)
        arrays = place < 2, scores, deviation, place < 4, normals, normals
        return Result(*arrays, settings, settings, facts, measure)

    return result
