"""CSV and XYZ exports, with the shortest decimals that give each number back exactly."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from rakelight.core.io.blocks import row_blocks
from rakelight.core.io.fields import AXES, flat
from rakelight.core.io.spreadsheet import as_text
from rakelight.core.progress import Progress
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Array

BLOCK_ROWS = 5_000
"""Rows formatted between reports of progress."""


def write(path: Path, scan: Scan, progress: Progress) -> None:
    """CSV has commas and a header. XYZ has spaces, and its header is a comment."""
    separator, opening = (",", "") if path.suffix.lower() == ".csv" else (" ", "# ")
    columns = dict(zip(AXES, scan.points.T, strict=True)) | flat(scan.fields)
    header = opening + separator.join(map(_quoted, columns))
    # Excel takes a file without a byte-order mark for the local code page.
    plain = header.isascii() and all(values.dtype.kind != "U" for values in columns.values())
    with path.open("w", encoding="ascii" if plain else "utf-8-sig", newline="\n") as file:
        file.write(header + "\n")
        for rows in row_blocks(len(scan), BLOCK_ROWS, progress):
            cells = (_cells(values[rows]) for values in columns.values())
            file.write("\n".join(map(separator.join, zip(*cells, strict=True))) + "\n")


def _cells(values: Array) -> Iterable[str]:
    if values.dtype.kind == "U":
        return map(_quoted, values.tolist())
    # As a Python float, a single float would print nine digits of noise.
    return map(str, values if values.dtype == np.float32 else values.tolist())


def _quoted(text: str) -> str:
    """Text that stays one cell of one line, and no formula, whichever separator a spreadsheet assumes."""
    if text.replace("_", "").isalnum():
        return text
    return '"' + " ".join(as_text(text).splitlines()).replace('"', '""') + '"'
