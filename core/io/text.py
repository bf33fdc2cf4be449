"""Points or heights as text: XYZ, ASC, TXT, CSV, TSV and PTS, as instruments and spreadsheets save them."""

import math
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from rakelight.core.arrays import Array, Floats
from rakelight.core.errors import RakelightError
from rakelight.core.io.blocks import BINARY_BLOCK, text_blocks
from rakelight.core.io.columns import Table, from_table, is_whole, names_an_axis
from rakelight.core.io.limits import MAX_POINTS, check_complete, check_count
from rakelight.core.io.matrix import MOST_COLUMNS, from_sheet, is_height_map
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.io.spreadsheet import from_text
from rakelight.core.io.text_layout import Layout, count_in, find_layout, is_comment
from rakelight.core.progress import Progress

SAMPLE_BYTES = 1 << 16
SAMPLE_LINES = 500
"""The header must end within these lines."""

EXACT_INTEGERS = 2**53


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """A list of points, or a height map if the file is a matrix."""
    with path.open(encoding=_encoding(path), errors="replace") as file:
        layout = find_layout(_sample(file.read(8 * SAMPLE_BYTES) + file.readline()))
        check_count(layout.promised)
        _check_lines(path, layout)
        file.seek(0)
        for _ in islice(file, layout.start):
            pass
        rows = _Rows(layout)
        values = np.concatenate([rows.parse(block) for block in text_blocks(file, progress)])

    names_axes = any(map(names_an_axis, layout.header or ()))
    is_pts = path.suffix.lower() == ".pts"
    unnamed = not (names_axes or is_pts) and (layout.header is None or layout.width > MOST_COLUMNS)
    numbers = values[:, : layout.width - rows.ends_with_separator(values)]
    if options.height_map or (unnamed and not any(layout.text_columns)):
        numbers = numbers[:, 1:] if layout.text_columns == [0] else numbers
        if is_height_map(Table(list(numbers.T)), options):
            if any(layout.text_columns):
                raise RakelightError("The file holds columns of text, so it is no height map.")
            return from_sheet(numbers, options)

    table = rows.table(values)
    check_complete(rows.promised, len(table.columns[0]))
    records = from_table(table, options)
    records.unit = records.unit or layout.unit
    records.fields = {
        "intensity" if is_pts and name == "column_4" else name: _as_integers(column)
        for name, column in records.fields.items()
    }
    return records


def _encoding(path: Path) -> str:
    with path.open("rb") as file:
        sample = file.read(SAMPLE_BYTES) + file.readline(SAMPLE_BYTES)
        sample += file.read(len(sample) % 2)
    match = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf).best()
    if match is None or "\0" in str(match):
        raise RakelightError("The file is not text in UTF-8, UTF-16 or Windows-1252.")
    return "utf-8-sig" if match.encoding == "utf_8" else match.encoding


def _sample(text: str) -> list[str]:
    return text.split("\n", SAMPLE_LINES)[:SAMPLE_LINES]


def _check_lines(path: Path, layout: Layout) -> None:
    """Counting lines is quick, where parsing up to the limit would take a minute."""
    if path.stat().st_size > MAX_POINTS * layout.width:
        with path.open("rb") as file:
            lines = sum(block.count(b"\n") for block in iter(partial(file.read, BINARY_BLOCK), b""))
        check_count(max(lines - layout.start, 0))


def _as_integers(column: Array) -> Array:
    if not is_whole(column) or (largest := np.abs(column).max()) > EXACT_INTEGERS:
        return column
    return column.astype(np.int32 if largest < 2**31 else np.int64)


class _Rows:
    """Parses a file's blocks in turn. A cell of a text column becomes the number of its string."""

    def __init__(self, layout: Layout) -> None:
        self.promised = layout.promised
        self._layout, self._dialect = layout, layout.dialect
        self._line, self._rows = layout.start, 0
        self._empty_rows: list[int] = []
        self._strings: dict[str, int] = {}

    def parse(self, block: str) -> Floats:
        """The block's rows, by NumPy's parser if they are plain and cell by cell if not."""
        try:
            values = self._parse_plain(block)
        except ValueError:
            values = self._parse_cells(block)
        self._line += block.count("\n")
        self._rows += len(values)
        return values

    def ends_with_separator(self, values: Floats) -> bool:
        """Whether the last column is nothing but the gap after each row's last separator."""
        return self._layout.width - 1 in self._layout.blank_columns and bool(np.isnan(values[:, -1]).all())

    def table(self, values: Floats) -> Table:
        """The columns without empty rows and empty unnamed columns, and with their strings back."""
        layout = self._layout
        columns = list((np.delete(values, self._empty_rows, axis=0) if self._empty_rows else values).T)
        strings = np.array([from_text(text) for text in self._strings], str)
        for index in layout.text_columns:
            columns[index] = strings[columns[index].astype(int)]
        names = layout.header or [""] * layout.width
        void = {
            index for index in layout.blank_columns if not names[index] and np.isnan(columns[index]).all()
        }
        kept = [index for index in range(layout.width) if index not in void]
        return Table([columns[index] for index in kept], layout.header and [names[index] for index in kept])

    def _parse_plain(self, block: str) -> Floats:
        layout, dialect = self._layout, self._dialect
        if dialect.decimal == ",":
            if "." in block or dialect.separator == "," or layout.text_columns:
                raise ValueError("not every comma is a decimal mark")
            block = block.replace(",", ".")
        if block.isspace() or ('"' in block and layout.text_columns):
            raise ValueError("no rows, or quotes that may not close")
        converters: dict[int, Callable[[str], float]] = dict.fromkeys(layout.blank_columns, _blank)
        converters |= dict.fromkeys(layout.text_columns, self._code)
        values: Floats = np.loadtxt(
            block.split("\n"),
            delimiter=dialect.separator,
            comments=None,
            quotechar='"',
            converters=converters or None,
            ndmin=2,
        )
        if values.shape[1] != layout.width:
            raise ValueError("rows of another width")
        return values

    def _code(self, cell: str) -> float:
        return self._strings.setdefault(cell.strip(), len(self._strings))

    def _parse_cells(self, block: str) -> Floats:
        width, rows = self._layout.width, list[list[float]]()
        for number, line in enumerate(block.split("\n"), self._line + 1):
            if is_comment(line):
                continue
            cells = self._dialect.cells(
                line.partition(" #")[0] if not self._layout.text_columns and " #N" not in line else line
            )
            filled = [cell for cell in cells if cell]
            if not filled and len(cells) == width:
                self._empty_rows.append(self._rows + len(rows))
                rows.append([math.nan] * width)
            elif self.promised and (count := count_in(filled)) is not None:
                self.promised += count
            elif self._dialect.numbers_in(filled) > 0 and not (
                len(filled) == 1 and not filled[0].strip("-*")
            ):
                rows.append(self._row(cells, number))
        return np.array(rows, np.float64).reshape(-1, width)

    def _row(self, cells: list[str], line: int) -> list[float]:
        width = self._layout.width
        if len(cells) < width or any(cells[width:]):
            raise RakelightError(f"Line {line:,} has {len(cells)} values where other rows have {width}.")
        row = []
        for index, cell in enumerate(cells[:width]):
            value = self._code(cell) if index in self._layout.text_columns else self._dialect.number(cell)
            if value is None:
                raise RakelightError(f"Line {line:,} holds {cell[:40]!r} where a number belongs.")
            row.append(value)
        return row


def _blank(cell: str) -> float:
    return float(cell) if cell else math.nan
