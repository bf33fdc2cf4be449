"""Where a text file's rows of numbers begin, and what the lines above them say."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, zip_longest

from rakelight.core.errors import RakelightError
from rakelight.core.io.fields import AXES
from rakelight.core.io.spreadsheet import from_text
from rakelight.core.io.text.cells import Dialect, check_commas, sniff
from rakelight.core.io.text.columns import names_an_axis
from rakelight.core.io.units import unit_named

SNIFFED_CHARACTERS = 10_000
"""Enough of the sample's end, where titles are over, to tell the dialect."""

REMARK = re.compile(
    r"""^[ \t]*(
        // | % | \#(?!N/A|[A-Z/0]+[!?])                        # a comment, but not a spreadsheet's #N/A
        | [-=][-=+ \t,;|]*$                                    # a rule
        | "?(?i:totals?|sum|mean|average):?"?[ \t,;|]          # a summary row
    )""",
    re.VERBOSE | re.MULTILINE,
)
"""A line that is no row of the table."""

LONG_DIGITS = 16
"""More digits than a double keeps, as in a time in nanoseconds."""


@dataclass(frozen=True)
class Layout:
    """The shape of a table in a text file."""

    dialect: Dialect
    start: int
    """The number of lines above the first row."""
    width: int
    header: list[str] | None
    text_columns: list[int]
    """Columns to be read as strings."""
    blank_columns: list[int]
    """Columns that are empty in the rows that were sampled."""
    promised: int
    """The count of points on a line of its own above the rows, or 0."""
    remarks: str
    """The lines above the first row."""
    notices: list[str]


def find_layout(lines: Sequence[str]) -> Layout:
    """The layout that a file's first lines show."""
    content = {n: line for n, line in enumerate(lines) if line.strip("\n ") and not REMARK.match(line)}
    dialect = sniff(_last(list(content.values())))
    cells = {n: dialect.cells(line) for n, line in content.items()}
    numeric = {n: row for n, row in cells.items() if dialect.numbers_in(row) > 1}
    if not numeric:
        raise RakelightError("The file holds no rows of plain numbers.")
    # On a tie the wider row wins, so that the shorter one is reported and not taken for the table.
    width = max(Counter(map(len, numeric.values())).items(), key=lambda item: item[::-1])[0]
    rows = {n: row for n, row in numeric.items() if len(row) == width}

    axes_header = _axes_header(lines, rows, dialect)
    start, header = axes_header or _other_header(lines, rows, dialect)
    body = [row for n, row in rows.items() if n >= start]
    check_commas(dialect, body, header is not None)
    columns = [[cell for cell in column if cell] for column in zip(*body, strict=True)]
    # A column that is named but empty so far may hold an occasional note.
    notes = [bool(name) and not names_an_axis(name) for name in axes_header[1]] if axes_header else None
    is_text = [
        _is_text(column, dialect) if column else bool(notes and notes[index])
        for index, column in enumerate(columns)
    ]
    above = [filled for n, row in cells.items() if n < start and (filled := [cell for cell in row if cell])]
    return Layout(
        dialect,
        start,
        width,
        header and [from_text(name) for name in header],
        text_columns=[index for index, text in enumerate(is_text) if text],
        blank_columns=[index for index, column in enumerate(columns) if not column and not is_text[index]],
        promised=(count_in(above[-1]) or 0) if above else 0,
        remarks="\n".join(lines[:start]),
        notices=[
            f"The line {lines[n].strip()[:40]!r} above the rows was taken for a title."
            for n, row in cells.items()
            if n < start and len(row) != width and any(row) and _only_numbers(row, dialect)
        ][-1:],
    )


def count_in(cells: Sequence[str]) -> int | None:
    """The number of points that a line announces, as in PTS files."""
    return int(cells[0]) if len(cells) == 1 and cells[0].isdecimal() else None


def _last(lines: list[str]) -> list[str]:
    kept, size = 0, 0
    while kept < len(lines) and size < SNIFFED_CHARACTERS:
        kept += 1
        size += len(lines[-kept].strip(",;\t"))
    return lines[len(lines) - kept :]


def _is_text(column: list[str], dialect: Dialect) -> bool:
    too_long = any(len(cell) >= LONG_DIGITS and cell.isdecimal() for cell in column)
    return too_long or 2 * dialect.numbers_in(column) < len(column)


