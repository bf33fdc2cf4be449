"""The scan's cut between two places. Its shape owes nothing to the detection, so it can check that."""

from dataclasses import dataclass

import numpy as np

from rakelight.core.defects.plane_section import PlaneSection
from rakelight.core.geometry.plane_cut import SLAB, crossings, traced
from rakelight.core.result import Result
from rakelight.core.support.arrays import Floats


@dataclass(frozen=True, eq=False)
class Profile:
    """Distances along the straight line between two places, and heights above it."""

    section: PlaneSection
    start: Floats
    along: Floats
    up: Floats
    noise: float
    """Of one height, which evens out the noise of at least four points."""

    def place(self, distance: float, height: float) -> Floats:
        return np.asarray(self.start + distance * self.along + height * self.up)


def profile(points: Floats, result: Result, start: Floats, end: Floats, up: Floats) -> Profile:
    """Over the surface from `start` to `end`, in the plane through them that holds the direction `up`."""
    length, spacing = float(np.linalg.norm(end - start)), result.facts.spacing
    axes = _axes(end - start, up)
    rows = np.flatnonzero(np.abs(points @ axes[2] - start @ axes[2]) <= SLAB * spacing)
    local = (points[rows] - start) @ axes.T
    kept = (np.abs(local[:, 0] - length / 2) <= length + SLAB * spacing) & ~result.strays[rows]
    rows, local = rows[kept], local[kept]
    deviation = np.where(result.assessed[rows], result.deviation[rows], np.nan)
    places = crossings(local, np.c_[result.normals[rows] @ axes[:2].T, deviation], spacing)
    curve, noise = places, 0.0
    if len(places):
        ends = [int(np.hypot(places[:, 0] - at, places[:, 1]).argmin()) for at in (0, length)]
        curve, noise = traced(places, ends, spacing)
    noise = max(noise, result.facts.noise) / 2
    return Profile(
        PlaneSection.of(curve[:, :2], curve[:, 2:4], curve[:, 4:].T), start, axes[0], axes[1], noise
    )


def _axes(along: Floats, up: Floats) -> Floats:
    """Rows: along, up and aside. Any plane serves if `up` names none."""
    along = along / np.linalg.norm(along)
    aside = np.cross(up, along)
    if np.linalg.norm(aside) < 1e-6:
        aside = np.linalg.svd(along[None])[2][1]
    aside /= np.linalg.norm(aside)
    return np.array([along, np.cross(along, aside), aside])
