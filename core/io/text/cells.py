"""How a line of text divides into cells, and a cell becomes a number."""

import csv
import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from rakelight.core.errors import RakelightError

_SEPARATORS = (";", "\t", "|", ",", None)
_WORD = re.compile(r'"((?:[^"]|"")*)"|(\S+(?: [\[(][^\])]*[\])])?)')
"""A cell between white space: quoted, or with any unit in brackets that follows it."""

_TRAILING_REMARK = re.compile(r"(?<=\d)\s+(#|//)\s[^\"]*$")

_MISSING = re.compile(
    r"|-+|\*+|n/?a|null|none|bad|no ?data|-?nan\(\w*\)|#[\w/]+[!?]?|-?1[.,]#\w+", re.IGNORECASE
)
"""No value, as people, spreadsheets and C libraries write it."""

_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{other} '’]\d{{3}})+(\{mark}\d+)?")
    for mark, other in (".,", ",.")
}


@dataclass(frozen=True)
class Dialect:
    """A separator, or None for white space, and a decimal mark."""

    separator: str | None
    decimal: str

    def cells(self, line: str) -> list[str]:
        """The line's cells, without quotes, padding or a remark at its end."""
        line = _TRAILING_REMARK.sub("", line)
        if self.separator is None:
            return [quoted.replace('""', '"') or plain for quoted, plain in _WORD.findall(line)]
        row = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        return [cell.strip() for cell in row]

    def number(self, cell: str) -> float | None:
        """The cell's value: NaN if it says that there is none, and None if it is text."""
        if not cell.isascii():
            cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
        if _GROUPED[self.decimal].fullmatch(cell):
            cell = re.sub(rf"[^\d\{self.decimal}-]", "", cell)
        try:
            if "_" not in cell and (self.decimal == "." or "." not in cell):
                return float(cell.replace(self.decimal, "."))
        except ValueError:
            pass
        return math.nan if _MISSING.fullmatch(cell) else None

    def numbers_in(self, cells: Sequence[str]) -> int:
        """How many cells are numbers."""
        return sum(bool(cell) and self.number(cell) is not None for cell in cells)


def sniff(lines: Sequence[str]) -> Dialect:
    """The dialect that makes most of the text numbers. Even rows break a tie, and then decimals do."""

    def merit(dialect: Dialect) -> tuple[int, int, int]:
        rows = [dialect.cells(line) for line in lines]
        found = [[cell for cell in row if cell and dialect.number(cell) is not None] for row in rows]
        # Counted by length, "1,5 2,5" is two decimals sooner than the numbers 1 and 5 around some text.
        covered = sum(len(cell) + 1 for row in found if len(row) > 1 for cell in row)
        widths = {len(row) for row, numbers in zip(rows, found, strict=True) if len(numbers) > 1}
        return covered, -len(widths), sum(dialect.decimal in cell for row in found for cell in row)

    present = [mark for mark in _SEPARATORS if mark is None or any(mark in line for line in lines)]
    best = max((Dialect(separator, decimal) for separator in present for decimal in ".,"), key=merit)
    others = (Dialect(mark, best.decimal) for mark in present if mark not in (None, best.decimal))
    return best if best.separator else next((each for each in others if _parts_names(each, lines)), best)


def _parts_names(dialect: Dialect, lines: Sequence[str]) -> bool:
    """Whether most rows are coordinates, some beside names such as "Point 7", whose number is no column."""

    def is_name(cell: str) -> bool:
        return bool(re.search(r"[^\W\deE]", cell)) and dialect.numbers_in(cell.split()) < 3

    rows = [dialect.cells(line) for line in lines if dialect.numbers_in(line.split()) > 2]
    texts = [
        [cell for cell in row if dialect.number(cell) is None] for row in rows if dialect.numbers_in(row) > 2
    ]
    named = [cells for cells in texts if all(map(is_name, cells))]
    return 2 * len(named) > len(rows) and any(" " in cell for cells in named for cell in cells)


def check_commas(dialect: Dialect, rows: Sequence[Sequence[str]], named: bool) -> None:
    """Refuse rows in which a comma may be a decimal mark or something else."""
    cells = [cell for row in rows for cell in row]
    bare = dialect.separator == "," and not named and all(cell.lstrip("-").isdecimal() for cell in cells)
    if bare and any(re.fullmatch(r"0\d+", cell) for row in rows for cell in row[1:]):
        raise RakelightError("Commas seem to be both separator and decimal mark; save with semicolons.")
    if dialect.decimal == "," and all(_GROUPED["."].fullmatch(cell) for cell in cells if "," in cell):
        # Fixed decimals mark every cell of a column, and trimmed ones are not all three digits long.
        for column in zip(*rows, strict=True):
            marked = [cell for cell in column if "," in cell]
            if marked and any(cell.lstrip("-").isdigit() and cell != "0" for cell in column):
                raise RakelightError(
                    f"The comma in {marked[0]} may mark decimals or thousands; save without thousands marks."
                )
