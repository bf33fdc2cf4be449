"""Points or heights as text: XYZ, ASC, TXT, CSV, TSV and PTS, as instruments and spreadsheets save them."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from rakelight.core.io.blocks import text_blocks
from rakelight.core.io.encoding import read_text
from rakelight.core.io.fields import AXES, EXACT_INTEGERS
from rakelight.core.io.grids import esri, zygo
from rakelight.core.io.grids.matrix import LONGEST_STRIP, MOST_COLUMNS, SQUARISH, is_height_map
from rakelight.core.io.limits import check_complete, check_count
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.outside import normal_fields
from rakelight.core.io.records import Records
from rakelight.core.io.text import sheet
from rakelight.core.io.text.columns import Table, from_table, is_whole, names_an_axis
from rakelight.core.io.text.header import Header
from rakelight.core.io.text.layout import Layout, find_layout
from rakelight.core.io.text.rows import Rows
from rakelight.core.io.units import MILLIMETRES
from rakelight.core.progress import Progress, portion
from rakelight.core.support.arrays import Array

SAMPLE_LINES = 500
"""The header must end within these lines."""

_DECIMAL = re.compile(r"\d[.,]\d")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)")
_ONE_CELL = re.compile(r'"[^"]+"')
"""A row that a spreadsheet took for one cell, and saved so."""
_CHANNEL = re.compile(r"# ?Channel ?:")


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """A list of points, or a height map if the file is a matrix."""
    return from_text(read_text(path), options, progress, path.suffix.lower() == ".pts")


def from_text(text: str, options: ReadOptions, progress: Progress, is_pts: bool = False) -> Records:
    for own_layout in (esri, zygo):
        if own_layout.OPENING.match(text):
            records: Records = own_layout.from_text(text, options, progress)
            return records
    sample = _sample(text, progress)
    last = [line for line in sample.values() if line][-3:]
    if last and all(map(_ONE_CELL.fullmatch, last)):
        return from_text(text.replace('"', ""), options, progress, is_pts)
    layout = find_layout(list(sample.values()))
    layout = replace(layout, start=list(sample)[layout.start])
    may_be_heights = not is_pts and not options.columns and _may_be_heights(layout, options)
    wide = may_be_heights and layout.width > MOST_COLUMNS
    # Counting lines is quick, where parsing up to the limit would take a minute.
    lines = max((text.count("\n") or text.count("\r")) - layout.start, 0)
    check_count(max(layout.promised, lines * (layout.width if wide else 1)))

    if may_be_heights and options.height_map is not False:
        described = layout.width > len(AXES) and sheet.is_described(
            layout, wide or lines < SQUARISH * layout.width
        )
        if described or (wide and (options.height_map or 1 < lines <= LONGEST_STRIP * layout.width)):
            return sheet.from_text(text, layout, options, progress)
    body, channels = _body(text, layout)
    rows = Rows(layout)
    values = np.concatenate([rows.parse(block) for block in text_blocks(body, progress)])
    if may_be_heights and is_height_map(Table(list(rows.matrix(values).T)), options):
        return sheet.from_text(text, layout, options, progress)

    table = rows.table(values)
    check_complete(rows.promised, len(table.columns[0]))
    records = from_table(table, options)
    records.notices += layout.notices + ["The file holds several channels, and the first was read."] * (
        channels > 1
    )
    records.channel = 0, channels
    _heed(Header.of(layout.remarks, layout.dialect), records)
    normals = set(map(id, normal_fields(records.fields).values()))
    records.fields = {
        "intensity" if is_pts and name == "column_4" else name: (
            column if id(column) in normals else _as_integers(column)
        )
        for name, column in records.fields.items()
    }
    return records


def _body(text: str, layout: Layout) -> tuple[str, int]:
    """The rows, up to any second channel, and the number of channels."""
    start = 0
    for _, line in zip(range(layout.start), _LINE.finditer(text), strict=False):
        start = line.end()
    if _CHANNEL.search(layout.remarks) and (second := _CHANNEL.search(text, start)):
        return text[start : second.start()], 1 + len(_CHANNEL.findall(text, start))
    return text[start:], 1


def _heed(header: Header, records: Records) -> None:
    """Apply to a list of points what the lines above it state."""
    check_complete(int(header.number("points") or 0), len(records.points))
    if (no_data := header.number("no_data")) is not None:
        records.skip(records.points[:, 2] == no_data)
    lateral, vertical = header.unit_of("lateral_unit"), header.unit_of("height_unit")
    if records.unit or not (lateral and vertical):
        return
    records.unit = lateral
    if vertical != lateral:
        records.points[:, 2] *= MILLIMETRES[vertical] / MILLIMETRES[lateral]
        records.notices.append(f"z was in {vertical}, and is now in {lateral} like x and y.")


def _sample(text: str, progress: Progress) -> dict[int, str]:
    """The first lines by number and, if those end without decimals, the next that have some.

    A gridded scan may open with thousands of rows of zeros or blanks, which do not show its dialect.
    """
    sample: dict[int, str] = {}
    first = 0
    for block in text_blocks(text, portion(progress, 0, 0)):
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
