"""3MF: a zip of XML models, whose build places meshes directly or through components.

trimesh drops some items without a word, so that a model would lack a body.
"""

import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.archives import check_unpacked_size
from rakelight.core.io.limits import check_count
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records, joined, placed
from rakelight.core.io.units import unit_named
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Floats

Key = tuple[str, str]
"""A model's name in the archive, and the id of an object in it. The id of its build is empty."""

MOST_BODIES = 100_000
_PATH = "{http://schemas.microsoft.com/3dmanufacturing/production/2015/06}path"
_PLAIN = {"metadatagroup", "mesh", "vertices", "triangles", "trianglesets", "components"}
"""Any other element of an object or its mesh, such as a lattice or a Boolean shape, changes its form."""


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """Every item of the build, in the file's own axes and unit."""
    check_unpacked_size(path)
    with zipfile.ZipFile(path) as archive:
        package = _Package(archive)
        bodies, points = package.size(package.build)
        check_count(points)
        if bodies > MOST_BODIES:
            raise RakelightError(f"The file places {bodies:,} bodies, and the limit is {MOST_BODIES:,}.")
        records = joined(list(package.bodies(package.build, np.eye(4))), "parts")
    if len(package.units) > 1:
        raise RakelightError("The file's models are in different units: export it as one model.")
    records.unit, records.split_vertices = package.units.pop(), True
    return records


class _Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self._members = archive, {_plain(name): name for name in archive.namelist()}
        self._objects, self._content, self.size = cache(self._parse), cache(self._unpack), cache(self._count)
        self.units = set[str | None]()
        links = self._xml("_rels/.rels") if "_rels/.rels" in self._members else ()
        roots = (each.attrib["Target"] for each in links if each.get("Type", "").endswith("/3dmodel"))
        self.build: Key = _plain(next(roots, "3D/3dmodel.model")), ""

    def bodies(self, key: Key, pose: Floats) -> Iterator[Records]:
        """Saved edits name points by their order: the first child's, and then the others' from the last."""
        meshes, children = self._content(key)
        yield from (placed(mesh, pose) for mesh in meshes)
        for child, own in children[:1] + children[:0:-1]:
            yield from self.bodies(child, pose @ own)

    def _count(self, key: Key) -> tuple[int, int]:
        """Of bodies and of points, before any is placed."""
        meshes, children = self._content(key)
        sizes = [*((1, len(mesh.points)) for mesh in meshes), *(self.size(child) for child, _ in children)]
        return sum(bodies for bodies, _ in sizes), sum(points for _, points in sizes)

    def _unpack(self, key: Key) -> tuple[list[Records], list[tuple[Key, Floats]]]:
        """An object's meshes, and the objects that it places, with the instances of each together."""
        if (element := self._objects(key[0]).get(key[1])) is None:
            raise RakelightError(f"The file is damaged: it places an object {key[1]} that it does not hold.")
        tags = {each.tag.rpartition("}")[2] for each in (*element, *element.iterfind("{*}mesh/*"))}
        if key[1] and (unknown := tags - _PLAIN):
            raise RakelightError(
                f"An object has a {min(unknown)[:60]}, which is not read: export plain meshes."
            )
        poses: dict[Key, list[Floats]] = {}
        for each in (*element.iterfind("{*}item"), *element.iterfind("{*}components/{*}component")):
            child = _plain(each.get(_PATH, key[0])), each.attrib["objectid"]
            rows = np.array(each.get("transform", "1 0 0 0 1 0 0 0 1 0 0 0").split(), float).reshape(4, 3)
            poses.setdefault(child, []).append(np.vstack([rows.T, (0, 0, 0, 1)]))
        children = [(child, pose) for child in poses for pose in poses[child]]
        return list(map(_mesh, element.iterfind("{*}mesh"))), children

    def _parse(self, name: str) -> dict[str, Element]:
        model = self._xml(name)
        self.units.add(unit_named(model.get("unit", "millimeter")))
        found = (*model.iterfind("{*}resources/{*}object"), *model.iterfind("{*}build"))
        return {each.get("id", ""): each for each in found}

    def _xml(self, name: str) -> Element:
        if name not in self._members:
            raise RakelightError(f"The file is incomplete: it lacks its part {name[:60]}.")
        with self._archive.open(self._members[name]) as file:
            return ElementTree.parse(file).getroot()


def _plain(name: str) -> str:
    return unquote(name).strip("/").lower()


def _mesh(mesh: Element) -> Records:
    points = [[each.attrib[axis] for axis in "xyz"] for each in mesh.iterfind("{*}vertices/{*}vertex")]
    faces = [[each.attrib[f"v{n}"] for n in "123"] for each in mesh.iterfind("{*}triangles/{*}triangle")]
    corners = np.array(faces, np.int64).reshape(-1, 3)
    if not 0 <= corners.min(initial=0) <= corners.max(initial=0) < max(len(points), 1):
        raise RakelightError("The file is damaged: a face uses a vertex that does not exist.")
    return Records(np.array(points, float).reshape(-1, 3), faces=corners)
