"""A mesh as the nominal, measured to its triangles."""

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.nominal.assembly import uncovered
from rakelight.core.nominal.facets import sagitta
from rakelight.core.nominal.hierarchy import crossings, hierarchy_of, nearest
from rakelight.core.nominal.model import Landing, Model, Samples
from rakelight.core.nominal.triangles import WELD, Triangles
from rakelight.core.nominal.winding import slanted, wound
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.surface.cloud import Frame
from rakelight.core.surface.thinning import spread_out

DRAWN = 250_000  # random points, of which a fifth are kept: about as many as a scan has sites
BESIDE = (
    2**0.5
)  # in its distances from the mesh: a point so near the border may be on a face that starts there


class Mesh(Model):
    def __init__(self, vertices: Floats, faces: Ints) -> None:
        origin = vertices[faces[0, 0]]
        given = Triangles((vertices - origin)[faces])
        if not (kept := given.areas > 1e-14 * given.areas.max()).any():
            raise RakelightError("The nominal's triangles have no area.")
        points = given.spread(DRAWN)[0]
        centre, scale = points.mean(axis=0), float(np.sqrt(points.var(axis=0).sum()))
        self.frame = Frame(origin + centre, np.eye(3), scale)
        whole, across, patch, self.solid = wound(Triangles((given.corners[kept] - centre) / scale))
        self.sided, self.wound = self.solid, True
        outer, source = uncovered(whole) if self.solid else (whole, np.arange(len(across)))
        self._normals, self._slack = whole.normals[source], sagitta(whole, across)[source] / 2
        self._piece = patch[source] * (not self.solid)
        self._open = (across.min(axis=1) < 0)[source] & (not self.solid)
        rim, corner = np.nonzero((across < 0) & (not self.solid))
        edges = whole.corners[rim[:, None], (corner[:, None] + (0, 1, 1)) % 3]
        self._border = hierarchy_of(edges, np.zeros((len(edges), 3))) if len(edges) else None
        self._hierarchy = hierarchy_of(outer.corners, self._normals)
        self._bodies = None if outer is whole else hierarchy_of(whole.corners, whole.normals)
        (points, face), area = outer.spread(DRAWN), float(outer.areas.sum())
        even = spread_out(points, 1.4 * np.sqrt(area / DRAWN))
        self.samples = Samples(points[even], self._normals[face[even]], area)

    def land(self, points: Floats, facing: Floats | None = None, reach: float = np.inf) -> Landing:
        face, way = nearest(self._hierarchy, points, facing, reach)
        normal, distance = self._normals[face], np.sqrt(np.vecdot(way, way))
        rise = np.vecdot(way, normal)
        offset, aslant = np.copysign(distance, rise), np.abs(rise) < 0.99 * distance - WELD
        if self._bodies is not None:
            # Where bodies meet, a covered face is cut off raggedly, and says nothing of what lies beyond it.
            edgeways = np.flatnonzero(np.abs(rise) < distance / 2)
            inside = np.greater(*crossings(self._bodies, points[edgeways], slanted(normal[edgeways])))
            offset[edgeways] = np.where(inside, -1, 1) * distance[edgeways]
        past = aslant & self._open[face]
        offset[past] = rise[past]
        round_edge = aslant & ~past
        normal[round_edge] = way[round_edge] / offset[round_edge, None]
        beyond = (face < 0) | (past & (np.abs(rise) < 0.7 * distance))
        doubtful = past.copy()
        if self._border is not None:
            found, inwards = nearest(self._border, points, None, reach)
            doubtful |= (found >= 0) & (np.linalg.norm(inwards, axis=1) < BESIDE * distance)
        return Landing(offset, normal, self._slack[face], beyond, doubtful, aslant, self._piece[face])
