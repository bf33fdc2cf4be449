"""What would have been found on the open scan: the plot of many virtual defects, and one placed by hand."""

from base64 import b64decode
from collections.abc import Callable
from typing import TYPE_CHECKING, get_args

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QCheckBox, QDialog, QTableWidgetItem, QWidget

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.numbers import shown_unit
from rakelight.core.report import sensitivity as words
from rakelight.gui import theme
from rakelight.gui.dialogs.question import grid
from rakelight.gui.runner import Runner
from rakelight.gui.widgets.activity import Activity
from rakelight.gui.widgets.number_edit import NumberEdit
from rakelight.gui.widgets.parts import STRETCH, button, chooser, column, label, row, say
from rakelight.gui.widgets.plot import plot_widget, title_axes

if TYPE_CHECKING:
    from rakelight.core.evaluation.sensitivity import Sensitivity
    from rakelight.core.evaluation.virtual import VirtualKind

PLOT_LINES, PICTURE_LINES, DIGITS = 13, 7, 80
"""Heights in lines of text, and the dialog's width in digits."""


class TestingDialog(QDialog):
    """It is not modal, so the part can be turned and reviewed while the test runs."""

    def __init__(
        self, parent: QWidget, runner: Runner, start: Callable[[], object], place: Callable[[], object]
    ) -> None:
        from rakelight.core.evaluation.virtual import VirtualKind

        super().__init__(parent)
        self.setWindowTitle("Test this scan")
        self.note, self.plot, self.table = label(wrap=True), plot_widget(), grid(words.HEADINGS, [])
        self.plot.setMinimumHeight(PLOT_LINES * self.fontMetrics().height())
        self.plot.setMouseEnabled(False, False)
        self.key, self.activity = label(role="note", wrap=True), Activity(runner)
        self.answer = label(role="heading", wrap=True)
        self.reported = QCheckBox("Put this in the report")
        self.reported.setChecked(True)
        self.start = button("Run the test", start)
        self.kind = chooser("virtual_kind", [(kind, kind.capitalize()) for kind in get_args(VirtualKind)])
        self.sizes = [NumberEdit(f"virtual_{name}", name.capitalize(), name) for name in ("width", "depth")]
        self._units = label(), label()
        self.place = button("Place it on the part", place)
        self.picture, self.outcome = label(), label(wrap=True)
        sizes = self.sizes[0], self._units[0], self.sizes[1], self._units[1]
        answer = row(self.picture, self.outcome, gap=12)
        answer.setStretch(1, 1)
        controls = row(self.reported, STRETCH, self.activity, self.start)
        single = label("One virtual defect", "heading"), row(self.kind, *sizes, self.place), answer
        layout = column(
            self.answer, self.note, self.plot, self.key, self.table, controls, *single, gap=8, margin=16
        )
        layout.setStretchFactor(self.plot, 1)
        self.setLayout(layout)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * DIGITS))
        for each in (self.start, self.place):
            each.setAutoDefault(False)
        self._factor = 1.0
        self.show_outcome("")

    def suggest(self, width: float, depth: float, unit: str | None) -> None:
        """Sizes for the single defect, in the scan's unit."""
        symbol, self._factor = shown_unit(unit)
        for box, size, after, sense in zip(
            self.sizes, (width, depth), self._units, ("wide", "deep"), strict=True
        ):
            box.set_value(float(f"{size * self._factor:.2g}"))
            after.setText(f"{symbol} {sense}")

    def asked(self) -> tuple["VirtualKind", float, float]:
        """The single defect's kind, width and depth, in the scan's unit."""
        width, depth = (box.value() for box in self.sizes)
        if width is None or depth is None:
            raise RakelightError("Type the virtual defect's width and depth.")
        return self.kind.currentData(), width / self._factor, depth / self._factor

    def show_outcome(self, sentence: str, picture: str = "") -> None:
        """Of the single defect. `picture` is a data URI."""
        image, side = QPixmap(), PICTURE_LINES * self.fontMetrics().height()
        image.loadFromData(b64decode(picture.partition(",")[2]))
        self.picture.setPixmap(image)
        self.picture.setScaledContents(True)
        self.picture.setFixedSize(side, side)
        self.picture.setVisible(bool(picture))
        say(self.outcome, sentence)
        self._fit()

    def show_answer(self, sentence: str) -> None:
        """Whether the test covers the limit."""
        if sentence != self.answer.text():
            say(self.answer, sentence)
            self._fit()

    def show_nothing(self, why: str) -> None:
        self.note.setText(why)
        for widget in (self.plot, self.key, self.table, self.reported):
            widget.hide()
        self._fit()

    def show_test(self, sensitivity: "Sensitivity", unit: str | None) -> None:
        from rakelight.core.report.sensitivity_plot import KEY, SensitivityPlot

        plot, look = SensitivityPlot.of(sensitivity, unit), theme.current()
        self.note.setText(words.explanation(sensitivity))
        self.key.setText(KEY)
        self.plot.clear()
        self.plot.addLine(y=90, pen=look.line)
        for each in plot.series:
            marks = {"pen": None, "symbolPen": None, "symbolBrush": each.colour}
            self.plot.plot(*each.line.T, pen=pg.mkPen(each.colour, width=2), antialias=True)
            self.plot.plot(*each.bar.T, pen=pg.mkPen(f"{each.colour}99", width=5))
            self.plot.plot(*each.dots.T, symbol="o", symbolSize=6, **marks)
            self.plot.plot(*each.bar[:1].T, symbol="d", symbolSize=14, **marks)
        self.plot.setRange(xRange=plot.span, yRange=(-4, 104), padding=0)
        self.plot.getAxis("bottom").setTicks([plot.ticks])
        self.plot.getAxis("left").setTicks([[(share, str(share)) for share in (0, 50, 90)]])
        title_axes(self.plot, plot.titles, look)
        self.table.setRowCount(len(sensitivity.curves))
        for place, (curve, each) in enumerate(zip(sensitivity.curves, plot.series, strict=True)):
            for side, text in enumerate(words.cells(curve, unit)):
                self.table.setItem(place, side, cell := QTableWidgetItem(text))
                if not side:  # The table is the plot's legend, which so covers no curve.
                    cell.setData(Qt.ItemDataRole.DecorationRole, QColor(each.colour))
        rows = self.table.verticalHeader().length() + self.table.horizontalHeader().sizeHint().height()
        self.table.setFixedHeight(rows + 2 * self.table.frameWidth())
        for widget in (self.plot, self.key, self.table, self.reported):
            widget.show()
        self._fit()

    def _fit(self) -> None:
        """`adjustSize` would stop at two thirds of the screen, and let the parts overlap."""
        if layout := self.layout():
            layout.activate()
            least = layout.minimumHeightForWidth(self.width())
            self.resize(self.width(), max(least, layout.minimumSize().height()))
