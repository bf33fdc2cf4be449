"""Telling a scanned mesh from one that was drawn."""

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.scan import Scan

WIDE = 0.1  # of the part's diagonal
UNEVEN = 12  # times the typical side
SAMPLE = 200_000  # triangles


def require_scanned(scan: Scan) -> None:
    """Refuse a mesh most of whose area lies in triangles so large that no vertex measures it."""
    if scan.faces is None or not len(scan.faces):
        return
    corners = scan.points[scan.faces[:: 1 + len(scan.faces) // SAMPLE]]
    sides = corners - np.roll(corners, 1, axis=1)
    lengths, areas = np.linalg.norm(sides, axis=2), np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
    limit = min(WIDE * np.linalg.norm(np.ptp(corners, axis=(0, 1))), UNEVEN * np.median(lengths))
    if areas[lengths.max(axis=1) > limit].sum() > areas.sum() / 2:
        raise RakelightError(
            "Most of this mesh is large triangles with no vertices inside, as in a CAD model, "
            "so there is no measured surface to inspect."
        )
