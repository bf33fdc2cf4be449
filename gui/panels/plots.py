"""The section through the selected defect, and the histogram of deviations."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from rakelight.core.result import Result
from rakelight.gui import text, theme
from rakelight.gui.document import Document
from rakelight.gui.viewer.views import DEFECT
from rakelight.gui.widgets.parts import label

BINS = 120
MOST_COUNTED = 200_000
"""A larger scan is sampled, so that the histogram can follow a slider."""


class _Plot(QWidget):
    """Draws only while it is on show, and only when its subject is another."""

    def __init__(self, document: Document, when_empty: str) -> None:
        super().__init__()
        self._document = document
        self._drawn: tuple[object, ...] = ()
        self.plot = pg.PlotWidget(background=None, enableMenu=False)
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        self.plot.setAntialiasing(True)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.getPlotItem().setContentsMargins(4, 8, 12, 4)
        self._legend = self.plot.addLegend(offset=(-1, 1), verSpacing=-6)
        hint = label(when_empty, "note", wrap=True)
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(hint)
        self._pages.addWidget(self.plot)
        document.changed.connect(self._refresh)
        document.selection_changed.connect(self._refresh)

    def subject(self) -> object:
        raise NotImplementedError

    def draw(self, unit: str, look: theme.Theme) -> None:
        raise NotImplementedError

    def name_axes(self, bottom: str, left: str, look: theme.Theme) -> None:
        for side, title in (("bottom", bottom), ("left", left)):
            axis = self.plot.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=1)
            axis.setPen(look.line)
            axis.setTextPen(look.muted)
            axis.setLabel(title, color=look.muted)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._refresh()

    def _refresh(self) -> None:
        if not (self.isVisible() and self._document.is_open):
            self._drawn = ()  # which would keep a closed scan in memory
            return
        subject, unit, look = self.subject(), self._document.scan.unit or text.UNKNOWN_UNIT, theme.current()
        if self._drawn != (subject, unit, look):
            self._drawn = subject, unit, look
            self._pages.setCurrentIndex(subject is not None)
            self.plot.clear()
            self._legend.setLabelTextColor(look.muted)
            self.draw(unit, look)


class SectionPlot(_Plot):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Select a defect to see the section through its deepest point.")
        self._legend.setOffset((-1, -1))

    def subject(self) -> object:
        return self._document.selected

    def draw(self, unit: str, look: theme.Theme) -> None:
        if defect := self._document.selected:
            cut = defect.section
            dashed = pg.mkPen(look.muted, width=1.5, style=Qt.PenStyle.DashLine)
            solid = pg.mkPen(DEFECT, width=2)
            scan = self.plot.plot(
                cut.distance, cut.scan, pen=solid, name="Scan", connect="finite", antialias=True
            )
            reference = self.plot.plot(
                cut.distance, cut.reference, pen=dashed, name="Reference", connect="finite", antialias=True
            )
            self.plot.addItem(pg.FillBetweenItem(scan, reference, brush=QColor(*DEFECT, 50)))
            self.name_axes(f"Across {defect.kind} {defect.number}, {unit}", f"Height, {unit}", look)


class Histogram(_Plot):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "There is no result yet.")

    def subject(self) -> Result | None:
        return self._document.analysis.result

    def draw(self, unit: str, look: theme.Theme) -> None:
        if (result := self.subject()) is None:
            return
        step = 1 + len(result.labels) // MOST_COUNTED
        assessed, threshold = result.assessed[::step], result.facts.detectable_depth
        deviation, flagged = result.deviation[::step][assessed], result.labels[::step][assessed]
        reach = 1.05 * max(float(np.abs(deviation).max(initial=0)), threshold) or 1.0
        top = 1.0
        for name, values, colour in (
            ("Sound", deviation[~flagged], QColor(look.muted)),
            ("Defect", deviation[flagged], QColor(*DEFECT)),
        ):
            counts, edges = np.histogram(values, BINS, (-reach, reach))
            heights = np.log10(1 + step * counts)
            top = max(top, heights.max())
            colour.setAlpha(190)
            self.plot.plot(
                edges, heights, stepMode="center", fillLevel=0, brush=colour, pen=colour, name=name
            )
        pen = pg.mkPen(look.accent, width=1.5, style=Qt.PenStyle.DashLine)
        lines = np.repeat([-threshold, threshold], 2), [0, top, 0, top]
        self.plot.plot(*lines, connect="pairs", pen=pen, name=f"±{text.number(threshold, 2)}")
        ticks = [(np.log10(1 + 10**power), f"{10**power:,}") for power in range(1, int(top) + 1)]
        self.plot.getAxis("left").setTicks([ticks])
        self.name_axes(f"Deviation, {unit}", "Points", look)