def _is_word(cell: str, dialect: Dialect) -> bool:
    return dialect.number(cell) is None and not re.search(r"\d", cell)


def _axes_header(
    lines: Sequence[str], rows: dict[int, list[str]], dialect: Dialect
) -> tuple[int, list[str]] | None:
    """The first row and the header, if a line names the axes. Units may follow on a line of their own."""
    # Above a header, a row such as "Resolution, 0.1, 0.1" is a remark; a row of nothing but numbers is data.
    limit = next((n for n, row in rows.items() if dialect.numbers_in(row) == len(row)), max(rows))
    width = len(rows[limit])
    headings = {n: _headings(lines[n], dialect, width) for n in range(limit) if n not in rows}
    axes = {n: sum(map(names_an_axis, names)) for n, names in headings.items()}
    candidates = [n for n, count in axes.items() if count > 1]
    if not candidates:
        return None
    at = max(candidates, key=lambda n: (len(headings[n]) == width, min(axes[n], 3), n))
    first, names = min(n for n in rows if n > at), headings[at]
    if any(names[width:]) or any(rows[first][len(names) :]):
        in_order = [name.casefold() for name in names if names_an_axis(name)] == list(AXES)
        if in_order and len(names) > width and not names_an_axis(names[0]) and not dialect.separator:
            return None  # A title such as "Scan of x y z points".
        raise RakelightError(f"Line {at + 1} names {len(names)} columns, but the rows below it have {width}.")
    names = [*names, *[""] * width][:width]
    for units in (headings[n] for n in range(at + 1, first) if any(map(unit_named, headings[n]))):
        pairs = zip_longest(names, units[:width], fillvalue="")
        names = [f"{name} [{unit.strip('[]()')}]" if unit_named(unit) else name for name, unit in pairs]
    return _first_row(lines, first, dialect, width), names


def _other_header(
    lines: Sequence[str], rows: dict[int, list[str]], dialect: Dialect
) -> tuple[int, list[str] | None]:
    """The first row, and the line above it if that has a name for each column but perhaps one."""
    labelled = _is_text([row[0] for row in rows.values() if row[0]], dialect)
    # Above rows of numbers, a line such as "Resolution, 0.1, 0.1" is a remark.
    first, *later = dropwhile(lambda n: not labelled and _is_word(rows[n][0], dialect), rows)
    if later and _numbers_its_columns(rows[first], rows[later[0]]):
        return first + 1, None
    width = len(rows[first])
    start = _first_row(lines, first, dialect, width)
    above = next((line for line in reversed(lines[:start]) if line.strip()), "")
    names = _headings(above, dialect, width)
    fits = len(names) == width and sum(map(bool, names)) >= width - 1 and dialect.numbers_in(names) < 2
    return start, names if fits and (dialect.separator or not REMARK.match(above)) else None


def _first_row(lines: Sequence[str], start: int, dialect: Dialect, width: int) -> int:
    """`start`, or an earlier line if the rows above it only have too few values or too many.

    Whole numbers in a line of another width may be a title, such as the size of a grid.
    """
    while start and not REMARK.match(lines[start - 1]):
        cells = dialect.cells(lines[start - 1])
        measured = len(cells) == width or any(dialect.decimal in cell for cell in cells)
        if not (measured and _only_numbers(cells, dialect)):
            break
        start -= 1
    return start


def _only_numbers(cells: list[str], dialect: Dialect) -> bool:
    """Whether a line has no text, and is not the count of points."""
    return None not in map(dialect.number, cells) and not count_in([*filter(None, cells)])


def _headings(line: str, dialect: Dialect, width: int) -> list[str]:
    """The line's cells. People type a header with other separators than their instrument's."""
    line = re.sub(r"^ *[#/%]* *((columns|fields|format) *: *)?", "", line, flags=re.IGNORECASE)
    own, *others = (Dialect(separator, ".").cells(line) for separator in (dialect.separator, ",", ";", None))
    fitting = (names for names in others if len(names) == width and sum(map(names_an_axis, names)) > 2)
    return own if len(own) == width else next(fitting, own)


def _numbers_its_columns(first: list[str], second: list[str]) -> bool:
    """Whether `first` is the 0, 1, 2, … that pandas writes above unnamed columns of measurements."""
    skip = int(not first[0])
    counts = first[skip:] == [str(number) for number in range(len(first) - skip)]
    return counts and not any(cell.lstrip("-").isdecimal() for cell in second[skip : skip + 3])
