"""STEP (ISO 10303-21), meshed by Open CASCADE in a process of its own, through the extra `step`."""

import re
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.formats import missing_extra
from rakelight.core.io.isolation import run_isolated
from rakelight.core.io.meshes import scene
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records
from rakelight.core.io.units import MILLIMETRES, unit_named
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Floats

MOST_OPEN = 1e-3
"""The share of a solid's area that may be lost in meshing, as slivers are."""

_TOKEN = re.compile(r"/\*.*?\*/|'[^']*'|\s+", re.DOTALL)
_INSTANCE = re.compile(r"(?<=;)#(\d+)=([^;]*)")


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """Every solid and surface, where its assembly places it, in the file's own axes and unit."""
    instances = _instances(path.read_text("latin-1"))
    if not find_spec("cascadio"):
        raise missing_extra("STEP", "step")
    with TemporaryDirectory() as folder:
        meshed = Path(folder, "model.glb")
        printed = run_isolated("meshes.step_to_glb", path, meshed, progress=progress)
        if printed is None or b"ERR" in printed:  # It carries on past what it cannot parse.
            raise RakelightError("The file is damaged: its geometry cannot be read whole.")
        records = scene.read(meshed, options, progress) if meshed.exists() else None
    if records is None or records.faces is None:
        raise RakelightError("The file holds no solids or surfaces. If it links to parts, export it whole.")
    solid = not any("OPEN_SHELL" in body or "TESSELLATED_SHELL" in body for body in instances.values())
    if solid and _is_open(records.points[records.faces]):
        raise RakelightError("The file is damaged: a face of a solid cannot be read.")
    unit = _unit(instances)
    # Open CASCADE takes a file without a unit for millimetres, and gives metres.
    return Records(
        records.points * (MILLIMETRES["m"] / MILLIMETRES[unit or "mm"]),
        unit=unit,
        faces=records.faces,
        split_vertices=True,
    )


def _instances(text: str) -> dict[int, str]:
    """By number, with only the letters of their strings. Open CASCADE would leave out a face that is cut."""
    text = _TOKEN.sub(lambda token: re.sub("[^A-Za-z']", "", token[0]) if token[0][0] == "'" else "", text)
    if "ISO-10303-21;" not in text[:32]:
        raise RakelightError("The file is not in STEP format.")
    if "END-ISO-10303-21" not in text:
        raise RakelightError("The file is incomplete: it does not end with END-ISO-10303-21.")
    instances = {int(number): body for number, body in _INSTANCE.findall(text)}
    if missing := set(map(int, re.findall(r"#(\d+)", text))) - instances.keys() - {0}:
        raise RakelightError(f"The file is damaged: it refers to #{min(missing)}, which it does not hold.")
    return instances


def _is_open(corners: Floats) -> bool:
    """The vector areas of a closed surface add up to nothing."""
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return bool(np.linalg.norm(areas.sum(axis=0)) > MOST_OPEN * np.linalg.norm(areas, axis=1).sum())


def _unit(instances: dict[int, str]) -> str | None:
    """The length that most of its geometry is drawn in. Other units serve densities and notes."""
    contexts = (re.search(r"GLOBAL_UNIT_ASSIGNED_CONTEXT\(\(([^)]*)", body) for body in instances.values())
    named = (instances[int(number)] for each in contexts if each for number in re.findall(r"\d+", each[1]))
    units = Counter(_length(body) for body in named if "LENGTH_UNIT" in body)
    return units.most_common(1)[0][0] if units else None


def _length(instance: str) -> str:
    """Millimetres serve for a unit that no scan has."""
    named = re.search(r"CONVERSION_BASED_UNIT\('(\w*)|SI_UNIT\(([^)]*)", instance)
    return (named and unit_named(named[1] or named[2] or "")) or "mm"
