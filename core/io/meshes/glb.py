"""GLB: meshes or clouds, each placed by the transforms of a scene."""

import io
import json
import logging
import struct
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import trimesh

from rakelight.core.errors import RakelightError
from rakelight.core.io.colour import CHANNELS
from rakelight.core.io.limits import check_complete, check_count
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records, joined, placed
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Floats

# Without a handler, its remarks on odd files go to the terminal.
logging.getLogger("trimesh").addHandler(logging.NullHandler())

_FULL_SCALE = {5120: 127, 5121: 255, 5122: 32767, 5123: 65535}
"""The stored value that stands for 1 in a normalized accessor, by its component type."""
_HARMLESS = ("KHR_mesh_quantization", "material", "texture", "light")
"""In the names of the glTF extensions that change no shape."""
_FAN = 6
"""The one mode of triangles that trimesh passes over."""


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """In the file's own axes, and in metres."""
    records = joined([placed(*each) for each in meshes(path)], "parts")
    records.unit, records.split_vertices = "m", True
    return records


def meshes(path: Path) -> list[tuple[Records, Floats]]:
    """Each instance of a mesh or a cloud, with its pose."""
    with _plain_glb(path) as file:
        # An empty resolver keeps it from opening other files that this one names.
        scene: Any = trimesh.load_scene(file, "glb", resolver={}, process=False, skip_materials=True)
    kinds = trimesh.Trimesh, trimesh.PointCloud
    parts = {name: _records(part) for name, part in scene.geometry.items() if isinstance(part, kinds)}
    nodes = map(scene.graph.get, scene.graph.nodes_geometry)
    instances = [(parts[name], pose) for pose, name in nodes if name in parts]
    check_count(sum(len(part.points) for part, _ in instances))
    return instances


def _records(part: Any) -> Records:
    points = np.asarray(part.vertices, np.float64)
    colours = part.visual.vertex_colors if part.visual.kind == "vertex" else ()
    fields = dict(zip(CHANNELS, np.asarray(colours).T, strict=False)) if len(colours) == len(points) else {}
    return Records(
        points, fields, faces=np.asarray(part.faces) if isinstance(part, trimesh.Trimesh) else None
    )


def _plain_glb(path: Path) -> BinaryIO:
    """The file, checked, and with a scaling node for positions that are normalized, which trimesh ignores."""
    with path.open("rb") as file:
        signature, size, length = struct.unpack("<4s4xII4x", file.read(20))
        if signature != b"glTF":
            raise RakelightError("The file is not in GLB format.")
        check_complete(max(size, length), path.stat().st_size, "bytes")
        content = json.loads(file.read(length))
        _check_glb(content, size)
        scaled = [
            (node, full) for node in content.get("nodes", ()) if (full := _full_scale(node, content)) > 1
        ]
        if not scaled:
            return path.open("rb")
        for node, full in scaled:
            node.setdefault("children", []).append(len(content["nodes"]))
            content["nodes"].append({"mesh": node.pop("mesh"), "scale": [1 / full] * 3})
        text = json.dumps(content).encode()
        text += b" " * (-len(text) % 4)
        head = struct.pack("<4sIII4s", signature, 2, size - length + len(text), len(text), b"JSON")
        return io.BytesIO(head + text + file.read())


def _check_glb(content: Any, size: int) -> None:
    # Instances are lost even if the file calls their extension optional.
    instancing = [name for name in content.get("extensionsUsed", ()) if "instancing" in name]
    for name in (*content.get("extensionsRequired", ()), *instancing):
        if "compression" in name:
            raise RakelightError(
                "The mesh is compressed with Draco or meshopt: export it without compression."
            )
        if not any(word in name for word in _HARMLESS):
            raise RakelightError(f"The file needs the extension {name[:60]}: export it without that.")
    if any(each.get("mode") == _FAN for mesh in content.get("meshes", ()) for each in mesh["primitives"]):
        raise RakelightError("A mesh is made of triangle fans: export it as plain triangles.")
    for accessor in content.get("accessors", ()):
        check_complete(accessor["count"], size, "bytes or more")


def _full_scale(node: Any, content: Any) -> int:
    """What the stored positions of a node's mesh are to be divided by."""
    parts = content["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ()
    stored = [content["accessors"][each["attributes"]["POSITION"]] for each in parts]
    scales = {_FULL_SCALE[each["componentType"]] if each.get("normalized") else 1 for each in stored}
    morphed = parts and any(node.get("weights") or content["meshes"][node["mesh"]].get("weights", ()))
    if len(scales) > 1 or morphed or any("sparse" in each for each in stored):
        raise RakelightError("A mesh's positions are sparse, morphed or of mixed types: export plain ones.")
    return max(scales, default=1)
