"""A face as a scanner's software meshes it: finely at shoulders and flaws, and coarsely elsewhere."""

from collections.abc import Sequence

import numpy as np

from rakelight.core.samples.faces import Face
from rakelight.core.samples.flaws import Flaw
from rakelight.core.support.arrays import Floats, Ints

SCANNED = 4  # points for each vertex that is kept
SHARP = 0.05  # the change of slope in a millimetre from which every point is kept
PLAIN = 0.05  # the share of the points that plain surface keeps, where detail keeps all


def decimated(
    face: Face, flaws: Sequence[Flaw], count: int, rng: np.random.Generator
) -> tuple[Floats, Floats, Ints]:
    """The parameters of exactly `count` vertices, and the triangles between them."""
    from scipy.spatial import Delaunay

    u, v = face.spread(SCANNED * count, rng)
    points, normals = face.at(u, v)
    turns = [np.linalg.norm(face.at(*step)[1] - normals, axis=1) for step in ((u + 1, v), (u, v + 1))]
    flawed = sum(flaw.height(face, points) != 0 for flaw in flaws)
    detail = np.minimum(np.hypot(*turns) / SHARP + flawed, 1)
    kept = np.sort(np.argsort(np.arange(len(u)) * np.sqrt(2) % 1 / (PLAIN + detail))[:count])
    return u[kept], v[kept], Delaunay(np.c_[u[kept], v[kept]]).simplices
