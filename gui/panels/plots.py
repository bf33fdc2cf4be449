"""Sections of defects and gauges, the profile along a pipe, and the histogram of deviations.

Curves are made once and given new data. A discarded one would be left to Python's garbage collector,
which may run on the worker, where destroying a Qt object can crash the program.
"""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from rakelight.core.defects.defect import Section
from rakelight.core.inspection.judging.items import Item
from rakelight.core.inspection.maps.sections import curves, turns_a_corner, without_form
from rakelight.core.inspection.measuring.pipe import axial_profile
from rakelight.core.inspection.numbers import shown_unit, with_unit
from rakelight.core.report.wording import design_groups
from rakelight.gui import theme
from rakelight.gui.derived import Derived
from rakelight.gui.document import Document
from rakelight.gui.viewer.views import DEFECT, Colour
from rakelight.gui.widgets.parts import label
from rakelight.gui.widgets.plot import plot_widget, title_axes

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
        self.plot = plot_widget()
        self.plot.setMouseEnabled(False, False)
        self._legend: dict[pg.PlotDataItem, str] = {}
        self.hint = hint = label(when_empty, "note", wrap=True)
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        hint.setMargin(10)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(hint)
        self._pages.addWidget(self.plot)
        document.changed.connect(self._refresh)
        document.selection.changed.connect(self._refresh)

    def curve(self, name: str, colour: Colour, dashed: bool = False, width: float = 1.5) -> pg.PlotDataItem:
        """Its name goes above the plot, where it can hide no data."""
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        pen = pg.mkPen(colour, width=width * self.devicePixelRatioF(), style=style)
        curve = self.plot.plot(pen=pen, antialias=True)
        self._legend[curve] = f"<b style='color: rgb{colour}'>{'– –' if dashed else '——'}</b> {name}"
        return curve

    def subject(self) -> object:
        """What there is to draw, or None."""
        raise NotImplementedError

    def draw(self, unit: str, factor: float) -> tuple[str, str] | None:
        """Lengths times `factor` are in `unit`. Returns the titles of the axes, if it drew anything."""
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
        entries = (words for curve, words in self._legend.items() if curve.isVisible())
        self.plot.setTitle(
            ("&nbsp;" * 3).join(entries), color=look.muted, size=f"{self.font().pointSize()}pt"
        )
        title_axes(self.plot, titles or (), look)


class _CutPlot(_Plot):
    """Heights of the scan against what it is compared with."""

    def __init__(self, document: Document, when_empty: str) -> None:
        super().__init__(document, when_empty)
        self.scan, self.reference = self.curve("Scan", DEFECT), self.curve("Reference", GREY, dashed=True)
        self.edge, self.twins = self.curve("Straightedge", GREY), self.curve("Like places", BLUE, width=0.7)
        self.twins.setZValue(-1)
        self._filled = [self.plot.plot(pen=pg.mkPen(QColor(0, 0, 0, 0))) for _ in range(2)]
        self.plot.addItem(pg.FillBetweenItem(*self._filled, brush=QColor(*DEFECT, 50)))

    def show_cut(self, cut: Section, factor: float, straightedge: bool = False) -> None:
        """Lines break where the scan has a gap."""
        scan, reference, *twins = factor * curves(cut)
        self.scan.setData(*scan.T, connect="finite")
        for curve, shown in ((self.reference, not straightedge), (self.edge, straightedge)):
            curve.setData(*reference.T, connect="finite")
            curve.setVisible(shown)
        apart = np.reshape([np.r_[twin, [(np.nan, np.nan)]] for twin in twins], (-1, 2))
        self.twins.setData(*apart.T, connect="finite")
        self.twins.setVisible(bool(twins))
        known = np.isfinite(scan + reference).all(axis=1)
        for curve, line in zip(self._filled, (scan, reference), strict=True):
            curve.setData(*line[known].T)


class SectionPlot(_CutPlot):
    HINT = "Select a defect to see the section through its deepest point, or press H to draw one."

    def __init__(self, document: Document) -> None:
        super().__init__(document, self.HINT)
        document.readings.changed.connect(self._refresh)

    def subject(self) -> object:
        document, selection = self._document, self._document.selection
        return selection.current, document.reading(selection.gauge), document.state.record.without_form

    def draw(self, unit: str, factor: float) -> tuple[str, str] | None:
        document = self._document
        item, reading = document.selection.current, document.reading(document.selection.gauge)
        if reading and reading.section:
            cut, title = reading.section, f"Along the {reading.gauge.kind}"
        elif item and item.defect:
            cut, title = item.defect.section, f"Across {item.kind or 'suspect'} {item.label}"
        else:
            self.hint.setText(_about(item, document) if item else self.HINT)
            return None
        level, straightedge = (
            document.state.record.without_form,
            bool(reading and reading.gauge.kind == "straightedge"),
        )
        # Exaggerated heights would make a scribble of a mark at an edge.
        level = level or (not reading and turns_a_corner(cut))
        self.show_cut(without_form(cut) if level else cut, factor, straightedge)
        return f"{title}, {unit}", f"{'Deviation' if level else 'Height'}, {unit}"


def _about(item: Item, document: Document) -> str:
    """What has no section, such as a feature."""
    findings = document.analysis.latest
    if item.state == "design" and findings:
        return f"Taken as design: {design_groups(findings).get(item.number)}.\n\nPress C to make it a defect."
    size = (
        f"{item.state.capitalize()} {item.label} stands out by {with_unit(item.depth, document.scan.unit)}."
    )
    return f"{size} {item.reason}" + "\n\nPress C to confirm it as a defect, or X to dismiss it." * (
        item.state == "suspect"
    )


class AxialPlot(_CutPlot):
    """Of the selected defect, or else of the whole pipe."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "There is no result yet.")
        self._whole = Derived[Section](document.runner, "Following the axis")
        self._whole.changed.connect(self._refresh)
        document.opened.connect(self._whole.clear)

    def subject(self) -> object:
        findings, points = self._document.analysis.findings, self._document.scan.points
        if findings and (pipe := findings.pipe):
            self._whole.ask(findings, lambda: axial_profile(points, pipe, findings.result))
        return self._document.selection.current, self._whole.value

    def draw(self, unit: str, factor: float) -> tuple[str, str] | None:
        findings, item = self._document.analysis.latest, self._document.selection.current
        place = findings.on_pipe.get(item.number) if findings and item and item.is_defect else None
        if (cut := place.profile if place else self._whole.value) is None:
            return None
        self.show_cut(cut, factor)
        return (
            f"{f'No. {item.label}' if item and place else 'The pipe'} along the axis, {unit}",
            f"Deepest, {unit}",
        )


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
        result = result.sampled.result if result.sampled else result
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
