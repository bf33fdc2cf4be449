"""The rows of a text table as numbers."""

import math
import re
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.limits import check_count
from rakelight.core.io.spreadsheet import from_text
from rakelight.core.io.text.cells import Dialect
from rakelight.core.io.text.columns import Table
from rakelight.core.io.text.layout import LONG_DIGITS, REMARK, Layout, count_in
from rakelight.core.support.arrays import Array, Floats

_SWAP_MARKS = str.maketrans(".,", ",.")
_STARTS_AS_NUMBER = re.compile(r"[-+.]?\d")


class Rows:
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
            try:
                values = self._parse_plain(block, with_gaps=True)
            except ValueError:
                values = self._parse_cells(block)
        self._line += block.count("\n")
        self._rows += len(values)
        check_count(self._rows)
        return values

    def matrix(self, values: Floats, padded: bool = True, ended: bool = True) -> Floats:
        """The values without labels on the left or, if rows may be `ended` by a separator, the gap after it.

        Empty rows above and below a matrix that has no other gaps are a spreadsheet's padding, if `padded`.
        """
        layout = self._layout
        gap = ended and layout.width - 1 in layout.blank_columns and bool(np.isnan(values[:, -1]).all())
        values = values[:, len(layout.text_columns) : layout.width - gap]
        filled = np.delete(np.arange(len(values)), self._empty_rows)
        if padded and self._empty_rows and not np.isnan(values[filled]).any():
            return values[filled[0] : filled[-1] + 1]
        return values

    def table(self, values: Floats) -> Table:
        """The columns without empty rows and empty unnamed columns, and with their strings back."""
        layout, strings = self._layout, list(self._strings)
        columns = list((np.delete(values, self._empty_rows, axis=0) if self._empty_rows else values).T)
        for index in layout.text_columns:
            codes, places = np.unique(columns[index].astype(int), return_inverse=True)
            columns[index] = _column([strings[code] for code in codes], self._dialect)[places]
        names = layout.header or [""] * layout.width
        void = {
            index for index in layout.blank_columns if not names[index] and np.isnan(columns[index]).all()
        }
        kept = [index for index in range(layout.width) if index not in void]
        return Table([columns[index] for index in kept], layout.header and [names[index] for index in kept])

    def _parse_plain(self, block: str, with_gaps: bool = False) -> Floats:
        layout, dialect = self._layout, self._dialect
        if block.isspace() or (layout.text_columns and REMARK.search(block)):
            raise ValueError("no rows, or a text column that could swallow a remark")
        if dialect.decimal == dialect.separator:
            raise ValueError("not every comma is a decimal mark")
        swap = _SWAP_MARKS if dialect.decimal == "," else {}
        blanks = range(layout.width) if with_gaps else layout.blank_columns
        converters: dict[int | str, Callable[[str], float]] = dict.fromkeys(blanks, _blank)
        converters |= dict.fromkeys(layout.text_columns, lambda cell: self._code(cell.translate(swap)))
        lines = (block.translate(swap) if swap else block).split("\n")
        values: Floats = np.loadtxt(
            lines,
            delimiter=dialect.separator,
            comments=None,
            quotechar='"',
            converters=converters or None,
            ndmin=2,
        )
        if values.shape[1] != layout.width:
            raise ValueError("rows of another width")
        if with_gaps and np.isnan(np.delete(values, layout.text_columns, axis=1)).all(axis=1).any():
            raise ValueError("rows that may be empty")
        if '"' in block and len(values) != len(lines) - lines.count(""):
            raise ValueError("an open quote that swallowed rows")
        return values

    def _code(self, cell: str) -> float:
        return self._strings.setdefault(cell.strip(), len(self._strings))

    def _parse_cells(self, block: str) -> Floats:
        width, rows = self._layout.width, list[list[float]]()
        for number, line in enumerate(block.split("\n"), self._line + 1):
            if REMARK.match(line):
                continue
            cells = self._dialect.cells(line)
            filled = [cell for cell in cells if cell]
            if not filled and len(cells) == width:
                self._empty_rows.append(self._rows + len(rows))
                rows.append([math.nan] * width)
            elif self.promised and (count := count_in(filled)) is not None:
                self.promised += count
            elif any(_STARTS_AS_NUMBER.match(cell) for cell in filled) or self._is_all_missing(cells):
                rows.append(self._row(cells, number))
        return np.array(rows, np.float64).reshape(-1, width)

    def _is_all_missing(self, cells: list[str]) -> bool:
        """Whether a line without digits is a row, and not a footer or a repeated header."""
        return len(cells) == self._layout.width and self._dialect.numbers_in(cells) > 0

    def _row(self, cells: list[str], line: int) -> list[float]:
        width = self._layout.width
        if len(cells) < width or any(cells[width:]):
            raise RakelightError(f"Line {line:,} does not have {width} values, as other rows do.")
        row = []
        for index, cell in enumerate(cells[:width]):
            value = self._code(cell) if index in self._layout.text_columns else self._dialect.number(cell)
            if value is None:
                raise RakelightError(f"Line {line:,} holds {cell[:40]!r} where a number belongs.")
            row.append(value)
        return row


def _blank(cell: str) -> float:
    return float(cell.replace("_", "?")) if cell else math.nan


def _column(cells: list[str], dialect: Dialect) -> Array:
    """Strings, unless they were read as text only to keep their digits or because the first were empty."""
    with suppress(ValueError, OverflowError):
        return np.array([int(cell) for cell in cells], np.int64)
    values = [dialect.number(cell) for cell in cells]
    if None not in values and all(len(cell) < LONG_DIGITS or not cell.isdecimal() for cell in cells):
        return np.array(values)
    return np.array([from_text(cell) for cell in cells], str)
