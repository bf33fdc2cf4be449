"""The scan's cut between two places. Its shape owes nothing to the detection, so it can check that."""

from dataclasses import dataclass, replace

import numpy as np

from rakelight.core.defects.plane_section import PlaneSection
from rakelight.core.geometry.plane_cut import SLAB, crossings, traced
from rakelight.core.result import Result
from rakelight.core.support.arrays import Floats, Ints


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


def section_across(points: Floats, result: Result, rows: Ints, position: Floats) -> PlaneSection:
    """Through a region at `position`, along its narrower direction. Distances count from there."""
    points, result, rows = *result.in_detail(points), result.sampled.rows_at(rows) if result.sampled else rows
    nearest = rows[np.linalg.norm(points[rows] - position, axis=1).argmin()]
    position, normal = points[nearest], result.normals[nearest].astype(float)
    tangents = np.linalg.svd(normal[None])[2][1:]
    flat = (points[rows] - position) @ tangents.T
    centred = flat - flat.mean(axis=0)
    narrow = np.linalg.eigh(centred.T @ centred)[1][:, 0]
    reach = 1.3 * np.abs(flat @ narrow).max() + SLAB * result.facts.spacing
    way = reach * narrow @ tangents
    cut = profile(points, result, position - way, position + way, normal).section
    return replace(cut, distance=cut.distance - reach)


def _axes(along: Floats, up: Floats) -> Floats:
    """Rows: along, up and aside. Any plane serves if `up` names none."""
    along = along / np.linalg.norm(along)
    aside = np.cross(up, along)
    if np.linalg.norm(aside) < 1e-6:
        aside = np.linalg.svd(along[None])[2][1]
    aside /= np.linalg.norm(aside)
    return np.array([along, np.cross(along, aside), aside])
