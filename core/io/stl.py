"""STL, as text or binary. Its triangles repeat their corners, which become one point each."""

import re
from pathlib import Path
from typing import BinaryIO

import numpy as np

from rakelight.core.arrays import Floats
from rakelight.core.errors import RakelightError
from rakelight.core.io.blocks import numbers, read_bytes, text_blocks
from rakelight.core.io.limits import check_complete, check_count
from rakelight.core.io.mesh import first_rows
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.io.units import unit_stated
from rakelight.core.progress import Progress

TITLE_BYTES = 80
HEADER_BYTES = TITLE_BYTES + 4
_VERTEX = re.compile(rb"vertex\s+([-+.\dni]\S*\s+\S+\s+\S+)\s")
_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """The distinct corners, in order of first use."""
    with path.open("rb") as file:
        header = file.read(HEADER_BYTES)
        # A binary title may begin with "solid" too, but the count after it is never four characters of text.
        if b"solid" in header[:16].lower() and min(header[TITLE_BYTES:], default=9) >= ord("\t"):
            file.seek(0)
            corners = _from_text(file, progress)
        else:
            count = int.from_bytes(header[TITLE_BYTES:], "little")
            held = (path.stat().st_size - len(header)) // _TRIANGLE.itemsize
            check_complete(count, held, "triangles")
            if held > count:
                raise RakelightError("The file is damaged: it holds more data than its header describes.")
            check_count(count // 2)  # A closed mesh has half as many vertices as triangles.
            data = read_bytes(file, progress)[: count * _TRIANGLE.itemsize]
            corners = data.view(_TRIANGLE)["corners"].reshape(-1, 3)
    first = first_rows(corners)
    kept = first == np.arange(len(corners))
    faces = (np.cumsum(kept) - 1)[first].reshape(-1, 3)
    return Records(corners[kept], faces=faces, unit=unit_stated(header[:TITLE_BYTES].decode("latin-1")))


def _from_text(file: BinaryIO, progress: Progress) -> Floats:
    parts, facets, ended = [], 0, False
    for block in map(bytes.lower, text_blocks(file, progress)):
        parts.append(numbers(b" ".join(_VERTEX.findall(block))))
        facets += block.count(b"endfacet")
        ended = b"endsolid" in block.rpartition(b"endfacet")[2] or (ended and block.isspace())
    if not ended:
        raise RakelightError("The file is incomplete: it does not end with endsolid.")
    return np.concatenate(parts).reshape(3 * facets, 3)
