"""X3P (ISO 25178-72): a zip of an XML description and the heights or points, in metres."""

import math
import posixpath
import zipfile
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.grids.height_map import orientation_of, places
from rakelight.core.io.limits import check_complete, check_count, check_size
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Floats

FLATTEST = 1e-6
"""A scan whose relief is less than this share of its width has most likely been scaled twice."""

_TYPES = {"I": "<i2", "L": "<i4", "F": "<f4", "D": "<f8"}


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """p = R · (increment ∘ stored) + offset, where an incremental axis stores the column or the row."""
    with zipfile.ZipFile(path) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))
        main = min((name for name in archive.namelist() if posixpath.basename(name) == "main.xml"), key=len)
        root = ElementTree.fromstring(archive.read(main))
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        listed = _text(root, "Record3/ListDimension")
        layers, rows, columns = (
            (1, 1, int(listed))
            if listed
            else (int(_text(root, f"Record3/MatrixDimension/Size{axis}")) for axis in "ZYX")
        )
        count = layers * rows * columns
        check_count(count)
        axes = [f"Record1/Axes/C{axis}" for axis in "XYZ"]
        stored = [index for index, axis in enumerate(axes) if _text(root, f"{axis}/AxisType") != "I"]
        types = [_TYPES[_text(root, f"{axes[index]}/DataType") or "D"] for index in stored]
        if _text(root, "Record3/DataLink/PointDataLink"):
            values = _from_binary(archive, posixpath.dirname(main), root, types, count)
        else:
            values = _from_xml(root, len(stored), count)

    points = np.empty((count, 3))
    points[:, 1], points[:, 0] = np.divmod(np.arange(count) % (rows * columns), columns)
    points[:, stored] = values
    steps = [float(_text(root, f"{axis}/Increment") or 1) for axis in axes]
    points[:, :2] *= steps[:2]
    notices = []
    if steps[2] != 1 and types[-1].startswith("<f") and _in_metres(points, steps[2], options.override):
        notices.append(
            f"The heights were taken as metres, and their stated increment of {steps[2]:g} not applied."
        )
    else:
        points[:, 2] *= steps[2]
    rotation = np.array(
        [[float(_text(root, f"Record1/Axes/Rotation/r{i}{j}") or i == j) for j in "123"] for i in "123"]
    )
    points = points @ rotation.T
    points += [float(_text(root, f"{axis}/Offset") or 0) for axis in axes]
    if listed or layers > 1:
        return Records(points, unit="m", notices=notices)
    grid, pixels = places((rows, columns), orientation_of(*steps[:2]))
    viewpoint = np.append(rotation[:, 2], 0.0)
    return Records(points, unit="m", viewpoint=viewpoint, grid=grid, pixels=pixels, notices=notices)


def _in_metres(points: Floats, increment: float, override: bool) -> bool:
    """Whether float heights are metres already. Some writers state their resolution as the increment."""
    measured = points[np.isfinite(points).all(axis=1)]
    *sides, relief = np.ptp(measured, axis=0) if len(measured) else np.zeros(3)
    if not 0 < relief < max(sides):
        return False
    if relief * increment > FLATTEST * max(sides):
        if override:
            return False
        raise RakelightError(
            f"The heights may be in metres or in steps of {increment:g} m, and programs differ: "
            "add override to apply the steps, as the standard says."
        )
    return True


def _text(root: Element, path: str) -> str:
    return root.findtext(path, "").strip()


def _from_binary(
    archive: zipfile.ZipFile, folder: str, root: Element, types: list[str], count: int
) -> Floats:
    def member(link: str) -> bytes:
        return archive.read(posixpath.normpath(posixpath.join(folder, link.replace("\\", "/"))))

    record = np.dtype([("", kind) for kind in types])
    data = member(_text(root, "Record3/DataLink/PointDataLink"))
    check_complete(count, len(data) // record.itemsize)
    table = np.frombuffer(data, record).reshape(count)
    values = np.stack([table[name] for name in record.names or ()], axis=1, dtype=np.float64)
    # Integers have no NaN, so a second file holds one bit for each point.
    if link := _text(root, "Record3/DataLink/ValidPointsLink"):
        values[np.unpackbits(np.frombuffer(member(link), np.uint8), bitorder="little")[:count] == 0] = np.nan
    return values


def _from_xml(root: Element, width: int, count: int) -> Floats:
    data = [(datum.text or "").strip() for datum in root.iterfind("Record3/DataList/Datum")]
    check_complete(count, len(data))
    rows = [
        [float(value) for value in datum.split(";")] if datum.strip(";") else [math.nan] * width
        for datum in data
    ]
    return np.array(rows).reshape(count, width)
