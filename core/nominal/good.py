"""The scan of a good part as the nominal: a quadric around each of its sites."""

import numpy as np

from rakelight.core.nominal.hierarchy import hierarchy_of, nearest
from rakelight.core.nominal.model import Landing, Model, Samples
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import THREADS, in_chunks, kernel
from rakelight.core.surface.links import quick_tree, widened
from rakelight.core.surface.normals import frames_of, tangent_planes
from rakelight.core.surface.surface import Surface

FITTED = 18  # points under a quadric: three for each coefficient
PER_SITE = 5  # points that a site keeps for this, so that a quadric reaches well past its own site
BLOCK = 20_000  # quadrics that are fitted at once
RIDGE = 1e-3  # keeps a quadric flat where its points lie along a line
SIDED = 0.9  # of the sites: with the outside of so many known, the rest cannot decide a pose


class GoodPart(Model):
    def __init__(self, surface: Surface, outward: Floats) -> None:
        """`outward` is 1 or −1 per site where it is known whether its normal leaves the part, or 0."""
        self.frame, self.sided = surface.frame, bool(np.mean(outward != 0) > SIDED)
        oriented = surface.normals * np.where(outward < 0, -1, 1)[:, None]
        self._pitch, self._piece = surface.pitch, surface.piece
        self._rim, self._near_rim = surface.borders, widened(surface.links, surface.borders)
        self.outline = surface.sites[surface.borders]
        rank = np.arange(len(surface.points)) - surface.per_point(surface.start[:-1])
        stride = surface.per_point(np.ceil(surface.counts / PER_SITE).astype(np.int32))
        points = surface.points[rank % stride == 0].astype(np.float64)
        near = quick_tree(points).query(surface.sites, FITTED, workers=THREADS)[1]
        normals = tangent_planes(points, near)[0]
        normals *= np.where(np.vecdot(normals, oriented) < 0, -1, 1)[:, None]
        self._axes = frames_of(normals)
        self._quadrics, rough = np.empty((len(near), 6)), np.empty(len(near))
        for start in range(0, len(near), BLOCK):
            rows = slice(start, start + BLOCK)
            local = (points[near[rows]] - surface.sites[rows, None]) @ self._axes[rows].mT
            self._quadrics[rows], rough[rows] = _fitted(local, self._pitch[rows])
        self.noise = max(float(np.median(rough)), surface.floor)
        rough = np.maximum(rough**2, surface.smoothed(rough**2))
        # What noise alone leaves of so few points often reaches twice its usual variance.
        self._slack = np.sqrt(np.maximum(rough - 2 * self.noise**2, 0))
        self.samples = Samples(surface.sites, oriented, float(surface.bounded_area.sum()))
        self._hierarchy = hierarchy_of(np.repeat(surface.sites[:, None], 3, axis=1), normals)

    def land(self, points: Floats, facing: Floats | None = None, reach: float = np.inf) -> Landing:
        site, way = nearest(self._hierarchy, points, facing, reach)
        offset, aside, normal = np.empty(len(site)), np.empty(len(site)), np.empty((len(site), 3))
        in_chunks(
            _measure, len(site), site, way, self._axes, self._quadrics, self._pitch, offset, aside, normal
        )
        pitch = self._pitch[site]
        beyond = (site < 0) | (aside > np.where(self._rim[site], 0.7, 1.5) * pitch + np.abs(offset) / 2)
        doubtful = self._near_rim[site] | (aside > pitch + np.abs(offset) / 4)
        return Landing(offset, normal, self._slack[site], beyond, doubtful, aside > pitch, self._piece[site])


def _fitted(local: Floats, pitch: Floats) -> tuple[Floats, Floats]:
    """Per row of points: w = c · (1, u, v, u², uv, v²), with u and v in pitches; and the scatter about it."""
    u, v, w = local[..., 0] / pitch[:, None], local[..., 1] / pitch[:, None], local[..., 2:]
    terms = np.stack([np.ones_like(u), u, v, u * u, u * v, v * v], axis=1)
    quadrics = np.linalg.solve(terms @ terms.mT + np.diag([0.0] + [RIDGE] * 5), terms @ w)
    left = (terms.mT @ quadrics - w)[..., 0]
    return quadrics[..., 0], np.sqrt(np.vecdot(left, left) / (FITTED - 6))


@kernel
def _measure(
    first: int,
    last: int,
    site: Ints,
    way: Floats,
    axes: Floats,
    quadrics: Floats,
    pitch: Floats,
    offset: Floats,
    aside: Floats,
    normal: Floats,
) -> None:
    """More than a pitch from its site, a quadric is continued by its tangent plane."""
    for i in range(first, last):
        s = site[i]
        x = y = w = 0.0
        for a in range(3):
            x, y, w = (
                x + axes[s, 0, a] * way[i, a],
                y + axes[s, 1, a] * way[i, a],
                w + axes[s, 2, a] * way[i, a],
            )
        within = max(np.sqrt(x * x + y * y), pitch[s])
        u, v, c = x / within, y / within, quadrics[s]
        du, dv = (c[1] + 2 * c[3] * u + c[4] * v) / pitch[s], (c[2] + c[4] * u + 2 * c[5] * v) / pitch[s]
        height = c[0] + u * (c[1] + c[3] * u + c[4] * v) + v * (c[2] + c[5] * v)
        height += du * (x - u * pitch[s]) + dv * (y - v * pitch[s])
        length = np.sqrt(1 + du * du + dv * dv)
        offset[i], aside[i] = (w - height) / length, np.sqrt(x * x + y * y)
        for a in range(3):
            normal[i, a] = (axes[s, 2, a] - du * axes[s, 0, a] - dv * axes[s, 1, a]) / length
