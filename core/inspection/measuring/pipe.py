"""A pipe or a tank: its axis, and its defects in the terms of pipeline inspection."""

from dataclasses import dataclass

import numpy as np

from rakelight.core.defects.defect import Defect, Section
from rakelight.core.result import Result
from rakelight.core.support.arrays import Bools, Floats

SAMPLE_SIZE = 4000
ROUNDNESS = 0.05
"""Of the radius: how far off the cylinder its wall may be. Pipeline codes allow about this much ovality."""
RADIAL = 0.95
"""The cosine between the wall's normal and the radius, at least."""
STRAIGHT = 0.03
"""The typical slope of the wall along the axis, at most. A crowned panel has more."""
WALL_SHARE = 0.7
"""Of the scan. The rest may be heads, flanges and branches."""
LEAST_ARC = np.radians(45)
"""A shallower arc says little about its radius, and is as well mapped flat."""
LEFT_OVER = 0.2
"""The most that a round form may leave of a part's scatter about a plane."""
REFITS = 4
MOST_STEPS = 400
TURN = 2 * np.pi


@dataclass(frozen=True, eq=False)
class OnPipe:
    """Where a defect is. Lengths are in the scan's unit."""

    axial: float
    """Of its deepest point, from the start of the scan."""
    angle: float
    axial_extent: float
    circumferential_extent: float
    depth_share: float
    """Of the diameter."""
    profile: Section
    """Its greatest depth at each distance along the axis."""


@dataclass(frozen=True, eq=False)
class Pipe:
    origin: Floats
    """On the axis, where the scan starts."""
    axes: Floats
    """Rows: along the axis, towards 12 o'clock, and towards 3 o'clock as seen looking along it."""
    radius: float
    seam: float
    """The angle at which to cut it open: the middle of what was not scanned, or else 12 o'clock."""

    def coordinates(self, points: Floats) -> tuple[Floats, Floats]:
        """Distance along the axis, and the clockwise angle from 12 o'clock, within a turn after `seam`."""
        axial, top, side = self.axes @ (points - self.origin).T
        return axial, (np.arctan2(side, top) - self.seam) % TURN + self.seam

    def locate(self, defect: Defect, points: Floats, result: Result) -> OnPipe:
        axial, angles = self.coordinates(points[defect.indices])
        (at,), (angle,) = self.coordinates(defect.position[None])
        margin = result.facts.spacing / 2  # by which the outermost points lie inside the outline
        heights = result.measured[defect.indices]
        return OnPipe(
            axial=float(at),
            angle=float(angle % TURN),
            axial_extent=float(np.ptp(axial)) + margin,
            circumferential_extent=self.radius * (TURN - _widest_gap(angles)[1]) + margin,
            depth_share=defect.depth / (2 * self.radius),
            profile=_greatest_along(axial, heights, 1 if heights.sum() > 0 else -1, result.facts.spacing),
        )


def clock(angle: float) -> str:
    """Such as 4:30."""
    hours, minutes = divmod(round(720 * angle / TURN) % 720, 60)
    return f"{hours or 12}:{minutes:02}"


def axial_profile(points: Floats, pipe: Pipe, result: Result) -> Section:
    """The greatest depth of the whole assessed wall, at each distance along the axis."""
    points, result = result.in_detail(points)
    axial = points @ pipe.axes[0] - pipe.origin @ pipe.axes[0]
    return _greatest_along(axial[result.assessed], result.measured[result.assessed], -1, result.facts.spacing)


def _greatest_along(axial: Floats, heights: Floats, sign: int, spacing: float) -> Section:
    """In each slice across the axis, the height that is furthest out (`sign` 1) or in (−1)."""
    if not len(axial):
        return Section(axial, heights, heights)
    step = max(2 * spacing, float(np.ptp(axial)) / MOST_STEPS)
    slices = ((axial - axial.min()) / step).astype(int)
    greatest = np.full(slices.max() + 1, np.nan)
    np.fmax.at(greatest, slices, sign * heights)
    return Section(
        axial.min() + (np.arange(len(greatest)) + 0.5) * step, sign * greatest, np.zeros(len(greatest))
    )


def find_pipe(points: Floats, result: Result, included: Bools) -> Pipe | None:
    """The cylinder that most of the scan lies on, if there is one. 12 o'clock is up, in z or else in y."""
    # Imported late, so that the window opens without numba and SciPy.
    from rakelight.core.geometry.forms import form_through

    rows = np.flatnonzero(included)
    rows = rows[np.random.default_rng(0).integers(len(rows), size=SAMPLE_SIZE)] if len(rows) else rows
    middle = points[rows[:1]].sum(axis=0)
    normals = result.normals[rows].astype(float)
    sample = points[rows] - middle - result.measured[rows, None] * normals  # without its damage
    wall = normals.any(axis=1)
    for refit in range(REFITS):
        if np.count_nonzero(wall) < SAMPLE_SIZE / 10:
            return None
        cylinder = form_through("cylinder", sample[wall], normals[wall])
        offsets, spokes = cylinder.measured(sample)
        radial = np.abs(np.vecdot(spokes, normals)) > RADIAL
        wall = radial & (np.abs(offsets) < cylinder.radius * ROUNDNESS * (REFITS - refit))
    axes = _axes(cylinder.axis)
    if wall.mean() < WALL_SHARE or np.median(np.abs(normals[wall] @ axes[0])) > STRAIGHT:
        return None
    if not is_round(sample[wall], offsets[wall]):
        return None
    middle_of_gap, gap = _widest_gap(np.arctan2(spokes[wall] @ axes[2], spokes[wall] @ axes[1]))
    if TURN - gap < LEAST_ARC:
        return None
    start = float((points @ axes[0]).min(where=included, initial=np.inf)) - middle @ axes[0]
    origin = middle + np.r_[start, axes[1:] @ cylinder.centre] @ axes
    return Pipe(origin, axes, cylinder.radius, middle_of_gap if gap > LEAST_ARC / 4 else 0.0)


def is_round(points: Floats, offsets: Floats) -> bool:
    """Whether a cylinder or a sphere that leaves these `offsets` fits far better than a plane does."""
    return bool(offsets.var() < LEFT_OVER**2 * np.linalg.eigvalsh(np.cov(points.T))[0])


def _axes(axis: Floats) -> Floats:
    axis = axis * np.sign(axis[np.abs(axis).argmax()])
    side = np.cross(axis, (0, 1, 0) if abs(axis[2]) > np.sqrt(0.5) else (0, 0, 1))
    side /= np.linalg.norm(side)
    return np.array([axis, np.cross(side, axis), side])


def _widest_gap(angles: Floats) -> tuple[float, float]:
    """The middle and the width of the widest arc that holds none of `angles`."""
    ordered = np.sort(angles % TURN)
    gaps = np.diff(ordered, append=ordered[0] + TURN)
    return float(ordered[gaps.argmax()] + gaps.max() / 2) % TURN, float(gaps.max())
