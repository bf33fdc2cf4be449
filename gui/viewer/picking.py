"""From places on screen to points of the scan."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath

from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.gui.viewer.camera import Camera
from rakelight.gui.viewer.surface import Patch, Surface

LEAST_REACH = 3
"""Pixels: nobody aims better."""
CELL_IN_DOTS = 1.5
"""A cell this wide holds a point of the nearest face, however the points are scattered."""
STEEPEST = 5
"""The slope to the screen up to which a face counts as seen: about 80°."""
THICKNESS_IN_DOTS = 0.5
"""How far off a neighbour's tangent plane a point may lie and be on the same face."""


def point_at(surface: Surface, patch: Patch, camera: Camera, position: QPointF) -> int | None:
    """The row of the point of `patch` that is seen at `position`."""
    reach = max(LEAST_REACH, patch.dot * camera.scale)
    x, y, height = camera.project(surface.scan.points.take(patch.rows, axis=0))
    distance = np.square(x - position.x()) + np.square(y - position.y())
    near = np.flatnonzero(distance <= reach**2)
    if not len(near):
        return None
    front = near[height[near] >= height[near].max() - 2 * reach]
    return int(patch.rows[front[distance[front].argmin()]])


def points_inside(surface: Surface, camera: Camera, area: QPainterPath) -> Bools:
    """Every point behind `area`, at any depth. The area may reach beyond the view."""
    box = area.boundingRect().toAlignedRect().adjusted(-1, -1, 1, 1)
    image = QImage(box.size(), QImage.Format.Format_Grayscale8)
    image.fill(0)
    with QPainter(image) as painter:
        painter.fillPath(area.translated(-box.topLeft()), Qt.GlobalColor.white)
    filled = np.frombuffer(image.constBits(), np.uint8).reshape(box.height(), -1) > 0
    inside = np.empty(len(surface.scan), bool)
    for start, (x, y, _) in surface.projected(camera):
        column = (x - box.left()).clip(0, box.width() - 1).astype(np.int32)  # onto the empty border
        row = (y - box.top()).clip(0, box.height() - 1).astype(np.int32)
        inside[start : start + len(x)] = filled[row, column]
    return inside


def visible_inside(surface: Surface, camera: Camera, area: QPainterPath) -> Ints:
    """The rows behind `area` that lie on the face nearest to the eye, even on a thin wall."""
    cell = max(1.0, CELL_IN_DOTS * surface.dot * camera.scale)
    box = area.boundingRect().adjusted(-cell, -cell, cell, cell)
    rows = surface.within(camera, box.left(), box.top(), box.right(), box.bottom())
    if not len(rows):
        return rows
    points = surface.scan.points[rows]
    screen = camera.project(points)
    front = _nearest_in_cell(screen, cell)
    off_plane = np.einsum("ij,ij->i", points - points[front], surface.normals_at(rows[front]))
    same_face = np.abs(off_plane) <= THICKNESS_IN_DOTS * max(surface.dot, 1 / camera.scale)
    seen = rows[same_face & (screen[2, front] - screen[2] <= STEEPEST * cell)]
    return np.asarray(seen[points_inside(surface, camera, area)[seen]])


def unhidden(surface: Surface, camera: Camera, positions: Floats) -> Bools:
    """Which of a few positions on the surface no other part of it covers."""
    reach = surface.quick.dot * camera.scale
    x, y, height = camera.project(surface.scan.points.take(surface.quick.rows, axis=0)).astype(np.float32)
    seen = []
    for at_x, at_y, at_height in camera.project(positions).T.tolist():
        column = np.flatnonzero(np.abs(x - at_x) < reach)
        near = column[np.abs(y[column] - at_y) < reach]
        seen.append(not (height[near] > at_height + STEEPEST * reach).any())
    return np.array(seen, bool)


def _nearest_in_cell(screen: Floats, cell: float) -> Ints:
    """For each point, the one nearest to the eye in its square of the screen."""
    column, row = ((screen[:2] - screen[:2].min(axis=1, keepdims=True)) / cell).astype(np.int64)
    keys = row * (column.max() + 1) + column
    top = np.full(keys.max() + 1, -np.inf)
    np.maximum.at(top, keys, screen[2])
    nearest = np.zeros(len(top), np.int64)
    winners = np.flatnonzero(screen[2] == top[keys])
    nearest[keys[winners]] = winners
    return np.asarray(nearest[keys])
