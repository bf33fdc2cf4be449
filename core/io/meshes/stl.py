"""STL, as text or binary. Its triangles repeat their corners, which become one point each."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.blocks import check_not_zero_filled, numbers, text_blocks
from rakelight.core.io.encoding import decoded, read_text
from rakelight.core.io.limits import check_complete, check_count
from rakelight.core.io.meshes.faces import first_rows
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.io.units import unit_stated
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Floats, Ints

BLOCK_TRIANGLES = 50_000
TITLE_BYTES = 80
HEADER_BYTES = TITLE_BYTES + 4
_VERTEX = re.compile(r"vertex\s+([-+.\dni]\S*\s+\S+\s+\S+)\s")
_WIDE = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """The distinct corners, in order of first use."""
    with path.open("rb") as file:
        header = file.read(HEADER_BYTES)
        # A binary title may begin with "solid" too, but the count after it is never four characters of text.
        title = decoded(header[:TITLE_BYTES])
        if "solid" in title[:16].lower() and (
            header[:2] in _WIDE or min(header[TITLE_BYTES:], default=9) >= 9
        ):
            blocks = _from_text(read_text(path), progress)
        else:
            blocks = _from_binary(file, header, path.stat().st_size, progress)
        # Most repeats are neighbours in the file, so merging each block first saves most of the memory.
        parts, numbered, count = [], [], 0
        for block in blocks:
            part, corners = _merged(block)
            parts.append(part)
            numbered.append(corners + count)
            count += len(part)
    if not count:
        raise RakelightError("The file holds no points.")
    points, merged = _merged(np.concatenate(parts))
    faces = merged[np.concatenate(numbered)].reshape(-1, 3)
    check_not_zero_filled(np.isin(faces, np.flatnonzero(~points.any(axis=1))).sum(axis=1) == 3)
    return Records(points, faces=faces, unit=unit_stated(title))


def _merged(corners: Floats) -> tuple[Floats, Ints]:
    """The distinct corners, and the place of each corner among them."""
    first = first_rows(corners)
    kept = first == np.arange(len(corners))
    return corners[kept], (np.cumsum(kept, dtype=np.int32) - 1)[first]


def _from_binary(file: BinaryIO, header: bytes, size: int, progress: Progress) -> Iterator[Floats]:
    check_complete(HEADER_BYTES, size, "bytes of header")
    count, held = int.from_bytes(header[TITLE_BYTES:], "little"), (size - HEADER_BYTES) // _TRIANGLE.itemsize
    check_complete(count, held, "triangles")
    if held > count:
        raise RakelightError("The file is damaged: it holds more data than its header describes.")
    check_count(count // 2)  # A closed mesh has half as many vertices as triangles.
    for start in range(0, count, BLOCK_TRIANGLES):
        progress("Reading", start / count)
        yield np.fromfile(file, _TRIANGLE, min(BLOCK_TRIANGLES, count - start))["corners"].reshape(-1, 3)


def _from_text(text: str, progress: Progress) -> Iterator[Floats]:
    corners, facets, ended = 0, 0, False
    for block in map(str.lower, text_blocks(text, progress)):
        found = _VERTEX.findall(block)
        yield numbers(" ".join(found)).reshape(-1, 3)
        corners, facets = corners + len(found), facets + block.count("endfacet")
        ended = "endsolid" in block.rpartition("endfacet")[2] or (ended and block.isspace())
    if not ended:
        raise RakelightError("The file is incomplete: it does not end with endsolid.")
    if corners != 3 * facets:
        raise RakelightError(f"The file is damaged: it has {corners:,} corners for {facets:,} triangles.")
