"""The deviation of the whole part on a flat grid: a sheet from above, a pipe unrolled, or a solid's sides."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.ndimage import binary_closing, binary_erosion, distance_transform_edt

from rakelight.core.inspection.judging.items import Mark
from rakelight.core.inspection.measuring.pipe import TURN, clock
from rakelight.core.support.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from rakelight.core.inspection.findings import Findings

MOST_CELLS = 1200
"""Along the longer side."""
ONE_SIDED = 0.95
"""A part is a sheet if this share of its points face one way, within `STEEPEST`."""
STEEPEST = math.cos(math.radians(75))
UPRIGHT = math.cos(math.radians(10))
"""A sheet that faces z this nearly, as a height map does, keeps x to the right."""
SIDES = {
    (2, 1): ((1, 0, 0), (0, 1, 0)),
    (2, -1): ((1, 0, 0), (0, -1, 0)),
    (1, -1): ((1, 0, 0), (0, 0, 1)),
    (1, 1): ((1, 0, 0), (0, 0, -1)),
    (0, 1): ((0, 1, 0), (0, 0, 1)),
    (0, -1): ((0, -1, 0), (0, 0, 1)),
}
"""By the principal axis that a side faces and its sign: right and up, as seen from outside."""


@dataclass(frozen=True, eq=False)
class FlatMap:
    """Rows run from the top. Each cell shows its point that deviates most, so no defect is averaged away."""

    deviation: Floats
    """NaN where there is no assessed point."""
    rows: Ints
    """The point that each cell shows, or -1."""
    places: Floats
    """(N, 2): where each point is on the map, to the right and down. NaN if it is left out."""
    corner: Floats
    """The place of the top left corner."""
    cell: float
    radius: float | None
    """Of an unrolled pipe. Right is then along its axis, and down is the arc clockwise from 12 o'clock."""
    sides: int = 1
    """More than one for a solid."""
    sampled: "FlatMap | None" = None
    """For a mesh: the same map, with the rows of its samples."""

    @property
    def size(self) -> Floats:
        """Its width and height."""
        return np.multiply(self.rows.shape[::-1], self.cell)

    def hours(self) -> list[tuple[float, str]]:
        """How far down each full hour of an unrolled pipe is, with its name."""
        top, radius = float(self.corner[1]), self.radius or 0
        hours = ((radius * hour * TURN / 12, clock(hour * TURN / 12)) for hour in range(25))
        return [
            (down, name) for down, name in hours if radius and top - self.cell <= down <= top + self.size[1]
        ]

    def with_suspects(self, findings: "Findings") -> tuple[Floats, Bools]:
        """The deviation, inside suspects too; and per cell, whether it is on the outline of one."""
        if self.sampled and findings.sampled:
            return self.sampled.with_suspects(findings.sampled)
        inside = (self.rows >= 0) & (findings.marks[self.rows] == Mark.SUSPECT)
        outline = inside & ~binary_erosion(inside, iterations=1 + max(inside.shape) // 250)
        return np.where(inside, findings.result.deviation[self.rows], self.deviation), outline

    def row_at(self, right: float, down: float) -> int | None:
        column, line = np.floor((np.array([right, down]) - self.corner) / self.cell).astype(int)
        inside = 0 <= line < self.rows.shape[0] and 0 <= column < self.rows.shape[1]
        return int(self.rows[line, column]) if inside and self.rows[line, column] >= 0 else None

    def place_of(self, rows: Ints) -> Floats:
        """Of the one of some points that is nearest to their middle, which may lie between two sides."""
        places = self.places[rows]
        places = places[known] if (known := np.isfinite(places[:, 0])).any() else self.corner[None]
        return np.asarray(places[np.abs(places - np.median(places, axis=0)).sum(axis=1).argmin()])


def flat_map(points: Floats, findings: "Findings") -> FlatMap:
    result, pipe = findings.result, findings.pipe
    if findings.sampled and result.sampled:
        fine, stand_ins = flat_map(result.sampled.scan.points, findings.sampled), result.sampled.stand_ins()
        rows = np.where(fine.rows >= 0, stand_ins.vertex[fine.rows], -1)
        places = np.where(stand_ins.sample[:, None] >= 0, fine.places[stand_ins.sample], np.nan)
        return replace(fine, rows=rows, places=places, sampled=fine)
    shown = np.flatnonzero(~(findings.excluded | result.strays))
    if pipe:
        axial, angle = pipe.coordinates(points[shown])
        flat, sides = np.c_[axial, pipe.radius * angle], 1
    else:
        flat, sides = _unfolded(points[shown], result.normals[shown])
    corner, size = flat.min(axis=0), np.ptp(flat, axis=0)
    cell = float(f"{max(1.25 * result.facts.spacing, size.max() / MOST_CELLS):.2g}")
    column, line = ((flat - corner) / cell).astype(int).T
    rows = np.full((line.max() + 1, column.max() + 1), -1, np.int32)
    weight, cells = (
        np.where(result.assessed, np.abs(result.deviation), -1)[shown],
        line * rows.shape[1] + column,
    )
    most = np.full(rows.size, -np.inf)
    np.maximum.at(most, cells, weight)
    wins = weight == most[cells]
    rows.ravel()[cells[wins]] = shown[wins]
    # Scattered points miss some cells. Holes of up to two cells take a neighbour; wider ones are gaps.
    nearest = distance_transform_edt(rows < 0, return_distances=False, return_indices=True)
    rows = np.where(binary_closing(rows >= 0, np.ones((3, 3))), rows[tuple(nearest)], rows)
    places = np.full((len(points), 2), np.nan, np.float32)
    places[shown] = flat
    deviation = np.where((rows >= 0) & result.assessed[rows], result.deviation[rows], np.nan)
    return FlatMap(deviation, rows, places, corner, cell, pipe.radius if pipe else None, sides)


def _unfolded(points: Floats, normals: Floats) -> tuple[Floats, int]:
    """Each point on the side that it faces, with the sides in pairs from left to right; and their number."""
    points = points - points.mean(axis=0)
    axes = _principal_axes(points, normals)
    local, facing = points @ axes.T, normals @ axes.T
    if np.mean((facing[:, 2] > STEEPEST) | ~normals.any(axis=1)) >= ONE_SIDED:
        if abs(axes[2, 2]) > UPRIGHT:
            right = np.eye(3)[0] - axes[2, 0] * axes[2]
            local = points @ np.transpose([right, np.cross(axes[2], right)]) / np.linalg.norm(right)
        flat = local[:, :2] * (1, -1)
        return flat - flat.min(axis=0), 1
    axis = np.abs(facing).argmax(axis=1)
    sign = np.where(np.take_along_axis(facing, axis[:, None], 1)[:, 0] < 0, -1, 1)
    flat, gap, left = np.empty((len(points), 2)), 0.05 * np.ptp(local[:, 0]), 0.0
    for pair in (2, 1, 0):
        top, widest = 0.0, 0.0
        for (faced, towards), directions in SIDES.items():
            if faced == pair and (members := (axis == pair) & (sign == towards)).any():
                side = local[members] @ np.transpose(directions) * (1, -1)
                flat[members] = side - side.min(axis=0) + (left, top)
                width, height = np.ptp(side, axis=0) + gap
                top, widest = top + height, max(widest, width)
        left += widest
    return flat, len(SIDES)


def _principal_axes(points: Floats, normals: Floats) -> Floats:
    """Rows: the longest direction, the next, and the thinnest, which points to the scanned side."""
    thin, _, long = np.linalg.eigh(points.T @ points)[1].T
    thin = thin if normals.sum(axis=0) @ thin >= 0 else -thin
    long = long * np.sign(long[np.abs(long).argmax()])
    return np.array([long, np.cross(thin, long), thin])
