"""What is drawn flat over the 3D view: legend, axes, scale bar, defect numbers and the stroke in progress."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from rakelight.core.inspection.numbers import shown_unit
from rakelight.gui import text
from rakelight.gui.viewer import views
from rakelight.gui.viewer.camera import Camera

MARGIN = 14
AXIS_LENGTH = 28
AXIS_COLOURS = ("#e5604d", "#3aab7b", "#4d94e8")
LONGEST_SCALE_BAR = 160
RAMP_WIDTH, RAMP_HEIGHT = 12, 150
BADGE_RADIUS = 10
HIDDEN_OPACITY = 0.35
SLANTS = [QPointF(x, y) * 0.5**0.5 for x, y in ((1, -1), (-1, -1), (1, 1), (-1, 1))]
"""The directions from a defect to its number, best first."""
CENTRED = Qt.AlignmentFlag.AlignCenter


@dataclass(frozen=True)
class Marker:
    """A defect's place on screen."""

    number: int
    centre: QPointF
    radius: float
    selected: bool
    hidden: bool
    """Behind the part. It is drawn faintly, to show which way to turn."""


class Overlay(QWidget):
    """Redrawing it does not redraw the points beneath."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.camera: Camera | None = None
        self.unit: str | None = None
        self.ramp: views.Ramp | None = None
        self.swatches: list[tuple[str, tuple[views.Colour, ...]]] = []
        self.markers: list[Marker] = []
        self.stroke = QPainterPath()
        self.caption = ""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.camera is None:
                painter.drawText(self.rect(), CENTRED, "Open a scan, or drop one here")
                return
            self._draw_markers(painter)
            self._draw_stroke(painter)
            self._draw_legend(painter)
            self._draw_axes(painter, self.camera)
            self._draw_scale_bar(painter, self.camera)
            if self.caption:
                box = self._text_box(self.caption).adjusted(-12, -6, 12, 6)
                box.moveCenter(QPointF(self.width() / 2, MARGIN + box.height() / 2))
                self._draw_plate(painter, box)
                painter.drawText(box, CENTRED, self.caption)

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
        """A number that finds no room of its own is left out, rather than hide a deeper defect's."""
        taken: list[QPointF] = []
        room = QRectF(self.rect()).adjusted(BADGE_RADIUS, BADGE_RADIUS, -BADGE_RADIUS, -BADGE_RADIUS)
        for marker in sorted(self.markers, key=lambda marker: (not marker.selected, marker.hidden)):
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
        colour = self.palette().highlight().color() if marker.selected else QColor(28, 32, 38)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for pen in (QPen(QColor(255, 255, 255, 110), 3), QPen(colour, 2 if marker.selected else 1)):
            painter.setPen(pen)
            painter.drawLine(marker.centre + slant * (marker.radius if marker.selected else 3), badge)
            if marker.selected:
                painter.drawEllipse(marker.centre, marker.radius, marker.radius)
        painter.setPen(QPen(QColor("white"), 1))
        painter.setBrush(colour)
        painter.drawEllipse(badge, BADGE_RADIUS, BADGE_RADIUS)
        painter.drawText(QRectF(badge, badge).adjusted(-20, -20, 20, 20), CENTRED, str(marker.number))

    def _draw_stroke(self, painter: QPainter) -> None:
        colour = self.palette().highlight().color()
        painter.setPen(QPen(colour, 1.5))
        colour.setAlpha(70)
        painter.setBrush(colour)
        painter.drawPath(self.stroke)

    def _draw_legend(self, painter: QPainter) -> None:
        line, ramp = self.fontMetrics().height() + 4, self.ramp
        title, factor = ramp.title if ramp else "", 1.0
        if ramp and ramp.lengths:
            symbol, factor = shown_unit(self.unit)
            title += f", {symbol}"
        widths = [
            self._text_box(title).width(),
            *(self._text_box(name).width() + 20 for name, _ in self.swatches),
        ]
        height = line * len(self.swatches) + (RAMP_HEIGHT + 2 * line if ramp else 0)
        if not height:
            return
        width = max(*widths, 70)
        left, top = self.width() - MARGIN - 10 - width, MARGIN + 6
        self._draw_plate(painter, QRectF(left, top, width, height).adjusted(-10, -6, 10, 6))

        def write(x: float, y: float, words: str) -> None:
            painter.drawText(QRectF(x, y, width, line), Qt.AlignmentFlag.AlignVCenter, words)

        if ramp:
            write(left, top, title)
            table = ramp.table[::-1].tobytes()
            strip = QImage(table, 1, len(ramp.table), 3, QImage.Format.Format_RGB888)
            painter.drawImage(QRectF(left, top + 1.5 * line, RAMP_WIDTH, RAMP_HEIGHT), strip)
            for share in (0, 0.25, 0.5, 0.75, 1):
                value = ramp.high - share * (ramp.high - ramp.low)
                write(left + 20, top + line + share * RAMP_HEIGHT, text.number(value * factor))
            top += RAMP_HEIGHT + 2 * line
        for name, colours in self.swatches:
            for stripe in range(3):
                box = QRectF(left + 4 * stripe, top + line / 2 - 6, 4, 12).toRect()
                painter.fillRect(box, QColor(*colours[stripe % len(colours)]))
            write(left + 20, top, name)
            top += line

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
        painter.drawText(box.adjusted(-10, 0, 10, 0), CENTRED, text.length(size, self.unit))
        painter.drawPolyline(
            [QPointF(x, bottom - rise) for x, rise in ((left, 5), (left, 0), (right, 0), (right, 5))]
        )
