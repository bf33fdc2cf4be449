"""Points or heights as text: XYZ, ASC, TXT, CSV, TSV and PTS, as instruments and spreadsheets save them."""

import re
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.blocks import BINARY_BLOCK, text_blocks
from rakelight.core.io.encoding import decoded
from rakelight.core.io.fields import AXES, EXACT_INTEGERS
from rakelight.core.io.grids.matrix import MOST_COLUMNS, from_sheet, is_height_map
from rakelight.core.io.limits import MAX_POINTS, check_complete, check_count
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.outside import normal_fields
from rakelight.core.io.records import Records
from rakelight.core.io.text.columns import Table, from_table, is_whole, names_an_axis
from rakelight.core.io.text.layout import Layout, find_layout
from rakelight.core.io.text.rows import Rows
from rakelight.core.io.units import unit_stated
from rakelight.core.progress import Progress, portion
from rakelight.core.support.arrays import Array

SAMPLE_BYTES = 1 << 16
"""Enough to tell the encoding, since what is not ASCII is in the header."""

SAMPLE_LINES = 500
"""The header must end within these lines."""

_DECIMAL = re.compile(r"\d[.,]\d")


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """A list of points, or a height map if the file is a matrix."""
    is_pts = path.suffix.lower() == ".pts"
    with path.open(encoding=_encoding(path), errors="replace") as file:
        sample = _sample(file, progress)
        layout = find_layout(list(sample.values()))
        layout = replace(layout, start=list(sample)[layout.start])
        may_be_heights = not is_pts and _may_be_heights(layout, options)
        check_count(layout.promised)
        _check_lines(path, layout, may_be_heights and layout.width > MOST_COLUMNS and not options.columns)
        file.seek(0)
        for _ in islice(file, layout.start):
            pass
        rows = Rows(layout)
        values = np.concatenate([rows.parse(block) for block in text_blocks(file, progress)])

    if may_be_heights:
        matrix = rows.matrix(values)
        if is_height_map(Table(list(matrix.T)), options):
            records = from_sheet(matrix, options, layout.remarks)
            return replace(records, notices=layout.notices + records.notices)

    table = rows.table(values)
    check_complete(rows.promised, len(table.columns[0]))
    records = from_table(table, options)
    records.notices += layout.notices
    records.unit = records.unit or unit_stated(layout.remarks)
    normals = set(map(id, normal_fields(records.fields).values()))
    records.fields = {
        "intensity" if is_pts and name == "column_4" else name: (
            column if id(column) in normals else _as_integers(column)
        )
        for name, column in records.fields.items()
    }
    return records


def _encoding(path: Path) -> str:
    with path.open("rb") as file:
        sample = file.read(SAMPLE_BYTES) + file.readline(SAMPLE_BYTES)
        sample += file.read(len(sample) % 2)
    match = decoded(sample)
    if match is None or "\0" in str(match):
        raise RakelightError("The file is not text in UTF-8, UTF-16 or Windows-1252.")
    return "utf-8-sig" if match.encoding == "utf_8" else match.encoding


def _sample(file: TextIO, progress: Progress) -> dict[int, str]:
    """The first lines by number and, if those end without decimals, the next that have some.

    A gridded scan may open with thousands of rows of zeros or blanks, which do not show its dialect.
    """
    sample: dict[int, str] = {}
    first = 0
    for block in text_blocks(file, portion(progress, 0, 0)):
        if not sample:
            sample = dict(enumerate(block.removesuffix("\n").split("\n")[:SAMPLE_LINES]))
            if _DECIMAL.search(sample[len(sample) - 1]):
                break
        if "." in block or "," in block:
            lines = enumerate(block.split("\n"), first)
            later = [(n, line) for n, line in lines if n not in sample and _DECIMAL.search(line)]
            if later:
                return sample | dict(later[:SAMPLE_LINES])
        first += block.count("\n")
    return sample


def _check_lines(path: Path, layout: Layout, is_matrix: bool) -> None:
    """Counting lines is quick, where parsing up to the limit would take a minute."""
    points_per_line = layout.width if is_matrix else 1
    if path.stat().st_size * points_per_line > MAX_POINTS * layout.width:
        with path.open("rb") as file:
            lines = sum(block.count(b"\n") for block in iter(partial(file.read, BINARY_BLOCK), b""))
        check_count(max(lines - layout.start, 0) * points_per_line)


def _may_be_heights(layout: Layout, options: ReadOptions) -> bool:
    """Heights have no text but row labels, and no header but one label for each of many columns."""
    if layout.text_columns not in ([], [0]) or layout.width < len(AXES):
        return False
    if layout.header is None or options.height_map:
        return True
    return layout.width > MOST_COLUMNS and sum(map(names_an_axis, layout.header)) < 2


def _as_integers(column: Array) -> Array:
    if column.dtype.kind != "f" or not is_whole(column) or (largest := np.abs(column).max()) > EXACT_INTEGERS:
        return column
    return column.astype(np.int32 if largest < 2**31 else np.int64)
