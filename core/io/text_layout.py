"""Where a text file's rows of numbers begin, and what the lines above them say."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rakelight.core.errors import RakelightError
from rakelight.core.io.cells import COMMENT_MARKS, Dialect, check_commas, sniff
from rakelight.core.io.columns import names_an_axis
from rakelight.core.io.spreadsheet import from_text
from rakelight.core.io.units import unit_named, unit_stated

SNIFFED_CHARACTERS = 20_000
"""Enough of the sample's end, where titles are over, to tell the dialect."""


@dataclass(frozen=True)
class Layout:
    """The shape of a table in a text file."""

    dialect: Dialect
    start: int
    """The number of lines above the first row."""
    width: int
    header: list[str] | None
    text_columns: list[int]
    blank_columns: list[int]
    """Columns that are empty in the rows that were sampled."""
    promised: int
    """The count of points on a line of its own above the rows, or 0."""
    unit: str | None


def find_layout(lines: Sequence[str]) -> Layout:
    """The layout that a file's first lines show."""
    content = {n: line for n, line in enumerate(lines) if line.strip() and not is_comment(line)}
    dialect = sniff(_last(list(content.values())))
    rows = {n: dialect.cells(line) for n, line in content.items()}
    numeric = {n: row for n, row in rows.items() if dialect.numbers_in(row) > 1}
    if not numeric:
        raise RakelightError("The file holds no rows of numbers.")
    # On a tie the wider row wins, so that the shorter one is reported and not taken for the table.
    width = max(Counter(map(len, numeric.values())).items(), key=lambda item: item[::-1])[0]
    numeric = {n: row for n, row in numeric.items() if len(row) == width}

    headings = {n: _headings(lines[n], dialect, width) for n in range(max(numeric)) if n not in numeric}
    axes = [n for n, row in headings.items() if sum(map(names_an_axis, row)) > 1]
    start, header = _start_and_header(numeric, headings, axes, dialect, width)
    body = [row for n, row in numeric.items() if n >= start]
    check_commas(dialect, body, header is not None)
    while header is None and start - 1 in rows and rows[start - 1] == [""] * width:
        start -= 1

    columns = [[cell for cell in column if cell] for column in zip(*body, strict=True)]
    above = [[cell for cell in row if cell] for n, row in rows.items() if n < start]
    return Layout(
        dialect,
        start,
        width,
        header,
        text_columns=[i for i, cells in enumerate(columns) if 2 * dialect.numbers_in(cells) < len(cells)],
        blank_columns=[i for i, cells in enumerate(columns) if not cells],
        promised=(count_in(above[-1]) or 0) if above else 0,
        unit=unit_stated("\n".join(lines[:start])),
    )


def is_comment(line: str) -> bool:
    """Whether the line is a remark. A spreadsheet's #N/A is a cell."""
    return line.lstrip().startswith(COMMENT_MARKS) and not re.match(r"#(N/A|[A-Z/0]+[!?])", line)


def count_in(cells: Sequence[str]) -> int | None:
    """The number of points that a line announces, as in PTS files."""
    return int(cells[0]) if len(cells) == 1 and cells[0].isdecimal() else None


def _last(lines: list[str]) -> list[str]:
    kept, size = 0, 0
    while kept < len(lines) and size < SNIFFED_CHARACTERS:
        kept += 1
        size += sum(map(str.isdigit, lines[-kept]))
    return lines[len(lines) - kept :]


def _headings(line: str, dialect: Dialect, width: int) -> list[str]:
    """The line's cells. People type a header with other separators than their instrument's."""
    line = line.strip(" ").lstrip("#/%").strip(" ")
    readings = [Dialect(separator, ".").cells(line) for separator in (dialect.separator, ",", ";", None)]
    fitting = (row for row in readings[1:] if len(row) == width and sum(map(names_an_axis, row)) > 2)
    return readings[0] if len(readings[0]) == width else next(fitting, readings[0])


def _start_and_header(
    numeric: dict[int, list[str]],
    headings: dict[int, list[str]],
    axes: list[int],
    dialect: Dialect,
    width: int,
) -> tuple[int, list[str] | None]:
    start = min(numeric)
    # Above a header, a row such as "Resolution, 0.1, 0.1" is a remark; a row of plain numbers is data.
    first_plain = next((n for n, row in numeric.items() if dialect.numbers_in(row) == width), max(numeric))
    if axes := [n for n in axes if n < first_plain]:
        fitting = [n for n in axes if len(headings[n]) == width]
        at = max(fitting or axes, key=lambda n: (sum(map(names_an_axis, headings[n])) > 2, -max(n, start), n))
        start = min(n for n in numeric if n > at)
        header = _fitted(headings[at], numeric[start], at)
        for n in range(at + 1, start):
            if header and any(map(unit_named, headings[n])):
                units = headings[n] + [""] * width
                header = [
                    f"{name} [{unit.strip('[]()')}]" if unit else name
                    for name, unit in zip(header, units, strict=False)
                ]
        return start, header
    if _numbers_its_columns(list(numeric.values())):
        return sorted(numeric)[1], None
    above = [row for n, row in headings.items() if n < start and any(row)]
    if above and len(above[-1]) == width and sum(map(bool, above[-1])) >= width - 1 and dialect.separator:
        return start, [from_text(name) for name in above[-1]]
    return start, None


def _fitted(names: list[str], row: list[str], line: int) -> list[str] | None:
    """One name for each cell of the row, or None if the line is a remark that mentions the axes."""
    names = [from_text(name) for name in names]
    while len(names) > len(row) and not names[-1]:
        names.pop()
    if len(names) == len(row) or (len(names) < len(row) and not any(row[len(names) :])):
        return names + [""] * (len(row) - len(names))
    if (
        [name.casefold() for name in names if names_an_axis(name)] == ["x", "y", "z"]
        and len(names) > len(row)
        and not names_an_axis(names[0])
    ):
        return None
    raise RakelightError(
        f"Line {line + 1} names {len(names)} columns, but the rows below it have {len(row)}."
    )


def _numbers_its_columns(rows: list[list[str]]) -> bool:
    """Whether the first row is the 0, 1, 2, … that pandas writes above unnamed columns of measurements."""
    first = rows[0][1:] if not rows[0][0] else rows[0]
    counts = first == [str(number) for number in range(len(first))]
    return counts and len(rows) > 1 and not any(cell.isdecimal() for cell in rows[1][-len(first) :][:3])
