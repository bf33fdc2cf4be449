"""Points drawn as a closed surface, without OpenGL."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter, grey_closing, maximum_filter

from rakelight.core.support.arrays import Array, Bools, Floats, Ints

BLUR = 0.62
"""The deviation of a point's Gaussian spot, in spacings: the least that closes the gaps between points."""
SLOPE_BLUR = 1.0
"""The same for fitting slopes, which takes more points."""
STEEPEST = 5
"""A point further behind its neighbours on screen than this slope explains is on a hidden face."""
GAP = 2
"""Gaps of this radius, in spacings, are bridged: a far face seen through them would look like a pit."""
MARGIN = 56
"""Pixels around the points, for numbers and the scale bar."""


def axes_facing(towards: Floats, right: Floats) -> Floats:
    """Rows: right, up and towards the viewer. The first is as near to `right` as it can be."""
    towards = towards / np.linalg.norm(towards)
    up = np.cross(towards, right)
    if np.linalg.norm(up) < 0.1:
        up = np.cross(towards, np.eye(3)[np.abs(towards).argmin()])
    up /= np.linalg.norm(up)
    return np.array([np.cross(up, towards), up, towards])


@dataclass(frozen=True, eq=False)
class Frame:
    """An orthographic camera and the size of its picture."""

    centre: Floats
    axes: Floats
    scale: float
    """Pixels per unit of length."""
    width: int
    height: int

    @classmethod
    def around(cls, points: Floats, axes: Floats, largest: tuple[int, int]) -> Self:
        """Fitted to `points`, less the odd stray one, and at least half as wide as the `largest` picture."""
        low, high = np.percentile(points @ axes.T, [0.02, 99.98], axis=0)
        scale = 1 / float(((high - low)[:2] / np.subtract(largest, 2 * MARGIN)).max())
        width, height = np.round((high - low)[:2] * scale).astype(int) + 2 * MARGIN
        return cls((low + high) / 2 @ axes, axes, scale, max(width, largest[0] // 2), height)

    def project(self, points: Floats) -> Floats:
        """Column, row and nearness to the viewer, all in pixels."""
        local = (points - self.centre) @ self.axes.T * self.scale
        return np.asarray(local * (1, -1, 1) + (self.width / 2, self.height / 2, 0))


class Canvas:
    """The points that a frame sees, ready to have their values spread over its pixels."""

    def __init__(self, frame: Frame, points: Floats, spacing: float) -> None:
        self.frame = frame
        self._pitch = max(spacing * frame.scale, 1.0)
        projected = frame.project(points)
        column, row, nearness = projected.T
        inside = np.flatnonzero((column >= 0) & (column < frame.width) & (row >= 0) & (row < frame.height))
        pixels = row[inside].astype(int) * frame.width + column[inside].astype(int)

        front = np.full(frame.height * frame.width, -np.inf)
        np.maximum.at(front, pixels, nearness[inside])
        reach = int(np.ceil(self._pitch))
        front = maximum_filter(front.reshape(frame.height, -1), 2 * reach + 1)
        front = grey_closing(front, 2 * GAP * reach + 1).ravel()
        in_front = nearness[inside] >= front[pixels] - STEEPEST * reach

        self.visible: Bools = np.zeros(len(points), bool)
        self.visible[inside[in_front]] = True
        self._pixels, self._places = pixels[in_front], projected[self.visible]
        self._weights = {blur: self._sum(self._pixels, None, blur) + 1e-12 for blur in (BLUR, SLOPE_BLUR)}
        # A full surface weighs 1 / pitch², and its weight falls smoothly to nothing outside its outline.
        self.opacity: Floats = np.clip(12 * self._sum(pixels, None, BLUR) * self._pitch**2 - 1, 0, 1)

    def spread(self, values: Array) -> Floats:
        """At each pixel, the Gaussian mean of the `values` of the visible points nearby."""
        return self._mean(values[self.visible], BLUR)

    def normals(self) -> Floats:
        """At each pixel, that of the weighted least-squares plane z = a x + b y + c, in the frame's axes."""
        x, y, z = (self._places * (1, -1, 1)).T
        mx, my, mz = (self._mean(values, SLOPE_BLUR) for values in (x, y, z))
        ridge = (0.1 * self._pitch) ** 2  # Keeps a lone point, or a line of points, level.
        xx = self._mean(x * x, SLOPE_BLUR) - mx * mx + ridge
        yy = self._mean(y * y, SLOPE_BLUR) - my * my + ridge
        xy = self._mean(x * y, SLOPE_BLUR) - mx * my
        xz = self._mean(x * z, SLOPE_BLUR) - mx * mz
        yz = self._mean(y * z, SLOPE_BLUR) - my * mz
        normals = np.stack([xy * yz - yy * xz, xy * xz - xx * yz, xx * yy - xy * xy], axis=-1)
        return np.asarray(normals / np.linalg.norm(normals, axis=-1, keepdims=True))

    def _mean(self, values: Array, blur: float) -> Floats:
        return np.asarray(self._sum(self._pixels, values, blur) / self._weights[blur])

    def _sum(self, pixels: Ints, values: Array | None, blur: float) -> Floats:
        sums = np.bincount(pixels, values, self.frame.height * self.frame.width).astype(float)
        return np.asarray(
            gaussian_filter(sums.reshape(self.frame.height, -1), blur * self._pitch, mode="constant")
        )
