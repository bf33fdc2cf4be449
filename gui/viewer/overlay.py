"""What is drawn flat over the 3D view: axes, scale bar, numbers, twins, gauges and the stroke in progress."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from rakelight.core.inspection import numbers
from rakelight.gui.viewer.camera import Camera
from rakelight.gui.viewer.markers import CLEARANCE, Line, Marker

MARGIN = 14
AXIS_LENGTH = 28
AXIS_COLOURS = ("#e5604d", "#3aab7b", "#4d94e8")
LONGEST_SCALE_BAR = 160
INK, FAILED, DOUBTED = QColor(28, 32, 38), QColor(190, 40, 20), QColor(133, 90, 0)
HALO = QPen(QColor(255, 255, 255, 130), 3)
BADGE_RADIUS = 10
HIDDEN_OPACITY = 0.35
SLANTS = [QPointF(x, y) * 0.5**0.5 for x, y in ((1, -1), (-1, -1), (1, 1), (-1, 1))]
"""The directions from a defect to its number, best first."""
PREVIEW = "Preview from a thinned scan: small defects may be missing"
CENTRED = Qt.AlignmentFlag.AlignCenter


class Overlay(QWidget):
    """Redrawing it does not redraw the points beneath."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.camera: Camera | None = None
        self.unit: str | None = None
        self.twins: list[tuple[QPolygonF, bool]] = []
        self.nominal = QPolygonF()
        self.disc = QPolygonF()
        """A neighbourhood of k points."""
        self.lines: list[Line] = []
        self.trial: Line | None = None
        """From the first point of a line to the cursor."""
        self.cross: QPointF | None = None
        """Where the cursor is on the flat map."""
        self.aiming = False
        """Whether the middle of the view is marked, to pick points by keys."""
        self.markers: list[Marker] = []
        self.stroke = QPainterPath()
        self.caption = ""
        self.preview = False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.camera is None:
                painter.drawText(self.rect(), CENTRED, "Open a scan, or drop one here")
                return
            painter.setPen(QPen(self.palette().highlight().color(), 2, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(self.nominal)
            self._draw_twins(painter)
            self._draw_markers(painter)
            for line in filter(None, (*self.lines, self.trial)):
                self._draw_line(painter, line)
            for at in (self.cross, QRectF(self.rect()).center() if self.aiming else None):
                if at is not None:
                    self._draw_cross(painter, at, 9)
            self._draw_stroke(painter)
            self._draw_axes(painter, self.camera)
            self._draw_scale_bar(painter, self.camera)
            captions = filter(None, (self.caption, PREVIEW * self.preview))
            for line_number, caption in enumerate(captions):
                box = self._text_box(caption).adjusted(-12, -6, 12, 6)
                box.moveCenter(QPointF(self.width() / 2, MARGIN + box.height() * (0.5 + 1.1 * line_number)))
                self._draw_plate(painter, box)
                painter.drawText(box, CENTRED, caption)

    def _text_box(self, words: str) -> QRectF:
        return QRectF(0, 0, self.fontMetrics().horizontalAdvance(words), self.fontMetrics().height())

    def _draw_plate(self, painter: QPainter, box: QRectF) -> None:
        """A backing that keeps text legible over the part. Leaves the pen ready for that text."""
        colour = self.palette().window().color()
        colour.setAlpha(215)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRoundedRect(box, 6, 6)
        painter.setPen(self.palette().windowText().color())

    def _draw_markers(self, painter: QPainter) -> None:
        """A number that finds no room of its own is left out, rather than hide one that matters more."""
        taken: list[QPointF] = []
        room = QRectF(self.rect()).adjusted(BADGE_RADIUS, BADGE_RADIUS, -BADGE_RADIUS, -BADGE_RADIUS)
        for marker in sorted(self.markers, key=lambda marker: marker.hidden and not marker.selected):
            painter.setOpacity(HIDDEN_OPACITY if marker.hidden else 1)
            for slant in SLANTS:
                badge = marker.centre + slant * (marker.radius + 2 * BADGE_RADIUS)
                if room.contains(badge) and all(
                    QLineF(badge, other).length() > 2 * BADGE_RADIUS + 1 for other in taken
                ):
                    taken.append(badge)
                    self._draw_marker(painter, marker, slant, badge)
                    break
        painter.setOpacity(1)

    def _draw_marker(self, painter: QPainter, marker: Marker, slant: QPointF, badge: QPointF) -> None:
        item = marker.item
        colour = FAILED if item.outcome == "fail" else DOUBTED if item.state == "suspect" else INK
        colour = self.palette().highlight().color() if marker.selected else colour
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for pen in (HALO, QPen(colour, 2 if marker.selected else 1)):
            painter.setPen(pen)
            painter.drawLine(marker.centre + slant * (CLEARANCE if marker.selected else 3), badge)
            if marker.ring is not None:
                painter.drawPolygon(marker.ring)
        painter.setPen(QPen(QColor("white"), 1))
        painter.setBrush(colour)
        painter.drawEllipse(
            badge, max(BADGE_RADIUS, self._text_box(item.label).width() / 2 + 3), BADGE_RADIUS
        )
        painter.drawText(QRectF(badge, badge).adjusted(-20, -20, 20, 20), CENTRED, item.label)

    def _draw_stroke(self, painter: QPainter) -> None:
        colour = self.palette().highlight().color()
        painter.setPen(QPen(colour, 1.5))
        colour.setAlpha(70)
        painter.setBrush(colour)
        painter.drawPath(self.stroke)
        painter.drawPolygon(self.disc)

    def _draw_twins(self, painter: QPainter) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for outline, hidden in self.twins:
            painter.setOpacity(HIDDEN_OPACITY if hidden else 1)
            for pen in (HALO, QPen(self.palette().highlight().color(), 1.5, Qt.PenStyle.DashLine)):
                painter.setPen(pen)
                painter.drawPolygon(outline)
        painter.setOpacity(1)

    def _draw_line(self, painter: QPainter, line: Line) -> None:
        colour = self.palette().highlight().color() if line.selected else INK
        painter.setBrush(colour)
        for pen in (QPen(HALO.color(), 4), QPen(colour, 2)):
            painter.setPen(pen)
            painter.drawLine(line.start, line.end)
            for end in (line.start, line.end):
                painter.drawEllipse(end, 2.5, 2.5)
        if line.at is not None:
            self._draw_cross(painter, line.at, 5)
        if line.words:
            box = self._text_box(line.words).adjusted(-6, -2, 6, 2)
            box.moveBottomLeft(max(line.start, line.end, key=QPointF.x) + QPointF(6, -4))
            self._draw_plate(painter, box)
            painter.drawText(box, CENTRED, line.words)

    def _draw_cross(self, painter: QPainter, at: QPointF, arm: float) -> None:
        for pen in (HALO, QPen(INK, 1)):
            painter.setPen(pen)
            for step in (QPointF(arm, 0), QPointF(0, arm)):
                painter.drawLine(at - step, at + step)

    def _draw_axes(self, painter: QPainter, camera: Camera) -> None:
        origin = QPointF(MARGIN + AXIS_LENGTH + 6, self.height() - MARGIN - AXIS_LENGTH - 6)
        for axis in np.argsort(camera.axes[2]):
            arm = QPointF(camera.axes[0, axis], -camera.axes[1, axis]) * AXIS_LENGTH
            painter.setPen(QPen(QColor(AXIS_COLOURS[axis]), 2, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(origin, origin + arm)
            tip = origin + arm * 1.3
            painter.drawText(QRectF(tip, tip).adjusted(-10, -10, 10, 10), CENTRED, "xyz"[axis])

    def _draw_scale_bar(self, painter: QPainter, camera: Camera) -> None:
        most = LONGEST_SCALE_BAR / camera.scale
        power = 10 ** np.floor(np.log10(most))
        size = next(factor * power for factor in (5, 2, 1) if factor * power <= most)
        right, bottom = self.width() - MARGIN - 10, self.height() - MARGIN - 8
        left, line = right - size * camera.scale, self.fontMetrics().height()
        box = QRectF(QPointF(left, bottom - line - 4), QPointF(right, bottom - 4))
        self._draw_plate(painter, box.adjusted(-10, -4, 10, 12))
        painter.drawText(box.adjusted(-10, 0, 10, 0), CENTRED, numbers.with_unit(size, self.unit, 1))
        painter.drawPolyline(
            [QPointF(x, bottom - rise) for x, rise in ((left, 5), (left, 0), (right, 0), (right, 5))]
        )
