"""STEP (ISO 10303-21), meshed by Open CASCADE in a process of its own, through the extra `step`."""

from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

from rakelight.core.errors import RakelightError
from rakelight.core.io.encoding import decoded
from rakelight.core.io.formats import missing_extra
from rakelight.core.io.isolation import run_isolated
from rakelight.core.io.meshes import glb
from rakelight.core.io.meshes.step_text import StepText
from rakelight.core.io.options import ReadOptions
from rakelight.core.io.records import Records, joined, placed
from rakelight.core.io.units import MILLIMETRES
from rakelight.core.progress import Progress

SECONDS, SECONDS_PER_MB = 30, 20
"""How long meshing may take. Impossible geometry can keep it busy for hours."""


def read(path: Path, options: ReadOptions, progress: Progress) -> Records:
    """Every solid and surface that is shown, where its assembly places it, in the file's axes and unit."""
    text = StepText(decoded(path.read_bytes()))
    if not find_spec("cascadio"):
        raise missing_extra("STEP", "step")
    allowed, start = SECONDS + SECONDS_PER_MB * path.stat().st_size / 1e6, monotonic()

    def in_time(stage: str, done: float) -> None:
        progress(stage, done)
        if monotonic() - start > allowed:
            raise RakelightError(f"The model was not meshed within {allowed:.0f} s: export it as STL or 3MF.")

    with TemporaryDirectory() as folder:
        cleaned, meshed = Path(folder, "model.step"), Path(folder, "model.glb")
        cleaned.write_bytes(text.cleaned())
        printed = run_isolated("meshes.step_to_glb", cleaned, meshed, progress=in_time)
        if printed is None or b"ERR " in printed:  # It carries on past what it cannot parse.
            raise RakelightError("The file is damaged: its geometry cannot be read whole.")
        faces = [each for each in glb.meshes(meshed) if each[0].faces is not None] if meshed.exists() else []
    if (lost := len(text.faces) - len({face for face, _ in faces})) > 0:
        raise RakelightError(
            f"The file is damaged: {lost:,} of its {len(text.faces):,} faces cannot be meshed. "
            "Export it again, or as STL or 3MF."
        )
    if not faces:
        raise RakelightError("The file holds no solids or surfaces, or hides them all.")
    whole, unit = joined([placed(*each) for each in faces]), text.unit
    # Open CASCADE takes a file without a unit for millimetres, and gives metres.
    points = whole.points * (MILLIMETRES["m"] / MILLIMETRES[unit or "mm"])
    return Records(points, unit=unit, faces=whole.faces, split_vertices=True)
