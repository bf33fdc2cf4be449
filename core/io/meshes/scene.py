"""GLB and 3MF: meshes or clouds, each placed by the transforms of a scene."""

import json
import logging
import struct
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from rakelight.core.errors import RakelightError
from rakelight.core.io.archives import check_unpacked_size
from rakelight.core.io.colour import CHANNELS
from rakelight.core.io.limits import check_complete, check_count
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records, joined
from rakelight.core.io.units import unit_named
from rakelight.core.progress import Progress

# Without a handler, its remarks on odd files go to the terminal.
logging.getLogger("trimesh").addHandler(logging.NullHandler())


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """In the file's own axes. glTF is in metres, and 3MF states its unit."""
    kind = path.suffix.lower()[1:]
    _check_glb(path) if kind == "glb" else check_unpacked_size(path)
    with path.open("rb") as file:
        # An empty resolver keeps it from opening other files that this one names.
        scene: Any = trimesh.load_scene(file, kind, resolver={}, process=False, skip_materials=True)
    placed = [(pose, scene.geometry[name]) for pose, name in map(scene.graph.get, scene.graph.nodes_geometry)]
    placed = [each for each in placed if isinstance(each[1], trimesh.Trimesh | trimesh.PointCloud)]
    check_count(sum(len(part.vertices) for _, part in placed))
    records = joined([_placed(part, pose) for pose, part in placed], "parts")
    records.unit = "m" if kind == "glb" else unit_named(placed[0][1].units or scene.units or "mm")
    records.split_vertices = True
    return records


def _placed(part: Any, pose: Any) -> Records:
    points = np.asarray(part.vertices, np.float64) @ pose[:3, :3].T + pose[:3, 3]
    colours = part.visual.vertex_colors if part.visual.kind == "vertex" else ()
    fields = dict(zip(CHANNELS, np.asarray(colours).T, strict=False)) if len(colours) == len(points) else {}
    if not isinstance(part, trimesh.Trimesh):
        return Records(points, fields)
    # A mirror turns a face's winding round.
    return Records(points, fields, faces=np.asarray(part.faces)[:, :: 1 if np.linalg.det(pose) > 0 else -1])


def _check_glb(path: Path) -> None:
    with path.open("rb") as file:
        signature, size, length = struct.unpack("<4s4xII4x", file.read(20))
        if signature != b"glTF":
            raise RakelightError("The file is not in GLB format.")
        check_complete(max(size, length), path.stat().st_size, "bytes")
        content = json.loads(file.read(length))
    if any("compression" in name for name in content.get("extensionsRequired", ())):
        raise RakelightError("The mesh is compressed with Draco or meshopt: export it without compression.")
    for accessor in content.get("accessors", ()):
        check_complete(accessor["count"], size, "bytes or more")
