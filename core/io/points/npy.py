"""NumPy's NPY and NPZ. Nothing is unpickled."""

import math
import zipfile
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy_format

from rakelight.core.errors import RakelightError
from rakelight.core.io.fields import AXES, named
from rakelight.core.io.grids.height_map import from_heights
from rakelight.core.io.grids.matrix import MOST_COLUMNS, is_height_map
from rakelight.core.io.limits import check_complete, check_count, check_size
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.io.text.columns import Table, from_table
from rakelight.core.io.units import unit_named
from rakelight.core.progress import Progress
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Array

POINTS_NAMES = ("points", "xyz", "vertices")
WHOLE_SCAN_NAMES = ("faces", "unit", "viewpoint")
"""Arrays of an NPZ file that do not have a row for each point."""


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """One array of points or heights, or an archive of named arrays."""
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            file.seek(0)
            return _from_array(_load(file, path.stat().st_size, is_scan=True), options)
    arrays = _load_archive(path, progress)
    main = next((name for name in arrays if name.lower() in POINTS_NAMES), None)
    faces, unit, viewpoint = (arrays.pop(name, None) for name in WHOLE_SCAN_NAMES)
    if main is None and len(shaped := [name for name in arrays if arrays[name].ndim]) == 1:
        main = shaped[0]
    records = _from_array(arrays.pop(main), options) if main else _from_columns(arrays, options)

    count = len(records.points)
    for name, values in arrays.items():
        if values.shape[:2] == records.grid:
            values = values.reshape(count, *values.shape[2:])
        if values.shape[:1] == (count,) and values.dtype.kind in "biufU":
            records.fields |= named([(name, values)], records.fields)
        else:
            records.notices.append(f"The array {name} was left out: it is not one value for each point.")
    if faces is not None and faces.shape[1:] == (3,) and faces.dtype.kind in "iu":
        records.faces = faces
    if unit is not None:
        records.unit = unit_named(str(unit))
    if viewpoint is not None and viewpoint.shape == (4,):
        records.viewpoint = viewpoint.astype(np.float64)
    return records


def _load_archive(path: Path, progress: Progress) -> dict[str, Array]:
    """The arrays of an NPZ file."""
    arrays = {}
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        check_size(sum(member.file_size for member in members))
        for done, member in enumerate(members):
            progress("Reading", done / len(members))
            with archive.open(member) as file:
                name = member.filename.removesuffix(".npy")
                is_scan = len(members) == 1 or name.lower() in (*POINTS_NAMES, *AXES)
                arrays[name] = _load(file, member.file_size, is_scan)
    return arrays


def _load(file: IO[bytes], size: int, is_scan: bool) -> Array:
    old = npy_format.read_magic(file) == (1, 0)
    shape, _, kind = (npy_format.read_array_header_1_0 if old else npy_format.read_array_header_2_0)(file)
    if kind.hasobject:
        raise RakelightError("The file holds pickled Python objects, which are never loaded.")
    if is_scan and shape:
        is_grid = len(shape) > 2 or min(shape) > MOST_COLUMNS
        check_count(math.prod(sorted(shape)[-2:]) if is_grid else max(shape))
    check_complete(math.prod(shape) * kind.itemsize, size - file.tell(), "bytes")
    file.seek(0)
    array: Array = npy_format.read_array(file, allow_pickle=False)
    return array


def _from_array(array: Array, options: ReadOptions) -> Records:
    if array.dtype.names:
        columns = {name: array[name] for name in array.dtype.names}
        records = _from_columns(columns, options)
        records.fields |= {name: values for name, values in columns.items() if values.dtype.kind in "iuf"}
        return records
    if not array.size:
        raise RakelightError("The file holds no points.")
    if array.ndim > 2:
        array = array.squeeze()
    organised = array.ndim == 3 and array.shape[2] <= MOST_COLUMNS and array.itemsize > 1
    if array.dtype.kind not in "iuf" or not (organised or array.ndim == 2):
        raise RakelightError(
            f"An array of {array.dtype.name} with shape {array.shape} is neither points nor heights."
        )
    if organised:
        records = from_table(Table(list(array.reshape(-1, array.shape[2]).T)), options)
        records.grid = array.shape[0], array.shape[1]
        return records
    if len(array) == len(AXES) and array.shape[1] > MOST_COLUMNS and not options.height_map:
        array = array.T
    table = Table(list(array.T))
    return from_heights(array, options) if is_height_map(table, options) else from_table(table, options)


def _from_columns(arrays: dict[str, Array], options: ReadOptions) -> Records:
    """A table of the named arrays that have the commonest shape, which are removed from `arrays`."""
    shapes = [values.shape for values in arrays.values() if values.ndim in (1, 2) and values.size]
    if not shapes:
        raise RakelightError("The file holds no points.")
    shape = max(shapes, key=shapes.count)
    names = [
        name for name, values in arrays.items() if values.shape == shape and values.dtype.kind in "biufSU"
    ]
    if len(names) < len(AXES):
        raise RakelightError(
            f"The file has no array named points, nor x, y and z, among {', '.join(arrays)}."
        )
    columns = [arrays.pop(name).reshape(-1) for name in names]
    records = from_table(
        Table([c.astype(str) if c.dtype.kind == "S" else c for c in columns], names), options
    )
    records.grid = (shape[0], shape[1]) if len(shape) == 2 and min(shape) > 1 else None
    return records


def write(path: Path, scan: Scan, progress: Progress) -> None:
    """`points`, one array for each field, and `faces`, `unit` and `viewpoint` if the scan has them."""
    whole = zip(WHOLE_SCAN_NAMES, (scan.faces, scan.unit, scan.viewpoint), strict=True)
    arrays = {"points": scan.points} | named(scan.fields.items(), ("points", *WHOLE_SCAN_NAMES))
    save_archive(
        path, arrays | {name: np.asarray(value) for name, value in whole if value is not None}, progress
    )


def save_archive(path: Path, arrays: dict[str, Array], progress: Progress) -> None:
    """As `numpy.savez`, which cannot report progress or take a field named "file"."""
    with zipfile.ZipFile(path, "w") as archive:
        for done, (name, values) in enumerate(arrays.items()):
            progress("Writing", done / len(arrays))
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                npy_format.write_array(file, values, allow_pickle=False)
