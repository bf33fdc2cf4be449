"""Scans that cannot be taken as they are: meshes that were drawn, and heights on a scale of their own."""

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.scan import Scan

WIDE = 0.1  # of the part's diagonal
UNEVEN = 12  # times the typical side
SAMPLE = 200_000  # triangles or pixels
STEEP, GENTLE = 1.0, 0.07  # slopes between pixels: no scanner measures most of a surface at 45°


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


def height_stretch(scan: Scan) -> float:
    """What to divide a height map's heights by, if they are too large for its pitch to be a surface."""
    if not scan.height_map:
        return 1.0
    step = 1 + len(scan) // SAMPLE
    run, _, rise = np.abs(scan.points[1::step] - scan.points[:-1:step]).T
    slope = float(np.quantile(rise[run > 0] / run[run > 0], 0.6)) if run.any() else 0.0
    return slope / GENTLE if slope > STEEP else 1.0
