"""A matrix of numbers with no names: a list of points or a height map."""

from rakelight.core.io.options import ReadOptions
from rakelight.core.io.text.columns import Table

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
    if (wide and short) or columns < 3 or options.pitch or options.height_scale or options.intrinsics:
        return True
    if columns <= USUAL_COLUMNS:
        return False
    raise table.ambiguous(
        f"{rows:,} rows of {columns:,} numbers may be points or heights",
        "choose the columns or say that it is a height map",
    )
