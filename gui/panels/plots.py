"""The section through the selected defect, and the histogram of deviations.

Curves are made once and given new data. A discarded one would be left to Python's garbage collector,
which may run on the worker, where destroying a Qt object can crash the program.
"""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from rakelight.core.inspection.numbers import shown_unit
from rakelight.gui import theme
from rakelight.gui.document import Document
from rakelight.gui.viewer.views import DEFECT, Colour
from rakelight.gui.widgets.parts import label

SIDES = ("bottom", "left")
BINS = 120
MOST_COUNTED = 200_000
"""A larger scan is sampled, so that the histogram can follow a slider."""
GREY, BLUE = (136, 146, 160), (61, 139, 234)
"""Both show on a light and on a dark ground."""


class _Plot(QWidget):
    """Draws only while it is on show, and only when its subject is another."""

    def __init__(self, document: Document, when_empty: str) -> None:
        super().__init__()
        self._document = document
        self._drawn: tuple[object, ...] = ()
        self.plot = pg.PlotWidget(background=None, enableMenu=False)
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        for side in SIDES:  # once an axis has scaled its numbers by a prefix, it keeps that scale
            self.plot.getAxis(side).enableAutoSIPrefix(False)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.getPlotItem().setContentsMargins(4, 0, 12, 2)
        self.plot.getAxis("bottom").setTickDensity(0.6)
        self._legend: list[str] = []
        hint = label(when_empty, "note", wrap=True)
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        hint.setMargin(24)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(hint)
        self._pages.addWidget(self.plot)
        document.changed.connect(self._refresh)
        document.selection_changed.connect(self._refresh)

    def curve(self, name: str, colour: Colour, dashed: bool = False) -> pg.PlotDataItem:
        """Its name goes above the plot, where it can hide no data."""
        self._legend.append(f"<b style='color: rgb{colour}'>{'– –' if dashed else '——'}</b> {name}")
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        pen = pg.mkPen(colour, width=1.5 * self.devicePixelRatioF(), style=style)
        return self.plot.plot(pen=pen, antialias=True)

    def subject(self) -> object:
        """What there is to draw, or None."""
        raise NotImplementedError

    def draw(self, unit: str, factor: float) -> tuple[str, str] | None:
        """Lengths times `factor` are in `unit`. Returns the titles of `SIDES`, if it drew anything."""
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._refresh()

    def _refresh(self) -> None:
        if not (self.isVisible() and self._document.is_open):
            self._drawn = ()  # which would keep a closed scan in memory
            return
        unit, look = shown_unit(self._document.scan.unit), theme.current()
        if self._drawn == (drawn := (self.subject(), unit, look)):
            return
        self._drawn, titles = drawn, self.draw(*unit)
        self._pages.setCurrentIndex(titles is not None)
        self.plot.setTitle(
            ("&nbsp;" * 4).join(self._legend), color=look.muted, size=f"{self.font().pointSize()}pt"
        )
        for side, title in zip(SIDES, titles or (), strict=False):
            axis = self.plot.getAxis(side)
            axis.setStyle(maxTickLevel=1)
            axis.setPen(look.line)
            axis.setTextPen(look.muted)
            axis.setLabel(title, color=look.muted)


class SectionPlot(_Plot):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Select a defect to see the section through its deepest point.")
        self.scan, self.reference = self.curve("Scan", DEFECT), self.curve("Reference", GREY, dashed=True)
        self.plot.addItem(pg.FillBetweenItem(self.scan, self.reference, brush=QColor(*DEFECT, 50)))

    def subject(self) -> object:
        return self._document.selected

    def draw(self, unit: str, factor: float) -> tuple[str, str] | None:
        if (defect := self._document.selected) is None:
            return None
        cut = defect.section
        known = np.isfinite(cut.scan) & np.isfinite(cut.reference)
        for curve, heights in ((self.scan, cut.scan), (self.reference, cut.reference)):
            curve.setData(factor * cut.distance[known], factor * heights[known])
        return f"Across {defect.kind} {defect.number}, {unit}", f"Height, {unit}"


class Histogram(_Plot):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "There is no result yet.")
        self.sound, self.flagged = self.curve("Sound", GREY), self.curve("Defect", DEFECT)
        self.threshold = self.curve("Threshold", BLUE, dashed=True)
        for curve, colour in ((self.sound, GREY), (self.flagged, DEFECT)):
            curve.setFillBrush(QColor(*colour, 130))
            curve.setFillLevel(0)

    def subject(self) -> object:
        return self._document.analysis.result

    def draw(self, unit: str, factor: float) -> tuple[str, str] | None:
        if (result := self._document.analysis.result) is None:
            return None
        step = 1 + len(result.labels) // MOST_COUNTED
        assessed, threshold = result.assessed[::step], factor * result.facts.detectable_depth
        deviation, flagged = factor * result.deviation[::step][assessed], result.labels[::step][assessed]
        reach, top = 1.05 * max(float(np.abs(deviation).max(initial=0)), threshold) or 1.0, 1.0
        for curve, values in ((self.sound, deviation[~flagged]), (self.flagged, deviation[flagged])):
            counts, edges = np.histogram(values, BINS, (-reach, reach))
            curve.setData(edges, np.log10(1 + step * counts), stepMode="center")
            top = max(top, curve.yData.max())
        self.threshold.setData(np.repeat([-threshold, threshold], 2), [0, top, 0, top], connect="pairs")
        ticks = [(np.log10(1 + 10**power), f"{10**power:,}") for power in range(1, int(top) + 1)]
        self.plot.getAxis("left").setTicks([ticks])
        return f"Deviation, {unit}", "Points"
