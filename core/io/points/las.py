"""ASPRS LAS, and LAZ, its compressed form."""

import io
import math
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import laspy
import numpy as np
from laspy.vlrs.known import WktCoordinateSystemVlr

from rakelight.core.errors import RakelightError
from rakelight.core.io.blocks import row_blocks
from rakelight.core.io.colour import CHANNELS, colours
from rakelight.core.io.comments import comments, viewpoint_stated
from rakelight.core.io.fields import distinct, flat, numeric
from rakelight.core.io.isolation import isolated
from rakelight.core.io.limits import check_complete, check_count, check_size
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.progress import Progress
from rakelight.core.scan import MILLIMETRES_PER_UNIT, Scan
from rakelight.core.support.arrays import Array, Floats

BLOCK_POINTS = 50_000
"""One chunk of a LAZ file, which is packed in one call that holds the GIL."""

LONGEST_NAME = 32
PREFIX = "scalar_"
"""Marks a field that has a standard dimension's name but values that it cannot hold."""

_OWNER = "Rakelight"
_LINEAR_UNITS_KEY = 3076
_UNIT_CODES = {9001: "m", 9002: "ft", 9003: "ft"}
_RECORD_HEADER_BYTES = 54


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """Scaled coordinates, and every other dimension as a field."""
    size = path.stat().st_size
    _check_header(path, size)
    with path.open("rb") as file:
        header = laspy.LasHeader.read_from(file)
    count, record = header.point_count, header.point_format.dtype()
    check_count(count)
    check_size(count * record.itemsize)
    if not count:
        raise RakelightError("The file holds no points.")
    names = [name for name in header.point_format.dimension_names if name not in ("X", "Y", "Z")]
    points: list[Floats] = []
    parts: dict[str, list[Array]] = {name: [] for name in names}
    with _point_records(path, header, size) as records:
        for start in range(0, count, BLOCK_POINTS):
            progress("Reading", start / count)
            wanted = min(BLOCK_POINTS, count - start)
            table = np.frombuffer(records.read(wanted * record.itemsize), record, wanted)
            block = laspy.ScaleAwarePointRecord(table, header.point_format, header.scales, header.offsets)
            points.append(np.column_stack([block.x, block.y, block.z]))
            for name in names:
                parts[name].append(np.array(block[name]))
    fields = {name.removeprefix(PREFIX): np.concatenate(parts.pop(name)) for name in names}
    remarks = b"\n".join(entry.record_data for entry in header.vlrs.get_by_id(_OWNER)).decode("latin-1")
    return Records(np.concatenate(points), fields, unit=_unit(header), viewpoint=viewpoint_stated(remarks))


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


def _unit(header: laspy.LasHeader) -> str | None:
    for record in header.vlrs.get("WktCoordinateSystemVlr"):
        # The last unit of a horizontal system is that of its axes; a geographic one has degrees.
        horizontal = re.split(r"VERT_?C", record.string)[0]
        if metres := re.findall(r'UNIT\["[^"]*",\s*([\d.eE+-]+)', horizontal):
            for unit, millimetres in MILLIMETRES_PER_UNIT.items():
                if math.isclose(millimetres, 1000 * float(metres[-1]), rel_tol=1e-5):
                    return unit
    for record in header.vlrs.get("GeoKeyDirectoryVlr"):
        for key in record.geo_keys:
            if key.id == _LINEAR_UNITS_KEY:
                return _UNIT_CODES.get(key.value_offset)
    return None


def write(path: Path, scan: Scan, progress: Progress) -> None:
    """LAS 1.4. A field goes into the standard dimension of its name if it fits, or else into extra bytes."""
    fields = flat(numeric(scan.fields))
    rgb = colours(scan)
    header = laspy.LasHeader(version="1.4", point_format=6 if rgb is None and "red" not in fields else 7)
    header.generating_software = _OWNER
    header.scales, header.offsets = _lattice(scan.points)
    header.global_encoding.wkt = True
    if scan.unit:
        name, metres = scan.unit.replace("µ", "u"), MILLIMETRES_PER_UNIT[scan.unit] / 1000
        header.vlrs.append(WktCoordinateSystemVlr(f'LOCAL_CS["Scan",UNIT["{name}",{metres:g}]]'))
    if scan.viewpoint is not None:
        header.vlrs.append(laspy.VLR(_OWNER, 1, "Viewpoint", "\n".join(comments(scan)).encode("ascii")))

    columns: dict[str, Array] = dict.fromkeys(
        ("return_number", "number_of_returns"), np.ones(len(scan), "u1")
    )
    if rgb is not None:
        columns |= dict(zip(CHANNELS, rgb.T.astype(np.uint16) * 257, strict=True))
    columns |= _dimensions(fields, header)
    compress = path.suffix.lower() == ".laz"
    # lazrs would hide why a write to disk failed, so it packs into memory.
    with io.BytesIO() if compress else path.open("w+b") as file:
        with laspy.open(file, "w", header=header, do_compress=compress, closefd=False) as writer:
            for rows in row_blocks(len(scan), BLOCK_POINTS, progress):
                block = laspy.ScaleAwarePointRecord.zeros(rows.stop - rows.start, header=header)
                block.x, block.y, block.z = scan.points[rows].T
                for name, values in columns.items():
                    block[name] = values[rows]
                writer.write_points(block)
        if isinstance(file, io.BytesIO):
            path.write_bytes(file.getvalue())


def _lattice(points: Floats) -> tuple[Floats, Floats]:
    """For each axis the finest power of ten at which its range fits 32 bits, and a round centre.

    Both are decimal so that coordinates which came from a LAS file stay on the lattice.
    """
    if not len(points):
        return np.ones(3), np.zeros(3)
    low, high = points.min(axis=0), points.max(axis=0)
    # A step finer than a double resolves would let the rounding of the offset overflow the integers.
    extent = np.maximum(high - low, 1e-5 * (np.abs(points[0]).max() or (high - low).max() or 1.0))
    scales = 10.0 ** np.ceil(np.log10(extent / 4e9))
    return scales, np.round((low + high) / 2 / (1e6 * scales)) * (1e6 * scales)


def _dimensions(fields: dict[str, Array], header: laspy.LasHeader) -> dict[str, Array]:
    """The fields under their names in the file. Extra dimensions are added to the header."""
    standard = {dimension.name: dimension for dimension in header.point_format.dimensions}
    reserved = {*standard, *header.point_format.dtype().names, *laspy.point.dims.OLD_LASPY_NAMES}
    columns, extra = {}, []
    for name, values in fields.items():
        if name in standard and name not in ("X", "Y", "Z") and _fits(values, standard[name]):
            columns[name] = values.astype(standard[name].dtype or np.uint8)
        else:
            extra.append((PREFIX + name if name in reserved else name, values))
    # Three bytes are kept for the number that tells shortened names apart.
    short = [
        name
        if len(name.encode()) <= LONGEST_NAME
        else name.encode()[: LONGEST_NAME - 3].decode(errors="ignore")
        for name, _ in extra
    ]
    for name, (_, values) in zip(distinct(short), extra, strict=True):
        header.add_extra_dim(laspy.ExtraBytesParams(name, values.dtype))
        columns[name] = values
    return columns


def _fits(values: Array, dimension: laspy.DimensionInfo) -> bool:
    if dimension.kind == laspy.DimensionKind.FloatingPoint:
        return True
    return bool(((values >= dimension.min) & (values <= dimension.max) & (values == np.rint(values))).all())
