"""A mesh as the nominal, measured to its triangles."""

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.references.nominal.hierarchy import hierarchy_of, nearest
from rakelight.core.references.nominal.model import Landing, Model, Samples
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.surface.cloud import Frame
from rakelight.core.surface.thinning import spread_out

DRAWN = 250_000  # random points, of which a fifth are kept: about as many as a scan has sites
FACETED = np.radians(35)  # triangles that meet at less than this stand for one curved face
CRACKS = 0.02  # of the length of all edges: a mesh with no more open than this is meant to be closed
WELD = 1e-6  # in radii of the mesh: closer vertices are one


class Mesh(Model):
    def __init__(self, vertices: Floats, faces: Ints) -> None:
        origin = vertices[faces[0, 0]]
        corners = (vertices - origin)[faces]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        areas = np.linalg.norm(normals, axis=1) / 2
        if not (kept := areas > 1e-14 * areas.max()).any():
            raise RakelightError("The nominal's triangles have no area.")
        corners, normals, areas = corners[kept], normals[kept] / (2 * areas[kept, None]), areas[kept]
        points, face = _spread(corners, areas)
        centre = points.mean(axis=0)
        scale = float(np.sqrt(points.var(axis=0).sum()))
        corners, areas = (corners - centre) / scale, areas / scale**2
        lengths = np.linalg.norm(corners - np.roll(corners, -1, axis=1), axis=2)
        across = _across(np.round((vertices - origin) / (WELD * scale)), faces[kept])
        self.solid = bool(lengths[across < 0].sum() < CRACKS * lengths.sum())
        if self.solid and areas @ np.vecdot(corners[:, 0], normals) < 0:
            normals = -normals
        self.frame = Frame(origin + centre, np.eye(3), scale)
        self.samples = Samples((points - centre) / scale, normals[face], float(areas.sum()))
        self._normals, self._open = normals, across.min(axis=1) < 0
        self._slack = _sagitta(normals, 2 * areas[:, None] / lengths, across) / 2
        self._hierarchy = hierarchy_of(corners, normals)

    def land(self, points: Floats, facing: Floats | None = None, reach: float = np.inf) -> Landing:
        face, way = nearest(self._hierarchy, points, facing, reach)
        normal, distance = self._normals[face], np.sqrt(np.vecdot(way, way))
        rise = np.vecdot(way, normal)
        offset, aslant = np.copysign(distance, rise), np.abs(rise) < 0.99 * distance
        past = aslant & self._open[face] & (not self.solid)
        offset[past] = rise[past]
        round_edge = aslant & ~past
        normal[round_edge] = way[round_edge] / offset[round_edge, None]
        beyond = (face < 0) | (past & (np.abs(rise) < 0.7 * distance))
        return Landing(offset, normal, self._slack[face], beyond, past, np.zeros(len(face), np.int8))


def _spread(corners: Floats, areas: Floats) -> tuple[Floats, Ints]:
    """Points spread evenly, whatever the triangles' shapes, and the triangle of each."""
    rng, total = np.random.default_rng(0), np.cumsum(areas)
    face = np.searchsorted(total, (np.arange(DRAWN) + 0.5) * total[-1] / DRAWN)
    out, along = np.sqrt(rng.random((DRAWN, 1))), rng.random((DRAWN, 1))
    a, b, c = np.moveaxis(corners[face], 1, 0)
    points = a + out * (b - a + along * (c - b))
    kept = spread_out(points, 1.4 * np.sqrt(total[-1] / DRAWN))
    return points[kept], face[kept]


def _across(places: Floats, faces: Ints) -> Ints:
    """Per edge of each triangle: the edge that runs back along it, counted through all triangles, or −1."""
    order = np.lexsort(places.T)
    vertex = np.empty(len(places), np.int64)
    vertex[order] = np.cumsum(np.r_[False, np.diff(places[order], axis=0).any(axis=1)])
    start, end = vertex[faces].ravel(), vertex[np.roll(faces, -1, axis=1)].ravel()
    forth, back = start * len(places) + end, end * len(places) + start
    order = np.argsort(forth)
    other = order[np.minimum(np.searchsorted(forth[order], back), len(order) - 1)]
    return np.where(forth[other] == back, other, -1).reshape(-1, 3)


def _sagitta(normals: Floats, widths: Floats, across: Ints) -> Floats:
    """How far each triangle may lie from the curve it stands for: a chord w of angle θ sags by wθ / 8."""
    angles = np.arccos(np.clip(np.vecdot(normals[:, None], normals[across // 3]), -1, 1))
    sags = np.minimum(widths, widths.ravel()[across]) * angles / 8
    return np.max(sags * ((across >= 0) & (angles < FACETED)), axis=1)  # type: ignore[no-any-return]
