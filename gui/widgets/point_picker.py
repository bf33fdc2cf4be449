"""A small view of a cloud, which can be turned, and in which a few points are picked."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from rakelight.core.inspection.nominal_source import Place
from rakelight.core.support.arrays import Floats, Ints
from rakelight.gui.viewer.camera import Camera
from rakelight.gui.viewer.overlay import BADGE_RADIUS, CENTRED
from rakelight.gui.viewer.pointer import ARROWS, KEY_STEP, NOTCH, SHIFT, ZOOM_PER_NOTCH

SIZE = QSize(420, 380)
LIGHT = np.array([-0.45, 0.55, 0.7])
"""Right, up and towards the eye."""
DOT = 3.0
"""The width, in spacings of the points, of dots that close the surface."""


class PointPicker(QWidget):
    """It needs no OpenGL, so a dialog can hold two. Arrows turn it, with Shift move it, and Space picks."""

    changed = Signal()

    def __init__(self, name: str, points: Floats, normals: Floats, most: int) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.places: list[Place] = []
        self._points, self._normals, self._most = points, normals, most
        centre = points.mean(axis=0)
        variances, axes = np.linalg.eigh(np.cov(points.T))
        self._dot = DOT * float(np.sqrt(12 * np.sqrt(variances[1] * variances[2]) / len(points)))
        # By their skew, so that two clouds of one shape start from the same side.
        towards, _, right = (axes * np.where((((points - centre) @ axes) ** 3).sum(axis=0) < 0, -1, 1)).T
        axes = np.array([right, np.cross(towards, right), towards])
        self.camera = Camera(centre, axes, 1.0, (SIZE.width(), SIZE.height())).fitted(points)
        self._pivot, self._trail = self.camera.centre, [QPointF()]

    def sizeHint(self) -> QSize:
        return SIZE

    def clear(self) -> None:
        self.places.clear()
        self.changed.emit()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        seen, dot = self._seen()
        grey = 70 + 170 * np.abs(self._normals[seen] @ (LIGHT @ self.camera.axes)).clip(0, 1)
        pixels = np.stack([grey, grey, grey, np.where(seen < 0, 0, 255)], axis=2).astype(np.uint8)
        image = QImage(pixels.data, seen.shape[1], seen.shape[0], QImage.Format.Format_RGBA8888)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            painter.drawImage(QRectF(0, 0, dot * seen.shape[1], dot * seen.shape[0]), image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(self.palette().highlightedText().color())
            painter.setBrush(self.palette().highlight())
            for number, (x, y, _) in enumerate(self.camera.project(np.reshape(self.places, (-1, 3))).T, 1):
                badge = QRectF(x - BADGE_RADIUS, y - BADGE_RADIUS, 2 * BADGE_RADIUS, 2 * BADGE_RADIUS)
                painter.drawEllipse(badge)
                painter.drawText(badge, CENTRED, str(number))
            if self.hasFocus():
                painter.setPen(self.palette().highlight().color())
                painter.drawText(self.rect(), CENTRED, "+")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._trail = [event.position()]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        step = event.position() - self._trail[-1]
        if len(self._trail) > 1 or step.manhattanLength() > QApplication.startDragDistance() / 2:
            self._trail.append(event.position())
            self._move(step.x(), step.y(), turn=bool(event.buttons() & Qt.MouseButton.LeftButton))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if len(self._trail) == 1 and event.button() == Qt.MouseButton.LeftButton:
            self._pick(event.position())

    def wheelEvent(self, event: QWheelEvent) -> None:
        at = event.position()
        self.camera = self.camera.zoomed(ZOOM_PER_NOTCH ** (event.angleDelta().y() / NOTCH), at.x(), at.y())
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            dx, dy = (sign * KEY_STEP * self.height() for sign in ARROWS[event.key()])
            self._move(dx, dy, turn=not event.modifiers() & SHIFT)
        elif event.key() == Qt.Key.Key_Space:
            self._pick(QRectF(self.rect()).center())
        else:
            super().keyPressEvent(event)

    def _move(self, dx: float, dy: float, turn: bool) -> None:
        self.camera = self.camera.orbited(dx, dy, self._pivot) if turn else self.camera.panned(dx, dy)
        self.update()

    def _pick(self, at: QPointF) -> None:
        """Once all are picked, a click moves the last."""
        seen, dot = self._seen()
        if self.rect().contains(at.toPoint()) and (row := seen[int(at.y() / dot), int(at.x() / dot)]) >= 0:
            self.places[self._most - 1 :] = []
            self.places.append(tuple(self._points[row].tolist()))
            self.changed.emit()
            self.update()

    def _seen(self) -> tuple[Ints, float]:
        """The nearest point in each square of the view, or −1; and the side of those squares."""
        self.camera = replace(self.camera, size=(self.width(), self.height()))
        dot = float(np.clip(self._dot * self.camera.scale / 2, 1, 8))
        x, y, height = self.camera.project(self._points)
        rows = np.flatnonzero((x >= 0) & (x < self.width()) & (y >= 0) & (y < self.height()))
        rows = rows[np.argsort(height[rows])].repeat(4)
        down, right = np.tile([[0, 0, 1, 1], [0, 1, 0, 1]], len(rows) // 4)
        seen = np.full((int(self.height() / dot) + 2, int(self.width() / dot) + 2), -1)
        seen[(y[rows] / dot).astype(int) + down, (x[rows] / dot).astype(int) + right] = rows
        return seen, dot
