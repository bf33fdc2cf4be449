"""A matrix of numbers with no names: a list of points or a height map."""

import re

import numpy as np

from rakelight.core.io.grids.height_map import from_heights
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.io.text.columns import PATTERN_ROWS, Table
from rakelight.core.support.arrays import Array

USUAL_COLUMNS = 7
"""x, y, z, intensity and colour."""

MOST_COLUMNS = 16
"""Lists of points that are wider than this name their columns."""

SQUARISH = 4
"""With no more rows per column than this, a narrow matrix is too short to be a scan's list of points."""

LONGEST_STRIP = 20
"""With more rows per column than this, a wide matrix may be a list of points after all."""


def is_height_map(table: Table, options: ReadOptions) -> bool:
    """Whether the table holds heights, by the user's word or by its shape."""
    if options.columns:
        return False
    if options.height_map is not None:
        return options.height_map
    rows, columns = len(table.columns[0]), len(table.columns)
    wide = columns > MOST_COLUMNS
    short = rows <= (LONGEST_STRIP if wide else SQUARISH) * columns
    if columns == 3 or rows == 1 or not (wide or short):
        return False
    if (wide and short) or columns < 3 or options.pitch or options.height_scale:
        return True
    if columns <= USUAL_COLUMNS:
        return False
    raise table.ambiguous(
        f"{rows:,} rows of {columns:,} numbers may be points or heights",
        "choose the columns or say that it is a height map",
    )


def from_sheet(values: Array, options: ReadOptions, remarks: str) -> Records:
    """A height map from text, which may label its rows and columns with numbers or positions.

    The `remarks` of an Esri ASCII grid give its pitch and its no-data value.
    """
    options = options.changed(pitch=options.pitch or _stated("cellsize", remarks))
    top, left = int(_is_ruler(values[:2, 1:])), int(_is_ruler(values[1:, :2].T))
    records = from_heights(values[top:, left:], options, _stated("nodata_value", remarks))
    for dropped, line in ((top, "row"), (left, "column")):
        if dropped:
            records.notices.append(f"The first {line} was taken for labels, not heights.")
    return records


def _stated(key: str, remarks: str) -> float | None:
    match = re.search(rf"^{key}\s+([-+.\d]\S*)", remarks, re.IGNORECASE | re.MULTILINE)
    return float(match[1].replace(",", ".")) if match else None


def _is_ruler(lines: Array) -> bool:
    """Whether the first of two lines rises in even steps that the second does not follow."""
    if lines.shape[0] < 2 or lines.shape[1] < PATTERN_ROWS:
        return False
    first, second = np.diff(lines)
    step = first.mean()
    even = step != 0 and np.allclose(first, step, rtol=0.1, atol=0)
    return bool(even and np.isclose(second, step, rtol=0.5, atol=0).mean() < 0.5)
