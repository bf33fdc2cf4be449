"""The curve in which a plane cuts scanned points. It may turn corners, and never mixes two faces."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import Delaunay, cKDTree

from rakelight.core.support.arrays import Floats, Ints

SLAB = 4
"""Spacings to either side of the plane within which points can matter."""
GAP = 5
"""Spacings between two places of the curve from which the scan has a gap."""
ON_PLANE = 0.05
"""Spacings. A point this near needs no partner, which it may lack at the scan's border."""
DETOUR = 10
"""The curve follows scanned surface this many times as far as it would jump."""
WINDOWS = ((7, 2), (13, 2), (25, 2), (25, 1))
"""Places of the curve over which noise is evened out as far as its shape allows, and the fit's degree."""
AGREEING = 3
"""Standard errors within which a wider window must agree with the narrower ones."""


class Curve(NamedTuple):
    values: Floats
    """A row for each place, in order: x and y, then what was carried along. A row of NaN marks a gap."""
    noise: float
    """The scatter of the crossings about the curve."""


def crossings(local: Floats, carried: Floats, spacing: float) -> Floats:
    """Where the surface passes z = 0: rows of x, y and each of the points' `carried` values.

    Each lies on the line between two neighbours on either side, with no other point in the ball between
    them. So a face that only comes near the plane gives none.
    """
    values, z = np.c_[local[:, :2], carried], local[:, 2]
    on = np.abs(z) <= ON_PLANE * spacing
    pairs = [np.empty((0, 2), int)]
    for side in (z > 0, z < 0):
        own, others = np.flatnonzero(side & ~on), np.flatnonzero(~side & ~on)
        if len(own) and len(others):
            near = cKDTree(local[others]).query(local[own], [1, min(2, len(others))])[1]
            pairs.append(np.c_[own.repeat(2), others[near.ravel()]])
    a, b = np.unique(np.sort(np.concatenate(pairs)), axis=0).T
    length = np.linalg.norm(local[a] - local[b], axis=1)
    empty = cKDTree(local).query((local[a] + local[b]) / 2)[0] > 0.4 * length
    a, b = (each[empty & (length <= GAP * spacing)] for each in (a, b))
    share = (z[a] / (z[a] - z[b]))[:, None]
    return np.concatenate([values[on], values[a] + share * (values[b] - values[a])])


def traced(places: Floats, through: list[int], spacing: float) -> Curve:
    """The curve along `crossings` by way of some of them.

    They carry the outward normal's x and y, then the distance from the reference, and then anything else.
    """
    flat = (places[:, :2] - places[through[0], :2]) / spacing
    earlier = dijkstra(_steps(flat), directed=False, indices=through, return_predecessors=True)[1]
    path = [through[0]]
    for leg, goal in enumerate(through[1:], 1):
        while path[-1] != goal:
            path.append(int(earlier[leg, path[-1]]))
    order = _with_floors(flat, places[:, 2:4], np.array(path))
    values, noise = _evened(places[order])
    steps = np.linalg.norm(np.diff(flat[order], axis=0), axis=1)
    return Curve(np.insert(values, 1 + np.flatnonzero(steps > GAP), np.nan, axis=0), noise)


def _steps(flat: Floats) -> csr_array:
    """Costs between Delaunay neighbours. They rise with the square, so that a path skips few places."""
    far = 10 * (1 + np.abs(flat).max()) * np.array([(-1, -1), (1, -1), (0, 1)])
    apart = flat + np.random.default_rng(0).uniform(-1e-3, 1e-3, flat.shape)  # Qhull drops a repeated point.
    starts, b = Delaunay(np.r_[apart, far], qhull_options="QJ").vertex_neighbor_vertices
    a = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    a, b = (each[np.maximum(a, b) < len(flat)] for each in (a, b))
    length = np.linalg.norm(apart[a] - apart[b], axis=1)
    return csr_array((length * np.minimum(length, DETOUR), (a, b)), (len(flat),) * 2)


def _with_floors(flat: Floats, normals: Floats, path: Ints) -> Ints:
    """With what the path passed over: narrow cracks, and floors whose walls were not scanned."""
    others = np.setdiff1d(np.arange(len(flat)), path)
    order = [path[:1]]
    for a, b in pairwise(path):
        step, offsets = flat[b] - flat[a], flat[others] - flat[a]
        size, along = float(np.hypot(*step)), offsets @ step
        if size > 1:
            across = np.array([-step[1], step[0]]) / size
            across *= np.sign(across @ (normals[a] + normals[b]))
            under = (along > 0) & (along < size**2) & (normals[others] @ across > 0.5)
            under &= np.abs(offsets @ across) <= (DETOUR * size if size > GAP else GAP)
            order.append(others[under][np.argsort(along[under])])
            others = others[~under]
        order.append(np.array([b]))
    return np.concatenate(order)


def _evened(values: Floats) -> tuple[Floats, float]:
    """Each place from the widest fit along the curve that agrees with all narrower ones."""
    count = len(values)
    travelled = np.r_[0, np.cumsum(np.linalg.norm(np.diff(values[:, :2], axis=0), axis=1))]
    best, noise = values, 0.0
    estimates, agrees = [(values, np.ones(count))], np.ones(count, bool)
    for size, degree in (window for window in WINDOWS if window[0] <= count):
        near = np.clip(np.arange(count) - size // 2, 0, count - size)[:, None] + np.arange(size)
        along = travelled[near] - travelled[:, None]
        terms = (along / (np.ptp(along, axis=1, keepdims=True) + 1e-30))[..., None] ** np.arange(degree + 1)
        solver = np.linalg.pinv(terms)
        if len(estimates) == 1:
            left = values[near, :2] - terms @ solver @ values[near, :2]
            noise = float(np.sqrt(np.median(np.square(left).sum(axis=(1, 2))) / (size - 11 / 3)))
        fitted, error = (solver[:, :1] @ values[near])[:, 0], np.linalg.norm(solver[:, 0], axis=1)
        for narrower, its_error in estimates:
            apart = np.hypot(*(fitted - narrower)[:, :2].T)
            apart = np.fmax(apart, np.abs(fitted - narrower)[:, 4])
            agrees &= apart <= AGREEING * noise * (error + its_error)
        estimates.append((fitted, error))
        best = np.where(agrees[:, None] & np.isfinite(fitted), fitted, best)
    return best, noise
