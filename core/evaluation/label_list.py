"""A text file with one label for each point, as people and spreadsheets save it."""

import re
from collections.abc import Collection
from functools import cache

import numpy as np

from rakelight.core.io.text.cells import Dialect
from rakelight.core.io.text.columns import names_an_axis
from rakelight.core.io.text.layout import REMARK
from rakelight.core.io.text.table import SAMPLE_LINES
from rakelight.core.support.arrays import Floats

_INDEXED = re.compile(r'(\d+)"?[,;|\s]+"?([^,;|\s]+)')
_STARTS_AS_NUMBER = re.compile(r"[-+−.]?\d")


def label_list(text: str, names: Collection[str]) -> Floats | None:
    """The labels, or None if the lines hold more than an index and a label. Raises ValueError for a typo.

    Titles, remarks, a count above the rows and footers are left out, and so are other columns if one has one
    of the `names` and there are no coordinates.
    """
    lines = _named_column([line for line in text.splitlines() if not REMARK.match(line)], names)
    stripped = (line.strip('" \t,;|\xa0') for line in lines)
    rows = list(filter(None, stripped))
    indexed = [match for row in rows[-3:] if (match := _INDEXED.fullmatch(row))]
    if len(indexed) == 3 and int(indexed[0][1]) + 2 == int(indexed[1][1]) + 1 == int(indexed[2][1]):
        rows = [match[2] for row in rows if (match := _INDEXED.fullmatch(row))]

    @cache
    def number(row: str) -> float | None:
        return Dialect(None, "," if "," in row else ".").number(row)

    numeric = [place for place, row in enumerate(rows[:SAMPLE_LINES]) if number(row) is not None]
    if 2 * len(numeric) <= min(len(rows), SAMPLE_LINES):
        return None
    values = [
        number(row) for row in rows[numeric[0] :] if number(row) is not None or _STARTS_AS_NUMBER.match(row)
    ]
    if None in values:
        raise ValueError("a mistyped number")
    is_counted = len(values) > 2 and values[0] == len(values) - 1
    return np.array(values[is_counted:], float)


def _named_column(lines: list[str], names: Collection[str]) -> list[str]:
    """The cells under a heading that is one of `names`, or else the lines."""
    for start, line in enumerate(lines[:SAMPLE_LINES], 1):
        for separator in filter(line.__contains__, ";\t|,"):
            cells = Dialect(separator, ".").cells
            headings = [cell.lower() for cell in cells(line)]
            named = [at for at, heading in enumerate(headings) if heading in names]
            if len(named) == 1 and sum(map(bool, headings)) > 1 and sum(map(names_an_axis, headings)) < 2:
                return [cell for row in lines[start:] for cell in cells(row)[named[0] : named[0] + 1]]
    return lines
