"""Zygo's XYZ text: a header of fixed lines, and then a column, a row and a height in µm for each pixel."""

import re

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.blocks import all_numbers, numbers
from rakelight.core.io.grids.height_map import Scale, from_heights
from rakelight.core.io.limits import check_complete, check_count
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.progress import Progress

OPENING = re.compile(r"Zygo (XYZ|ASCII) Data File")
SIZE_LINE, OPTICS_LINE = 3, 7
"""The first ends in the columns and rows. The seventh number of the second is the pitch in metres, or 0."""


def from_text(text: str, options: ReadOptions, progress: Progress) -> Records:
    """The camera's first row is taken for the top one."""
    if not text.startswith("Zygo XYZ"):
        raise RakelightError("Zygo's ASCII phase files are not read: save the data as DATX, DAT or XYZ.")
    header, *parts = re.split(r"[\r\n]#[ \t]*(?![^\r\n])", text)
    if len(parts) < 2:
        raise RakelightError("The file is incomplete: its data does not end with a line of #.")
    lines = header.replace("\r\n", "\n").split("\n")
    columns, rows = numbers(lines[SIZE_LINE])[2:4].astype(int).tolist()
    check_count(rows * columns)
    table = all_numbers(parts[0].replace("No Data", "nan"), progress).reshape(-1, 3)
    check_complete(rows * columns, len(table), "pixels")
    column, row = (table[:, :2] - table[:, :2].min(axis=0)).astype(int).T
    heights = np.full((rows, columns), np.nan)
    heights[row, column] = table[:, 2]
    return from_heights(heights, options, Scale(numbers(lines[OPTICS_LINE])[6] * 1e6, step=1, unit="µm"))
