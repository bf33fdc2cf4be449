"""Which side of the surface is the outside of the part."""

import numpy as np

from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.surface.pieces import spreading, sums
from rakelight.core.surface.surface import Surface

CLOSED = 0.15  # a piece whose normals average to less than this surrounds its inside
CUPPED = 0.3  # one whose normals spread from its centre by more than this has a clear convex side
AGREED = 0.6  # hints count if those for one side outweigh the others by this share


def outside(surface: Surface, scan: Scan) -> tuple[Floats, Bools]:
    """Per site, 1 if its normal points out of the part and −1 if in; and whether that is known.

    What the file states comes first. Failing that, a closed or cupped piece has its convex side out, and
    any other the side that faces +z.
    """
    normals, piece = surface.normals @ surface.frame.axes.T, surface.piece
    count = np.bincount(piece)
    mean = sums(normals, piece) / count[:, None]
    closed = np.linalg.norm(mean, axis=1) < CLOSED
    convex = closed | (spreading(surface.sites, surface.normals, piece) > CUPPED)
    out, known = convex | (mean[:, 2] >= 0), closed
    for hints in _hints(scan, surface.row_of_site):
        votes = np.bincount(piece, np.sign(np.nan_to_num(np.einsum("ij,ij->i", normals, hints)))) / count
        out, known = np.where(np.abs(votes) > AGREED, votes > 0, out), known | (np.abs(votes) > AGREED)
    return np.where(out, 1.0, -1.0)[piece], known[piece]


def _hints(scan: Scan, rows: Ints) -> list[Floats]:
    """Directions that the file says point outwards, the most trusted last."""
    hints = []
    if all(name in scan.fields and scan.fields[name].dtype.kind == "f" for name in ("nx", "ny", "nz")):
        hints.append(np.column_stack([scan.fields[name][rows] for name in ("nx", "ny", "nz")]))
    if scan.faces is not None and len(scan.faces):
        face = np.full(len(scan), -1)
        face[scan.faces] = np.arange(len(scan.faces))[:, None]
        a, b, c = scan.points[scan.faces[face[rows]].T]
        hints.append(np.cross(b - a, c - a) * (face[rows] >= 0)[:, None])
    if scan.viewpoint is not None:
        hints.append(scan.viewpoint[:3] - scan.viewpoint[3] * scan.points[rows])
    return hints
