"""Excel's XLSX, whose cells are read as the same table in text would be."""

import csv
import io
import warnings
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl

from rakelight.core.errors import RakelightError
from rakelight.core.io.archives import check_unpacked_size
from rakelight.core.io.limits import check_count
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.io.text import table
from rakelight.core.progress import Progress, portion

REPORT_EVERY = 1000
"""Rows between reports of progress."""


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """The first sheet that holds a table of numbers. Formulas give the values that were saved with them."""
    check_unpacked_size(path)
    with (
        path.open("rb") as file,
        warnings.catch_warnings(action="ignore"),  # about styles
        closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
    ):
        sheets = [sheet for sheet in book.worksheets if _holds_numbers(sheet)]
        if not sheets:
            raise RakelightError("No sheet of the workbook holds rows of numbers.")
        text = _as_text(sheets[0], portion(progress, 0, 0.9))
    records = table.from_text(text, options, portion(progress, 0.9, 1))
    if len(sheets) > 1:
        records.notices.append(f"Of {len(sheets)} sheets with numbers, {sheets[0].title!r} was read.")
    return records


def _holds_numbers(sheet: Any) -> bool:
    """Whether it has a few rows of three, which a cover sheet has not."""
    sheet.reset_dimensions()  # Some programs state them wrongly.
    rows = islice(sheet.values, table.SAMPLE_LINES)
    return sum(sum(str(cell).lstrip("-")[:1].isdigit() for cell in row) > 2 for row in rows) > 2


def _as_text(sheet: Any, progress: Progress) -> str:
    rows = []
    for number, row in enumerate(sheet.values):
        if number % REPORT_EVERY == 0:
            check_count(number)
            progress("Reading", number / (number + 100 * REPORT_EVERY))
        rows.append(["" if cell is None else " ".join(str(cell).split()) for cell in row])
    # A row ends at its last value, so the gaps after it are filled in.
    width, text = max(map(len, rows)), io.StringIO()
    csv.writer(text, delimiter=";", lineterminator="\n").writerows(
        row + [""] * (width - len(row)) if any(row) else [] for row in rows
    )
    return text.getvalue()
