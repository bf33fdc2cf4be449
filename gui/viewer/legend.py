"""The key to the colours: a strip under the view, where it covers nothing."""

from PySide6.QtCore import QLineF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.numbers import plain, shown_unit, signed
from rakelight.gui.viewer import views
from rakelight.gui.widgets.number_edit import NumberEdit
from rakelight.gui.widgets.parts import STRETCH, label, row

MARGIN, GAP, SWATCH, RAMP_WIDTH = 12, 6, 12, 240

Swatches = list[tuple[str, tuple[views.Colour, ...]]]


class Legend(QWidget):
    range_set = Signal(object)
    """The deviation that is to have full colour, in the scan's unit, or None for the automatic one."""

    def __init__(self) -> None:
        super().__init__()
        self.swatches: Swatches = []
        self.ramp: views.Ramp | None = None
        self._unit: str | None = None
        self._range: float | None = None
        tip = "The deviation that has full colour. Empty, it follows the depth limit or the deepest defect."
        self.range = NumberEdit("colour_range", "Colour range", "auto", tip)
        self.range.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 7))
        self.range.editingFinished.connect(self._on_entered)
        self._setter = QWidget()
        self._setter.setLayout(row(label("Range ±", "note"), self.range))
        layout = row(STRETCH, self._setter)
        layout.setContentsMargins(MARGIN, 0, MARGIN, 0)
        self.setLayout(layout)
        self.setFixedHeight(max(self.range.sizeHint().height(), self.fontMetrics().height() + SWATCH) + 4)
        self._setter.hide()

    def describe(
        self, swatches: Swatches, ramp: views.Ramp | None, unit: str | None, fixed: float | None
    ) -> None:
        """`fixed` is the range that the user has set."""
        if (unit, fixed) != (self._unit, self._range):
            self._unit, self._range = unit, fixed
            self._show_range()
        self.swatches, self.ramp = swatches, ramp
        self.setToolTip("\n".join(name for name, _ in swatches))
        self._setter.setVisible(ramp is not None and ramp.low < 0)
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        right = self._setter.x() - GAP if self._setter.isVisible() else self.width()
        with QPainter(self) as painter:
            painter.setClipRect(0, 0, right, self.height())
            left, top = float(MARGIN), (self.height() - SWATCH) / 2

            def write(words: str, then: int = GAP) -> None:
                nonlocal left
                width = self.fontMetrics().horizontalAdvance(words)
                painter.drawText(
                    QRectF(left, 0, width + 2, self.height()), Qt.AlignmentFlag.AlignVCenter, words
                )
                left += width + then

            if ramp := self.ramp:
                symbol, factor = shown_unit(self._unit) if ramp.lengths else ("", 1)
                write(", ".join(filter(None, (ramp.title, symbol))), 4 * GAP)
                width = min(RAMP_WIDTH, right // 3)
                self._draw_ramp(painter, ramp, QRectF(left, 3, width, SWATCH - 3), factor)
                left += width + 5 * GAP
            names = [name for name, _ in self.swatches]
            for name, (_, colours) in zip(self._shortened(names, right - left), self.swatches, strict=True):
                for stripe in range(3 if colours else 0):
                    box = QRectF(left + stripe * SWATCH / 3, top, SWATCH / 3, SWATCH).toRect()
                    painter.fillRect(box, QColor(*colours[stripe % len(colours)]))
                left += (SWATCH + GAP) * bool(colours)
                write(name, 2 * GAP)

    def _draw_ramp(self, painter: QPainter, ramp: views.Ramp, box: QRectF, factor: float) -> None:
        """A tick is left without its number where that would run into another."""
        table, metrics = ramp.table.tobytes(), self.fontMetrics()
        painter.drawImage(box, QImage(table, len(ramp.table), 1, len(table), QImage.Format.Format_RGB888))
        taken: list[QRectF] = []
        for tick in sorted(ramp.ticks or (ramp.low, ramp.high), key=abs, reverse=True):
            x = box.left() + box.width() * (tick - ramp.low) / (ramp.high - ramp.low)
            painter.drawLine(QLineF(x, box.bottom(), x, box.bottom() + 3))
            words = signed(tick * factor) if ramp.low else plain(tick * factor, 3)
            width = metrics.horizontalAdvance(words) + 2
            place = QRectF(x - width / 2, box.bottom() + 2, width, metrics.height())
            if not any(map(place.intersects, taken)):
                painter.drawText(place, Qt.AlignmentFlag.AlignCenter, words)
                taken.append(place)

    def _shortened(self, names: list[str], room: float) -> list[str]:
        """The longest are cut until all fit, so that no colour goes unexplained. The tip has them whole."""
        metrics, room = self.fontMetrics(), room - len(names) * (SWATCH + 3 * GAP)
        widths = [metrics.horizontalAdvance(name) + 1 for name in names]
        most = max(widths, default=0)
        while most > SWATCH and sum(min(width, most) for width in widths) > room:
            most -= 2
        return [metrics.elidedText(name, Qt.TextElideMode.ElideRight, most) for name in names]

    def _show_range(self) -> None:
        self.range.set_value(self._range and self._range * shown_unit(self._unit)[1])

    def _on_entered(self) -> None:
        try:
            value = abs(self.range.value() or 0) / shown_unit(self._unit)[1]
        except RakelightError:
            value = self._range or 0
        self.range_set.emit(value if 0 < value < float("inf") else None)
        self._show_range()
