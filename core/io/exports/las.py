"""LAS and LAZ exports."""

import io
from pathlib import Path

import laspy
import numpy as np
from laspy.vlrs.known import WktCoordinateSystemVlr

from rakelight.core.errors import RakelightError
from rakelight.core.io.blocks import row_blocks
from rakelight.core.io.colour import CHANNELS, colours
from rakelight.core.io.comments import comments
from rakelight.core.io.fields import distinct, flat, numeric
from rakelight.core.io.points.las import BLOCK_POINTS, OWNER, PREFIX
from rakelight.core.progress import Progress
from rakelight.core.scan import MILLIMETRES_PER_UNIT, Scan
from rakelight.core.support.arrays import Array, Floats

LONGEST_NAME = 32
MOST_FIELDS = 341
"""The descriptions of extra dimensions share one record of 64 KB."""


def write(path: Path, scan: Scan, progress: Progress) -> None:
    """LAS 1.4. A field goes into the standard dimension of its name if it fits, or else into extra bytes."""
    fields = flat(numeric(scan.fields))
    rgb = colours(scan)
    header = laspy.LasHeader(version="1.4", point_format=6 if rgb is None and "red" not in fields else 7)
    header.generating_software = OWNER
    header.scales, header.offsets = _lattice(scan.points)
    header.global_encoding.wkt = True
    if scan.unit:
        name, metres = scan.unit.replace("µ", "u"), MILLIMETRES_PER_UNIT[scan.unit] / 1000
        header.vlrs.append(WktCoordinateSystemVlr(f'LOCAL_CS["Scan",UNIT["{name}",{metres:g}]]'))
    if scan.viewpoint is not None:
        header.vlrs.append(laspy.VLR(OWNER, 1, "Viewpoint", "\n".join(comments(scan)).encode("ascii")))

    columns: dict[str, Array] = dict.fromkeys(
        ("return_number", "number_of_returns"), np.ones(len(scan), "u1")
    )
    # LAS has 16 bits for a colour. Those that have them already are written as they are.
    if rgb is not None and max(np.max(fields.get(name, 0)) for name in CHANNELS) <= 255:
        fields = {name: values for name, values in fields.items() if name not in CHANNELS}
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
                    (block.array if name in block.array.dtype.fields else block)[name] = values[rows]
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
            # NumPy cannot hand on records with a colon in a name.
            extra.append(((PREFIX + name if name in reserved else name).replace(":", "%3A"), values))
    # Three bytes are kept for the number that tells shortened names apart.
    short = [
        name
        if len(name.encode()) <= LONGEST_NAME
        else name.encode()[: LONGEST_NAME - 3].decode(errors="ignore")
        for name, _ in extra
    ]
    if len(extra) > MOST_FIELDS:
        raise RakelightError(
            f"LAS holds {MOST_FIELDS} fields, and this export has {len(extra):,}: choose PLY."
        )
    added = dict(zip(distinct(short), (values for _, values in extra), strict=True))
    header.add_extra_dims([laspy.ExtraBytesParams(name, values.dtype) for name, values in added.items()])
    columns |= added
    return columns


def _fits(values: Array, dimension: laspy.DimensionInfo) -> bool:
    if dimension.kind == laspy.DimensionKind.FloatingPoint:
        return True
    return bool(((values >= dimension.min) & (values <= dimension.max) & (values == np.rint(values))).all())
