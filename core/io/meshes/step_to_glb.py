"""Run as a module on IN and OUT: the process behind `step.read`. Without surfaces, it writes nothing."""

import io
import sys
from pathlib import Path

import cascadio
import trimesh

SAG = 3e-5
"""How far a facet may lie from its surface, over the model's diagonal: less than a scan of it resolves."""
TURN = 0.15
"""Radians between neighbouring facets."""


def convert(source: Path, target: Path) -> None:
    """Meshed twice, as the tolerance follows from the size. Each face is kept apart, to be counted."""
    model = source.read_bytes()
    rough = cascadio.load(model, tol_linear=0.1, tol_relative=True)
    if rough and not (scene := trimesh.load_scene(io.BytesIO(rough), "glb", process=False)).is_empty:
        millimetres = 1000 * scene.scale
        target.write_bytes(
            cascadio.load(model, tol_linear=SAG * millimetres, tol_angular=TURN, merge_primitives=False)
        )


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
