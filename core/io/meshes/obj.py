"""Wavefront OBJ. Point i is the i-th `v` line, whatever textures and faces do with it."""

import re
from pathlib import Path

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.blocks import numbers, text_blocks
from rakelight.core.io.colour import CHANNELS
from rakelight.core.io.encoding import read_text
from rakelight.core.io.limits import check_count
from rakelight.core.io.meshes.faces import triangles
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.outside import NORMALS
from rakelight.core.io.records import Records
from rakelight.core.io.units import unit_stated
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Array, Floats, Ints

_OTHER_INDICES = re.compile(r"/\S*")
_REMARK = re.compile(r"#[^\r\n]*")


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """Vertices, their colours if all have one, and faces. A cloud without faces may have normals."""
    vertices: list[Floats] = []
    normals: list[Floats] = []
    faces: list[Ints] = []
    count, unit, carried = 0, None, ""
    for block in text_blocks(read_text(path), progress):
        unit = unit or unit_stated("\n".join(_REMARK.findall(block)))
        text = carried + _REMARK.sub("", block)
        lines = re.sub(r"\\\n", " ", text).splitlines()
        carried = lines.pop() if text.endswith("\\\n") else ""
        found: dict[str, list[str]] = {"v": [], "vn": [], "f": []}
        vertices_before = []
        for line in lines:
            parts = line.split(None, 1)
            if parts and parts[0] in found:
                found[parts[0]].append(parts[1])
                if parts[0] == "f":
                    vertices_before.append(count + len(found["v"]))
        count += len(found["v"])
        check_count(count)
        if found["v"]:
            vertices.append(_vectors(found["v"]))
        if found["f"]:
            faces.append(_faces(found["f"], vertices_before))
        if found["vn"] and not faces:
            normals.append(_vectors(found["vn"])[:, :3])
    if not vertices:
        raise RakelightError("The file holds no OBJ vertices.")
    width = min(block.shape[1] for block in vertices)
    table = np.concatenate([block[:, :width] for block in vertices])
    fields: dict[str, Array] = dict(zip(CHANNELS, table.T[3:6], strict=True)) if width >= 6 else {}
    # Faces pair normals with corners; only without them does the i-th normal belong to the i-th vertex.
    if not faces and sum(map(len, normals)) == count:
        fields |= dict(zip(NORMALS, np.concatenate(normals).T, strict=True))
    return Records(table[:, :3], fields, unit=unit, faces=np.concatenate(faces) if faces else None)


def _vectors(lines: list[str]) -> Floats:
    """One object of a file may have colours or weights where another has none."""
    rows = [line.split() for line in lines]
    width = min(map(len, rows))
    if width < 3:
        raise RakelightError("The file is damaged or incomplete: a vertex has fewer than three coordinates.")
    return numbers(" ".join(value for row in rows for value in row[:width])).reshape(-1, width)


def _faces(lines: list[str], vertices_before: list[int]) -> Ints:
    """Indices count from 1, or back from the latest vertex if negative."""
    sizes = [len(line.split()) for line in lines]
    if min(sizes) < 3:
        raise RakelightError("The file is damaged or incomplete: a face has fewer than three corners.")
    corners = np.array(_OTHER_INDICES.sub("", " ".join(lines)).split(), np.int64)
    return triangles(np.where(corners < 0, corners + np.repeat(vertices_before, sizes), corners - 1), sizes)
