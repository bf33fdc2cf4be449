"""ASPRS LAS, and LAZ, its compressed form."""

import math
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, BinaryIO

import laspy
import numpy as np
from laspy.vlrs.known import GeoKeyDirectoryVlr, WktCoordinateSystemVlr

from rakelight.core.errors import RakelightError
from rakelight.core.io.blocks import check_not_zero_filled
from rakelight.core.io.comments import viewpoint_stated
from rakelight.core.io.encoding import decoded
from rakelight.core.io.isolation import isolated
from rakelight.core.io.limits import check_complete, check_count, check_size
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.io.units import EPSG_UNITS, in_degrees, unit_named, words
from rakelight.core.progress import Progress
from rakelight.core.scan import MILLIMETRES_PER_UNIT
from rakelight.core.support.arrays import Array, Floats

BLOCK_POINTS = 50_000
"""One chunk of a LAZ file, which is packed in one call that holds the GIL."""

PREFIX = "scalar_"
"""Marks a field that has a standard dimension's name but values that it cannot hold."""

OWNER = "Rakelight"
_MODEL_KEY, _PROJECTION_KEY, _UNITS_KEY, _VERTICAL_UNITS_KEY = 1024, 3072, 3076, 4099
_GEOGRAPHIC, _DEGREES = 2, "degrees"
_RECORD_HEADER_BYTES, _EXTENDED_HEADER_BYTES = 54, 60


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """Scaled coordinates, and every other dimension as a field."""
    size = path.stat().st_size
    _check_header(path, size)
    with path.open("rb") as file:
        header = laspy.LasHeader.read_from(file)
        _read_extended_records(file, header, size)
    count, record = header.point_count, header.point_format.dtype()
    check_count(count)
    check_size(count * record.itemsize)
    if not count:
        raise RakelightError("The file holds no points.")
    names = [name for name in header.point_format.dimension_names if name not in ("X", "Y", "Z")]
    points: list[Floats] = []
    blank: list[Array] = []
    parts: dict[str, list[Array]] = {name: [] for name in names}
    with _point_records(path, header, size) as records:
        for start in range(0, count, BLOCK_POINTS):
            progress("Reading", start / count)
            wanted = min(BLOCK_POINTS, count - start)
            table = np.frombuffer(records.read(wanted * record.itemsize), record, wanted)
            blank.append(np.count_nonzero(table.view(np.uint8).reshape(wanted, -1), axis=1) == 0)
            block = laspy.ScaleAwarePointRecord(table, header.point_format, header.scales, header.offsets)
            points.append(np.column_stack([block.x, block.y, block.z]))
            for name in names:
                parts[name].append(np.array(block[name]))
    fields = {
        name.removeprefix(PREFIX).replace("%3A", ":"): np.concatenate(parts.pop(name)) for name in names
    }
    remarks = decoded(b"\n".join(entry.record_data for entry in header.vlrs.get_by_id(OWNER)))
    unit, vertical = _units(header)
    found = Records(np.concatenate(points), fields, viewpoint=viewpoint_stated(remarks))
    found.unit = None if unit == _DEGREES else unit
    if not header.are_points_compressed:
        check_not_zero_filled(np.concatenate(blank))
    if unit == _DEGREES:
        raise in_degrees()
    if unit and vertical not in (None, unit):
        found.points[:, 2] *= MILLIMETRES_PER_UNIT[str(vertical)] / MILLIMETRES_PER_UNIT[unit]
        found.notices.append(f"z was in {vertical}, and is now in {unit} like x and y.")
    if header.generating_software != OWNER and (withheld := fields["withheld"] != 0).any():
        found.skip(withheld)
        found.notices.append("Points that the file marks as withheld count as invalid.")
    return found


def _read_extended_records(file: BinaryIO, header: laspy.LasHeader, size: int) -> None:
    """Those after the points, where the coordinate system may be. laspy trusts their count and lengths."""
    end = header.start_of_first_evlr
    for _ in range(header.number_of_evlrs):
        check_complete(end + _EXTENDED_HEADER_BYTES, size, "bytes")
        file.seek(end)
        end += _EXTENDED_HEADER_BYTES + struct.unpack("<20xQ", file.read(28))[0]
        check_complete(end, size, "bytes")
    header.read_evlrs(file)


@contextmanager
def _point_records(path: Path, header: laspy.LasHeader, size: int) -> Iterator[IO[bytes]]:
    """The records as an uncompressed stream. lazrs aborts its process on a damaged file."""
    if header.are_points_compressed:
        with isolated("points.laz_to_records", path) as process:
            assert process.stdout
            yield process.stdout
    else:
        check_complete(header.point_count, (size - header.offset_to_point_data) // header.point_format.size)
        with path.open("rb") as file:
            file.seek(header.offset_to_point_data)
            yield file


def _check_header(path: Path, size: int) -> None:
    """laspy loops over as many variable-length records as the header claims."""
    with path.open("rb") as file:
        signature, start, records = struct.unpack("<4s92xII", file.read(104))
    if signature != b"LASF":
        raise RakelightError("The file is not in LAS format.")
    check_complete(max(start, records * _RECORD_HEADER_BYTES), size, "bytes of header")


def _units(header: laspy.LasHeader) -> tuple[str | None, str | None]:
    """Of x and y, which may be `_DEGREES`, and of z, where the coordinate system states them."""
    records = [*header.vlrs, *(header.evlrs or ())]
    for record in records:
        if isinstance(record, WktCoordinateSystemVlr):
            horizontal, *vertical = re.split(r"VERT_?C", record.string, maxsplit=1)
            if re.search(r"GEOGC(R)?S", horizontal) and not re.search(r"PROJC(R)?S", horizontal):
                return _DEGREES, None
            if unit := _last_unit(horizontal):
                return unit, _last_unit("".join(vertical))
    for record in records:
        if isinstance(record, GeoKeyDirectoryVlr):
            keys = {key.id: key.value_offset for key in record.geo_keys}
            if keys.get(_MODEL_KEY) == _GEOGRAPHIC and _PROJECTION_KEY not in keys:
                return _DEGREES, None
            return EPSG_UNITS.get(keys.get(_UNITS_KEY, 0)), EPSG_UNITS.get(keys.get(_VERTICAL_UNITS_KEY, 0))
    return None, None


def _last_unit(system: str) -> str | None:
    """That of a system's own axes. Some files give a foot the factor 1, so the name comes first."""
    for name, metres in re.findall(r'UNIT\["([^"]*)",\s*([\d.eE+-]+)', system)[-1:]:
        if named := next(
            (unit for unit in map(unit_named, words(name)) if unit in MILLIMETRES_PER_UNIT), None
        ):
            return named
        for unit, millimetres in MILLIMETRES_PER_UNIT.items():
            if math.isclose(millimetres, 1000 * float(metres), rel_tol=1e-5):
                return unit
    return None
