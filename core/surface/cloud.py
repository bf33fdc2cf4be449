"""The scan in a frame and an order of its own, so that unit, pose and point order cannot matter."""

from dataclasses import dataclass, replace

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import in_chunks, inner, kernel

FAR = 16.0  # in root-mean-square radii: points beyond this do not shape the frame
FARTHEST = 1e4  # points are pulled in to this, so that squares stay finite in float32
CURVE_BITS = 21  # per axis, to fill a 64-bit key
GRAIN = 2.0**-24  # coordinates are rounded to this, which removes what order and pose do to their last digits
SUMMED = 256  # points that are added up in one run: a longer sum would depend more on their order
THINNEST = 1e-6  # width over length of a cloud that still counts as more than a line


@dataclass(frozen=True, eq=False)
class Frame:
    """Principal axes about the centroid, with the root-mean-square radius as the unit."""

    origin: Floats
    axes: Floats
    """Columns, right-handed."""
    scale: float
    stretch: float = 1.0
    """Heights, along the scan's z, were divided by this."""

    @property
    def depth_scale(self) -> float:
        """The unit of distances across the surface. With a stretch, they count as vertical."""
        return self.scale * self.stretch

    def outward(self, points: Floats) -> Floats:
        """Frame coordinates to scan coordinates."""
        moved: Floats = (points @ self.axes.T * self.scale + self.origin) * (1, 1, self.stretch)
        return moved

    def inward(self, points: Floats) -> Floats:
        """Scan coordinates to frame coordinates."""
        moved: Floats = (points / (1, 1, self.stretch) - self.origin) @ self.axes / self.scale
        return moved


def canonical(points: Floats, stretch: float = 1.0) -> tuple[Frame, Floats, Ints]:
    """The frame, the distinct points in it along a space-filling curve, and each input point's place."""
    points = points if stretch == 1 else points / (1, 1, stretch)
    frame = replace(_principal_frame(points), stretch=stretch)
    moved, keys = np.empty(points.shape, np.float32), np.empty(len(points), np.int64)
    in_chunks(_place, len(points), points, frame.origin, frame.axes / frame.scale, moved, keys)
    return frame, *_distinct(moved, np.argsort(keys))


def _principal_frame(points: Floats) -> Frame:
    origin, reach = points[0].copy(), np.inf
    while True:
        count, mean, spread = _moments(points, origin, reach)
        origin = origin + mean
        scale = float(np.sqrt(max(spread.trace(), 0)))
        if not 0 < scale < np.inf:
            raise RakelightError("The points are all in one place, so there is no surface to inspect.")
        reach = FAR * scale
        within, mean, spread = _moments(points, origin, reach)
        if within >= count:
            break
    # Sums about the middle are exact to their last digits, unlike those about the first point.
    variances, axes = np.linalg.eigh(spread)
    origin, scale = origin + mean, float(np.sqrt(variances.sum()))
    if variances[1] < THINNEST**2 * variances[2]:
        raise RakelightError("The points all lie on one line, so there is no surface to inspect.")
    axes = axes[:, ::-1] * np.where(_skew(points, origin, axes[:, ::-1].copy(), reach) < 0, -1, 1)
    axes[:, 2] = np.cross(axes[:, 0], axes[:, 1])
    return Frame(origin, np.ascontiguousarray(axes), scale)


def _moments(points: Floats, origin: Floats, reach: float) -> tuple[int, Floats, Floats]:
    """Count, mean offset and covariance of the points within `reach` of `origin`."""
    sums = np.zeros((4, 4, 1 + len(points) // SUMMED))
    in_chunks(_sums, sums.shape[2], points, origin, reach, sums)
    total = sums.sum(axis=2)
    mean = total[0, 1:] / total[0, 0]
    return int(total[0, 0]), mean, total[1:, 1:] / total[0, 0] - np.outer(mean, mean)


@kernel
def _sums(first: int, last: int, points: Floats, origin: Floats, reach: float, sums: Floats) -> None:
    """Per block of points: Σ (1, d)(1, d)ᵀ over their offsets d."""
    for block in range(first, last):
        own = np.zeros((4, 4))
        for i in range(block * SUMMED, min((block + 1) * SUMMED, len(points))):
            d = 1.0, points[i, 0] - origin[0], points[i, 1] - origin[1], points[i, 2] - origin[2]
            if d[1] ** 2 + d[2] ** 2 + d[3] ** 2 <= reach**2:
                for a in range(4):
                    for b in range(4):
                        own[a, b] += d[a] * d[b]
        for a in range(4):
            for b in range(4):
                sums[a, b, block] = own[a, b]


@inner
def _along(points: Floats, i: int, origin: Floats, axes: Floats, axis: int) -> float:
    total = 0.0
    for a in range(3):
        total += (points[i, a] - origin[a]) * axes[a, axis]
    return total


@kernel
def _skew(points: Floats, origin: Floats, axes: Floats, reach: float) -> Floats:
    """Third moments along the axes, whose signs tell each axis's two directions apart."""
    skew = np.zeros(3)
    for i in range(len(points)):
        for axis in range(3):
            skew[axis] += min(max(_along(points, i, origin, axes, axis), -reach), reach) ** 3
    return skew


@kernel
def _place(
    first: int, last: int, points: Floats, origin: Floats, axes: Floats, moved: Floats, keys: Ints
) -> None:
    """Move points into the frame, and give each its key on the Morton curve."""
    for i in range(first, last):
        key = 0
        for axis in range(3):
            value = np.rint(_along(points, i, origin, axes, axis) / GRAIN) * GRAIN
            moved[i, axis] = min(max(value, -FARTHEST), FARTHEST)
            bits = int(min(max(value / FAR + 1, 0.0), 1.999) * 2 ** (CURVE_BITS - 1))
            bits = (bits | bits << 32) & 0x1F00000000FFFF
            bits = (bits | bits << 16) & 0x1F0000FF0000FF
            bits = (bits | bits << 8) & 0x100F00F00F00F00F
            bits = (bits | bits << 4) & 0x10C30C30C30C30C3
            key |= ((bits | bits << 2) & 0x1249249249249249) << axis
        keys[i] = key


@kernel
def _distinct(points: Floats, order: Ints) -> tuple[Floats, Ints]:
    kept, place, count = np.empty_like(points), np.empty(len(points), np.int32), 0
    for i in order:
        repeated = count > 0
        for a in range(3):
            kept[count, a] = points[i, a]
            repeated = repeated and points[i, a] == kept[count - 1, a]
        count += not repeated
        place[i] = count - 1
    return kept[:count], place
