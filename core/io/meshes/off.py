"""Geomview's OFF, with normals (NOFF) and colours (COFF)."""

import re
from pathlib import Path

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.blocks import line_blocks, number_rows, text_lines
from rakelight.core.io.colour import CHANNELS
from rakelight.core.io.encoding import read_text
from rakelight.core.io.fields import as_declared
from rakelight.core.io.limits import check_complete, check_count
from rakelight.core.io.meshes.faces import triangles
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Array


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """Vertices and faces. The colours of faces are left out."""
    text = read_text(path)
    lines = (content for line in text_lines(text, progress) if (content := line.partition("#")[0].strip()))
    # The counts follow the keyword on its line, even without a space, or on the next.
    opening = re.fullmatch(r"(?:ST)?(C?)(N?)OFF([\d\s]*)", next(lines, ""))
    if not opening:
        raise RakelightError("The file is not in OFF format, as text with three dimensions.")
    vertex_count, face_count = map(int, (opening[3] or next(lines)).split()[:2])
    check_count(vertex_count)
    if not vertex_count:
        raise RakelightError("The file holds no points.")
    table = np.concatenate([number_rows(block) for block in line_blocks(lines, vertex_count, "points")])
    faces = [_faces(block) for block in line_blocks(lines, face_count, "faces")]

    names = ["nx", "ny", "nz"] * bool(opening[2]) + [*CHANNELS, "alpha"] * bool(opening[1])
    fields = {
        name: values if name.startswith("n") else as_declared(values, np.dtype(np.uint8))
        for name, values in zip(names, table.T[3:], strict=False)
    }
    return Records(table[:, [0, 1, 2]], fields, faces=np.concatenate(faces) if faces else None)


def _faces(lines: list[str]) -> Array:
    rows = [line.split() for line in lines]
    sizes = [int(row[0]) for row in rows]
    corners = [int(corner) for row, size in zip(rows, sizes, strict=True) for corner in row[1 : size + 1]]
    check_complete(sum(sizes), len(corners), "corners")
    return triangles(corners, sizes)
