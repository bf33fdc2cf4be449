"""An orthographic camera, in the scan's own coordinates."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rakelight.core.inspection.saved import Camera as SavedCamera
from rakelight.core.support.arrays import Floats

STANDARD_VIEWS = {
    "Top": (0, 0, 1),
    "Bottom": (0, 0, -1),
    "Front": (0, -1, 0),
    "Back": (0, 1, 0),
    "Left": (-1, 0, 0),
    "Right": (1, 0, 0),
}
"""The direction from the part to the eye."""
FIT_MARGIN = 1.2
RADIANS_PER_HEIGHT = np.pi
"""A drag across the view's height turns the part half round."""


@dataclass(frozen=True, eq=False)
class Camera:
    """Positions on screen are in Qt's logical pixels, from the top left."""

    centre: Floats
    """The point in the middle of the view."""
    axes: Floats
    """Rows: the directions right, up and towards the eye."""
    span: float
    """The length that fills the view's height."""
    size: tuple[int, int]
    """The view's width and height."""

    @property
    def scale(self) -> float:
        """Pixels per unit of length."""
        return self.size[1] / self.span

    def project(self, points: Floats) -> Floats:
        """Rows x, y and height towards the eye, all in pixels, with a column for each point."""
        matrix = self.axes * np.array([[self.scale], [-self.scale], [self.scale]])
        shift = np.array([*self.size, 0]) / 2 - matrix @ self.centre
        screen: Floats = matrix @ points.T
        screen += shift[:, None]
        return screen

    def saved(self) -> SavedCamera:
        _, up, towards = self.axes
        eye = self.centre + self.span * towards
        return SavedCamera(
            position=eye.tolist(),
            focal_point=self.centre.tolist(),
            up=up.tolist(),
            parallel_scale=self.span / 2,
        )

    def restored(self, saved: SavedCamera) -> Self:
        """Unchanged if `saved` looks in no direction."""
        centre = np.array(saved.focal_point)
        towards = np.array(saved.position) - centre
        right = np.cross(saved.up, towards)
        if not right.any():
            return self
        axes = np.array([right, np.cross(towards, right), towards])
        span = 2 * saved.parallel_scale if saved.parallel_scale else float(np.linalg.norm(towards))
        return replace(
            self, centre=centre, axes=axes / np.linalg.norm(axes, axis=1, keepdims=True), span=span
        )

    def facing(self, towards: ArrayLike, up: Floats | None = None) -> Self:
        """Seen from the direction `towards`. Unless told, z is up or, from above and below, y."""
        towards = np.asarray(towards, float) / np.linalg.norm(np.asarray(towards, float))
        right = np.cross((0, 1, 0) if abs(towards[2]) > np.sqrt(0.5) else (0, 0, 1), towards)
        if up is not None and np.cross(up, towards).any():
            right = np.cross(up, towards)
        right /= np.linalg.norm(right)
        return replace(self, axes=np.array([right, np.cross(towards, right), towards]))

    def fitted(self, points: Floats) -> Self:
        """Moved and zoomed so that `points` fill the view, but for a few loose ones far from the rest."""
        reach = np.linalg.norm(points - np.median(points, axis=0), axis=1)
        seen = (points[reach <= 2 * np.quantile(reach, 0.98)] - self.centre) @ self.axes.T
        low, high = seen.min(axis=0), seen.max(axis=0)
        width, height, _ = high - low
        span = FIT_MARGIN * max(height, width * self.size[1] / self.size[0])
        return replace(self, centre=self.centre + (low + high) / 2 @ self.axes, span=float(span) or 1.0)

    def orbited(self, dx: float, dy: float, pivot: Floats) -> Self:
        """As if the part were a ball about `pivot`, rolled by a drag of (dx, dy)."""
        yaw, pitch = np.array([dx, dy]) * RADIANS_PER_HEIGHT / self.size[1]
        about_up = np.array([[np.cos(yaw), 0, np.sin(yaw)], [0, 1, 0], [-np.sin(yaw), 0, np.cos(yaw)]])
        about_right = np.array(
            [[1, 0, 0], [0, np.cos(pitch), -np.sin(pitch)], [0, np.sin(pitch), np.cos(pitch)]]
        )
        axes = about_right @ about_up @ self.axes
        return replace(self, axes=axes, centre=pivot + self.axes @ (self.centre - pivot) @ axes)

    def panned(self, dx: float, dy: float) -> Self:
        """So that the part moves by (dx, dy) on screen."""
        return replace(self, centre=self.centre + (dy * self.axes[1] - dx * self.axes[0]) / self.scale)

    def zoomed(self, factor: float, x: float, y: float) -> Self:
        """Enlarged, with what is at (x, y) staying there."""
        dx, dy = self.size[0] / 2 - x, self.size[1] / 2 - y
        return replace(self.panned(dx, dy), span=self.span / factor).panned(-dx, -dy)

    def blended(self, goal: Self, share: float) -> Self:
        """Part of the way to `goal`. The axes are the rotation nearest to the mix of both."""
        left, _, right = np.linalg.svd((1 - share) * self.axes + share * goal.axes)
        left[:, 2] *= np.sign(np.linalg.det(left @ right))
        centre = (1 - share) * self.centre + share * goal.centre
        return replace(
            self, centre=centre, axes=left @ right, span=self.span ** (1 - share) * goal.span**share
        )
