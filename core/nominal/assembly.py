"""The outer surface of several bodies. A face that another body covers shows only if that body is missing."""

import numpy as np

from rakelight.core.nominal.hierarchy import crossings, hierarchy_of
from rakelight.core.nominal.triangles import Triangles
from rakelight.core.nominal.winding import CLEARANCE, slanted
from rakelight.core.support.arrays import Bools, Floats, Ints

PROBES = 60_000  # points that ask whether they are covered, about as many as a scan has sites
PLAY = 0.005  # in radii of the mesh: bodies that are drawn so far apart still cover each other
FINEST = 0.01  # in radii: the edge of a triangle that is not cut again, about the pitch of those points
CUT_AT_ONCE = 200_000  # triangles, at most, so that a long seam costs a coarser cut and no more memory


def uncovered(triangles: Triangles) -> tuple[Triangles, Ints]:
    """What shows of closed bodies whose triangles face out, and the triangle that each piece is cut from."""
    hierarchy = hierarchy_of(triangles.corners, triangles.normals)

    def covered(points: Floats, normals: Floats) -> Bools:
        """A ray from within leaves more bodies than it enters. Two vote, as one may find a crack."""
        starts = (points + gap * normals for gap in (CLEARANCE, PLAY))
        rays = slanted(normals), slanted(normals[::-1])[::-1]
        return np.any(  # type: ignore[no-any-return]
            [np.all([np.greater(*crossings(hierarchy, at, way)) for way in rays], axis=0) for at in starts],
            axis=0,
        )

    points, face = triangles.spread(PROBES)
    touched = np.bincount(face, covered(points, triangles.normals[face]), len(triangles.areas)) > 0
    if not touched.any():
        return triangles, np.arange(len(touched))
    # Small triangles hold no probe, so each of them is asked too.
    touched |= covered(triangles.corners.mean(axis=1), triangles.normals)
    pieces, sources = [triangles.corners[~touched]], [np.flatnonzero(~touched)]
    corners, source = triangles.corners[touched], np.flatnonzero(touched)
    while len(source):
        cut = Triangles(corners)
        counts = np.ceil(cut.areas * PROBES / triangles.areas.sum()).astype(int)
        face = np.repeat(np.arange(len(source)), counts + 3)
        share = np.bincount(face, covered(cut.points_on(face), triangles.normals[source[face]])) / (
            counts + 3
        )
        again = (share > 0) & (share < 1) & (cut.lengths.max(axis=1) > FINEST) & (len(source) < CUT_AT_ONCE)
        pieces.append(corners[(share < 1) & ~again])
        sources.append(source[(share < 1) & ~again])
        corners, source = _halves(corners[again], cut.lengths[again]), np.tile(source[again], 2)
    return Triangles(np.concatenate(pieces)), np.concatenate(sources)


def _halves(corners: Floats, lengths: Floats) -> Floats:
    """Each triangle cut across its longest edge: all the first halves, and then the second."""
    a, b, c = (corners[np.arange(len(corners)), (lengths.argmax(axis=1) + n) % 3] for n in range(3))
    middle = (a + b) / 2
    return np.concatenate([np.stack([a, middle, c], axis=1), np.stack([middle, b, c], axis=1)])
