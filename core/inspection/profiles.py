"""The scan's heights along a line. They owe nothing to the detection, so they can check it."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from rakelight.core.defects.defect import Section
from rakelight.core.result import Result
from rakelight.core.support.arrays import Floats, Ints

MOST_STATIONS = 2000
STRIP = 4
"""Half the width of the strip of points that is used, in spacings."""
FITTED, NEAREST = 24, 3
"""Points for a quadric, which evens out noise, and those that correct it where the surface is too sharp."""
RIDGE = 0.1
"""Keeps a quadric level where its points say nothing, as across one line of a line scan."""
SHARP = 2
"""A quadric that fits this many times worse than the typical one has met an edge or a crack."""
GAP = 2.5
"""Spacings without a point, from which the scan has a gap."""
LAYER = 12
"""The thickness of the nearest face, in spacings: the strip's width at a slope of about 55°."""


@dataclass(frozen=True, eq=False)
class Profile:
    """Heights above the straight line between two places. They are NaN over a gap."""

    section: Section
    start: Floats
    along: Floats
    up: Floats
    noise: float
    """Of one height."""

    def place(self, distance: float, height: float) -> Floats:
        return np.asarray(self.start + distance * self.along + height * self.up)


def profile(points: Floats, result: Result, start: Floats, end: Floats, up: Floats) -> Profile:
    """In the plane through `start` and `end` that holds the direction `up`, as seen from there."""
    length, spacing = float(np.linalg.norm(end - start)), result.facts.spacing
    axes = _axes(end - start, up)
    rows, local = _strip(points, result, start, axes, length)
    distance = np.linspace(0, length, int(np.clip(2 * length / spacing, 2, MOST_STATIONS)))
    scan, reference, noise = np.full(len(distance), np.nan), np.full(len(distance), np.nan), 0.0
    if len(rows) > NEAREST:
        stations = np.c_[distance, np.zeros(len(distance))]
        reach, near = KDTree(local[:, :2]).query(stations, min(FITTED, len(rows)))
        weights, noise = _weights((local[near, :2] - stations[:, None]) / spacing, local[near, 2])
        scan = np.where(reach[:, 0] <= GAP * spacing, (weights * local[near, 2]).sum(axis=1), np.nan)
        # A deviation is along the normal, and so counts for more on a slope.
        rise = result.deviation[rows] / np.maximum(result.normals[rows] @ axes[2], 0.2)
        judged = result.assessed[rows[near[:, 0]]]
        reference = np.where(judged, scan - (weights * rise[near]).sum(axis=1), np.nan)
    return Profile(Section(distance, scan, reference), start, axes[0], axes[2], noise)


def _axes(along: Floats, up: Floats) -> Floats:
    """Rows: along, aside and up. Any plane serves if `up` names none."""
    along = along / np.linalg.norm(along)
    aside = np.cross(up, along)
    if np.linalg.norm(aside) < 1e-6:
        aside = np.linalg.svd(along[None])[2][1]
    aside /= np.linalg.norm(aside)
    return np.array([along, aside, np.cross(along, aside)])


def _strip(points: Floats, result: Result, start: Floats, axes: Floats, length: float) -> tuple[Ints, Floats]:
    """The points of the face that looks up and is nearest to the line, and their places in `axes`."""
    spacing = result.facts.spacing
    rows = np.flatnonzero(np.abs(points @ axes[1] - start @ axes[1]) <= STRIP * spacing)
    local = (points[rows] - start) @ axes.T
    between = np.abs(local[:, 0] - length / 2) <= length / 2 + STRIP * spacing
    kept = between & (result.normals[rows] @ axes[2] > -0.2) & ~result.strays[rows]
    rows, local = rows[kept], local[kept]
    slices = np.unique(local[:, 0] // (2 * spacing), return_inverse=True)[1]
    nearest = np.full(slices.max(initial=0) + 1, np.inf)
    np.minimum.at(nearest, slices, np.abs(local[:, 2]))
    kept = np.abs(local[:, 2]) <= nearest[slices] + LAYER * spacing
    return rows[kept], local[kept]


def _weights(offsets: Floats, heights: Floats) -> tuple[Floats, float]:
    """For each station, the weights that give its height from its neighbours'; and that height's noise."""
    x, y = offsets[..., 0], offsets[..., 1]
    terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=-1)
    transposed = terms.transpose(0, 2, 1)
    solve = np.linalg.solve(transposed @ terms + RIDGE * np.diag([0, 1, 1, 1, 1, 1]), transposed)
    residuals = np.eye(x.shape[1]) - terms @ solve
    misfit = (residuals @ heights[..., None]).std(axis=(1, 2))
    typical = float(np.median(misfit))
    sharp = (misfit > SHARP * typical)[:, None]
    return solve[:, 0] + sharp * residuals[:, :NEAREST].mean(axis=1), typical / NEAREST**0.5
