"""PLY, as text or binary of either byte order."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.blocks import check_not_zero_filled, header_lines, read_bytes, read_numbers
from rakelight.core.io.comments import viewpoint_stated
from rakelight.core.io.fields import as_declared, named, take_points
from rakelight.core.io.limits import check_complete, check_count
from rakelight.core.io.meshes.faces import strip_triangles, triangles
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.io.units import unit_stated
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Array, Ints

PREFIX = "scalar_"
"""CloudCompare loads a property as a scalar field only under this prefix."""

FOR_MESHLAB = "quality"
"""The one property that MeshLab loads as a value for each point."""

TYPES = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "float": "f4",
    "double": "f8",
}
_BYTE_ORDERS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}
_REPORT_EVERY = 10_000
"""Records walked one by one between reports of progress."""


class _Property(NamedTuple):
    name: str
    type: str
    length_type: str | None
    """The type of a list's length, or None for a single value."""


class _List(NamedTuple):
    values: Array
    lengths: Ints


@dataclass
class _Element:
    name: str
    count: int
    properties: list[_Property] = field(default_factory=list)


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """The vertices with their single-valued properties, and any faces."""
    with path.open("rb") as file:
        order, elements, remarks = _header(file)
        data = read_bytes(file, progress) if order else read_numbers(file, progress).view(np.uint8)
    body = _Body(data, order, progress)
    found = {element.name: body.take(element) for element in elements}
    body.check_used_up()

    vertex = next((element for element in elements if element.name == "vertex"), None)
    if vertex is None or not vertex.count:
        raise RakelightError("The file holds no points.")
    fields = {name: values for name, values in found["vertex"].items() if not isinstance(values, _List)}
    points = take_points(fields)
    if order is None:
        types = {entry.name: np.dtype(entry.type) for entry in vertex.properties}
        fields = {name: as_declared(values, types[name]) for name, values in fields.items()}
    exported = f"{PREFIX}anomaly_label" in fields
    if exported:
        fields.pop(FOR_MESHLAB, None)
    size = [int(match[1]) for key in ("rows", "cols") if (match := re.search(rf"num_{key} (\d+)", remarks))]
    return Records(
        points,
        named((unquote(name.removeprefix(PREFIX)) or name, values) for name, values in fields.items()),
        unit=unit_stated(remarks),
        faces=_faces(found),
        viewpoint=viewpoint_stated(remarks),
        grid=(size[0], size[1])
        if len(size) == 2 and min(size) > 1 and math.prod(size) == len(points)
        else None,
        # Mesh editors split vertices along texture seams. An export's rows must stay those of its result.
        split_vertices=not exported,
    )


def _header(file: BinaryIO) -> tuple[str | None, list[_Element], str]:
    """The byte order (None for text), the elements and the comments."""
    if not file.readline(16).removeprefix(b"\xef\xbb\xbf").lower().startswith(b"ply"):
        raise RakelightError("The file is not in PLY format.")
    encoding, remarks = "", []
    elements: list[_Element] = []
    for line in header_lines(file, b"end_header"):
        match line.split():
            case ["end_header"]:
                break
            case ["format", encoding, *_]:
                pass
            case ["element", name, count]:
                if name == "vertex" or int(count) < 0:
                    check_count(int(count))
                elements.append(_Element(name, int(count)))
            case ["property", "list", length, kind, name]:
                entry = _Property(name, TYPES.get(kind, kind), TYPES.get(length, length))
                elements[-1].properties.append(entry)
            case ["property", kind, *name_parts]:
                elements[-1].properties.append(_Property(" ".join(name_parts), TYPES.get(kind, kind), None))
            case _:
                remarks.append(line)
    else:
        raise RakelightError("The file is incomplete: its header has no end.")
    return _BYTE_ORDERS[encoding], elements, "\n".join(remarks)


class _Body:
    """A cursor over the records. Text has been parsed into doubles, so it is one more binary layout."""

    def __init__(self, data: Array, order: str | None, progress: Progress) -> None:
        self._data, self._order, self._progress, self._at = data, order, progress, 0

    def take(self, element: _Element) -> dict[str, Array | _List]:
        """The element's columns, by name."""
        if not element.count or not element.properties:
            return {}
        things = {"vertex": "points", "face": "faces"}.get(element.name, f"{element.name} records")
        smallest = sum(self._stored(entry.length_type or entry.type).itemsize for entry in element.properties)
        check_complete(element.count, (len(self._data) - self._at) // smallest, things)
        columns = self._take_alike(element) or self._take_singly(element)
        return {entry.name: column for entry, column in zip(element.properties, columns, strict=True)}

    def check_used_up(self) -> None:
        """Data left over, other than padding, means that the header describes the records wrongly."""
        rest = self._data[self._at :].tobytes()
        if rest.strip(b"\0\r\n ") if self._order else rest:
            raise RakelightError("The file is damaged: it holds more data than its header describes.")

    def _stored(self, kind: str) -> np.dtype[np.generic]:
        declared = np.dtype(kind)
        if declared.kind not in "iuf":
            raise TypeError(kind)
        return declared.newbyteorder("<" if self._order == "<" else ">") if self._order else np.dtype(float)

    def _next(self, kind: str, count: int) -> Array:
        stored = self._stored(kind)
        start, self._at = self._at, self._at + count * stored.itemsize
        if not start <= self._at <= len(self._data):
            raise RakelightError("The file is incomplete: it ends inside a list.")
        return self._data[start : self._at].view(stored)

    def _next_record(self, element: _Element) -> list[Array]:
        return [
            self._next(entry.type, int(self._next(entry.length_type, 1)[0]) if entry.length_type else 1)
            for entry in element.properties
        ]

    def _take_alike(self, element: _Element) -> list[Array | _List] | None:
        """All records at once, if each list is as long in every record as in the first."""
        start = self._at
        first = self._next_record(element)
        size, self._at = self._at - start, start
        if start + size * element.count > len(self._data):
            return None
        table = self._data[start : start + size * element.count].reshape(-1, size)
        columns: list[Array | _List] = []
        offset = 0
        for entry, sample in zip(element.properties, first, strict=True):
            if entry.length_type:
                stored = self._stored(entry.length_type)
                lengths = table[:, offset : offset + stored.itemsize].view(stored)[:, 0]
                if (lengths != len(sample)).any():
                    return None
                offset += stored.itemsize
            values = table[:, offset : offset + sample.nbytes].view(sample.dtype)
            columns.append(_List(values, lengths) if entry.length_type else values[:, 0])
            offset += sample.nbytes
        self._at += table.size
        return columns

    def _take_singly(self, element: _Element) -> list[Array | _List]:
        records = []
        for number in range(element.count):
            if number % _REPORT_EVERY == 0:
                self._progress("Reading", 1.0)
            records.append(self._next_record(element))
        return [
            _List(np.concatenate(parts), np.array([len(part) for part in parts]))
            if entry.length_type
            else np.concatenate(parts)
            for entry, parts in zip(element.properties, zip(*records, strict=True), strict=True)
        ]


def _faces(found: dict[str, dict[str, Array | _List]]) -> Ints | None:
    for element in ("face", "tristrips"):
        for name, column in found.get(element, {}).items():
            if isinstance(column, _List) and name.startswith("vertex_ind"):
                if element == "face":
                    check_not_zero_filled(column.lengths == 0)
                    return triangles(column.values.ravel(), column.lengths)
                return strip_triangles(
                    np.insert(column.values.astype(int), np.cumsum(column.lengths, dtype=int), -1)
                )
    return None
