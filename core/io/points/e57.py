"""E57 (ASTM E2807): one or more scans in metres, each with its pose. Needs the extra `e57`."""

from pathlib import Path
from typing import Any

import numpy as np

from rakelight.core.io.colour import CHANNELS
from rakelight.core.io.formats import missing_extra
from rakelight.core.io.limits import MAX_POINTS, check_complete, check_count
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records, joined
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Array, Floats

BLOCK_POINTS = 100_000
"""Points unpacked in one call that holds the GIL."""

_CARTESIAN = ("cartesianX", "cartesianY", "cartesianZ")
_SPHERICAL = ("sphericalRange", "sphericalAzimuth", "sphericalElevation")
_INDICES = ("rowIndex", "columnIndex")
_NORMALS = ("normalX", "normalY", "normalZ")


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """Every scan, placed by its own pose."""
    try:
        from pye57 import E57
    except ImportError:
        raise missing_extra("E57", "e57") from None
    with E57(str(path)) as file:
        nodes = [file.data3d[index] for index in range(file.scan_count)]
        total = sum(node["points"].childCount() for node in nodes)
        check_count(total)
        scans: list[Records] = []
        for node in nodes:
            if node["points"].childCount():
                done = sum(len(scan.points) for scan in scans)
                scans.append(_placed(_columns(file.image_file, node["points"], progress, done, total), node))
    return joined(scans)


def _columns(image: Any, points: Any, progress: Progress, done: int, total: int) -> dict[str, Array]:
    """Every numeric field in its own range: pye57's readers know few fields, and colours only as bytes."""
    from pye57 import libe57

    prototype, buffers = libe57.StructureNode(points.prototype()), libe57.VectorSourceDestBuffer()
    types, block = {}, {}
    for index in range(prototype.childCount()):
        name = prototype.get(index).elementName()
        node = prototype[name]
        if isinstance(node, libe57.IntegerNode):
            types[name] = np.result_type(
                np.min_scalar_type(node.minimum()), np.min_scalar_type(node.maximum())
            )
        elif isinstance(node, libe57.FloatNode | libe57.ScaledIntegerNode):
            types[name] = np.dtype(np.float64)
        else:
            continue
        block[name] = np.empty(BLOCK_POINTS)
        buffers.append(libe57.SourceDestBuffer(image, name, block[name], BLOCK_POINTS, True, True))

    parts: dict[str, list[Array]] = {name: [] for name in block}
    held, reader = 0, points.reader(buffers)
    try:
        while count := reader.read():
            progress("Reading", min((done + held) / total, 1.0))
            held += count
            for name, values in block.items():
                parts[name].append(values[:count].astype(types[name]))
    finally:
        reader.close()
    check_complete(points.childCount(), held)
    return {name.rpartition(":")[2]: np.concatenate(parts.pop(name)) for name in block}


def _placed(columns: dict[str, Array], node: Any) -> Records:
    # A converted or merged cloud has a pose too, but only a scanner's own output has rows or ranges.
    from_scanner = not columns.keys().isdisjoint((*_INDICES, _SPHERICAL[0]))
    if _CARTESIAN[0] in columns:
        points = np.stack([columns.pop(name) for name in _CARTESIAN], axis=1, dtype=np.float64)
        invalid = columns.pop("cartesianInvalidState", None)
    else:
        distance, azimuth, elevation = (columns.pop(name) for name in _SPHERICAL)
        level = distance * np.cos(elevation)
        points = np.column_stack(
            [level * np.cos(azimuth), level * np.sin(azimuth), distance * np.sin(elevation)]
        )
        invalid = columns.pop("sphericalInvalidState", None)
    if invalid is not None:
        points[invalid != 0] = np.nan
    rotation, translation = _pose(node)
    if all(name in columns for name in _NORMALS):
        normals = rotation @ np.array([columns[name] for name in _NORMALS])
        columns |= dict(zip(_NORMALS, normals, strict=True))
    if from_scanner:
        points[~points.any(axis=1)] = np.nan
    viewpoint = np.append(translation, 1.0) if from_scanner else None
    _scale_colours(columns, node)
    records = Records(points @ rotation.T + translation, columns, unit="m", viewpoint=viewpoint)
    if all(name in columns for name in _INDICES):
        row, column = (columns[name].astype(np.int64) - int(columns[name].min()) for name in _INDICES)
        grid, pixels = (int(row.max()) + 1, int(column.max()) + 1), row * (column.max() + 1) + column
        # A pixel may have several returns, and is then no pixel of an image.
        if min(grid) > 1 and grid[0] * grid[1] <= MAX_POINTS and np.bincount(pixels).max() == 1:
            records.grid, records.pixels = grid, pixels
    return records


def _scale_colours(columns: dict[str, Array], node: Any) -> None:
    """To bytes, from the range that the scan states."""
    for name in (f"color{channel.title()}" for channel in CHANNELS):
        if name in columns and node.isDefined("colorLimits"):
            ends = (node["colorLimits"][f"{name}{end}"] for end in ("Minimum", "Maximum"))
            low, high = (getattr(end, "scaledValue", end.value)() for end in ends)
            if high > low:
                shares = (columns[name].astype(np.float64) - low) / (high - low)
                columns[name] = np.rint(255 * shares.clip(0, 1)).astype(np.uint8)


def _pose(node: Any) -> tuple[Floats, Floats]:
    """The rotation matrix and the translation, either of which a scan may leave out."""
    from scipy.spatial.transform import Rotation

    def part(name: str, components: str) -> Floats:
        if not node.isDefined("pose") or not node["pose"].isDefined(name):
            return np.zeros(len(components))
        return np.array([node["pose"][name][component].value() for component in components], float)

    quaternion = part("rotation", "xyzw")
    rotation = Rotation.from_quat(quaternion).as_matrix() if quaternion.any() else np.eye(3)
    return rotation, part("translation", "xyz")
