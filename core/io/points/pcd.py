"""The Point Cloud Library's PCD: text, binary and compressed."""

import math
import struct
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote

import lzf
import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.blocks import header_lines, read_bytes, read_numbers, write_records
from rakelight.core.io.comments import comments, viewpoint_stated
from rakelight.core.io.fields import AXES, as_declared, coordinates, named, numeric, one_word, take_points
from rakelight.core.io.limits import check_complete, check_count, check_size
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.io.units import unit_stated
from rakelight.core.progress import Progress
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Array, Floats

PADDING = "_"
PACKED_COLOURS = ("rgb", "rgba")
LZF_BEST_RATIO = 88
"""Three bytes stand for at most 264."""

Header = dict[str, list[str]]


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """The points as stored: VIEWPOINT says where the sensor was, and does not move them."""
    with path.open("rb") as file:
        header, remarks = _header(file)
        names = header["FIELDS"]
        types = [
            np.dtype((f"<{kind.lower()}{int(size)}", (int(count),)))
            for kind, size, count in zip(
                header["TYPE"], header["SIZE"], header.get("COUNT", ["1"] * len(names)), strict=True
            )
        ]
        width, height = int((header.get("WIDTH") or header["POINTS"])[0]), int(header.get("HEIGHT", "1")[0])
        count = int(header["POINTS"][0]) if "POINTS" in header else width * height
        check_count(count)
        if not count:
            raise RakelightError("The file holds no points.")
        encoding = header["DATA"][0].lower()
        if encoding == "ascii":
            columns = _from_text(read_numbers(file, progress), names, types, count)
        else:
            decode = {"binary": _from_records, "binary_compressed": _from_compressed}[encoding]
            columns = decode(read_bytes(file, progress), types, count)

    fields = named(
        (unquote(name), _unsigned_if_colour(name, values[:, 0] if values.shape[1] == 1 else values))
        for name, values in zip(names, columns, strict=True)
        if name != PADDING
    )
    points = take_points(fields)
    grid = (height, width) if min(height, width) > 1 and height * width == count else None
    viewpoint = viewpoint_stated(remarks)
    if viewpoint is None:
        viewpoint = _sensor(header)
    return Records(points, fields, unit=unit_stated(remarks), viewpoint=viewpoint, grid=grid)


def _header(file: BinaryIO) -> tuple[Header, str]:
    header: Header = {}
    remarks = []
    for line in header_lines(file, b"data"):
        key, *values = line.split()
        if key.startswith("#"):
            remarks.append(line)
        elif not key.isalpha():
            raise RakelightError("The file is not in PCD format.")
        else:
            header["FIELDS" if key.upper() == "COLUMNS" else key.upper()] = values
    if "DATA" not in header:
        raise RakelightError("The file is incomplete: its header has no end.")
    return header, "\n".join(remarks)


def _from_text(values: Floats, names: list[str], types: list[np.dtype[np.void]], count: int) -> list[Array]:
    widths = [kind.shape[0] for kind in types]
    check_complete(count, len(values) // sum(widths))
    if len(values) > count * sum(widths):
        raise RakelightError("The file is damaged: it holds more data than its header describes.")
    columns = np.split(values.reshape(count, -1), np.cumsum(widths)[:-1], axis=1)
    return [_typed(name, column, kind) for name, column, kind in zip(names, columns, types, strict=True)]


def _typed(name: str, column: Floats, kind: np.dtype[np.generic]) -> Array:
    """Coordinates keep every digit. A colour that is declared a float may be written as an integer."""
    if name.lower() in AXES:
        return column
    if name in PACKED_COLOURS and np.array_equal(column.astype(np.uint32), column):
        return column.astype(np.uint32)
    return as_declared(column, kind.base)


def _from_records(data: Array, types: list[np.dtype[np.void]], count: int) -> list[Array]:
    record = np.dtype([("", kind) for kind in types])
    check_complete(count, len(data) // record.itemsize)
    table = data[: count * record.itemsize].view(record)
    return [table[name] for name in record.names or ()]


def _from_compressed(data: Array, types: list[np.dtype[np.void]], count: int) -> list[Array]:
    """LZF over one whole field after another."""
    packed, size = struct.unpack_from("<II", data.data)
    sizes = [count * kind.itemsize for kind in types]
    check_size(sum(sizes))
    check_complete(packed, len(data) - 8, "bytes")
    check_complete(count, min(size, packed * LZF_BEST_RATIO) * count // sum(sizes))
    unpacked = lzf.decompress(data[8 : 8 + packed].tobytes(), sum(sizes))
    starts = np.cumsum([0, *sizes[:-1]])
    return [np.frombuffer(unpacked, kind, count, start) for kind, start in zip(types, starts, strict=True)]


def _unsigned_if_colour(name: str, values: Array) -> Array:
    """As a float, an opaque colour can be a NaN, whose bits no other format would keep."""
    return (
        values.view("<u4") if name in PACKED_COLOURS and values.ndim == 1 and values.itemsize == 4 else values
    )


def _sensor(header: Header) -> Floats | None:
    """Most writers put the origin in VIEWPOINT whatever the truth, so that states nothing."""
    position = np.array(header.get("VIEWPOINT", [])[:3], float)
    return np.append(position, 1.0) if len(position) == len(AXES) and position.any() else None


def write(path: Path, scan: Scan, progress: Progress) -> None:
    """Binary and unorganised. The viewpoint is a comment: CloudCompare would move the points by VIEWPOINT."""
    columns = coordinates(scan.points) | named(numeric(scan.fields).items(), [*AXES, PADDING])
    if "rgb" in columns and columns["rgb"].dtype == np.uint32:
        columns["rgb"] = columns["rgb"].view(np.float32)
    lines = [
        "# .PCD v0.7 - " + "; ".join(["Point Cloud Data file format", *comments(scan)]),
        "VERSION 0.7",
        "FIELDS " + " ".join(map(one_word, columns)),
        "SIZE " + " ".join(str(values.itemsize) for values in columns.values()),
        "TYPE " + " ".join(values.dtype.kind.upper() for values in columns.values()),
        "COUNT " + " ".join(str(math.prod(values.shape[1:])) for values in columns.values()),
        f"WIDTH {len(scan)}",
        "HEIGHT 1",
        "VIEWPOINT 0 0 0 1 0 0 0",
        f"POINTS {len(scan)}",
        "DATA binary\n",
    ]
    with path.open("wb") as file:
        file.write("\n".join(lines).encode("ascii"))
        write_records(file, list(columns.values()), progress)
