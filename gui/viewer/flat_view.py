"""The flat map beside the 3D view. Each shows the other's cursor and selection."""

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from rakelight.core.inspection.judging.items import Mark
from rakelight.core.inspection.numbers import shown_unit
from rakelight.gui import theme
from rakelight.gui.derived import Derived
from rakelight.gui.document import Document
from rakelight.gui.viewer import views
from rakelight.gui.viewer.markers import Marked, uncrowded
from rakelight.gui.widgets.parts import column
from rakelight.gui.widgets.plot import plot_widget, title_axes

if TYPE_CHECKING:
    from rakelight.core.inspection.findings import Findings
    from rakelight.core.inspection.maps.flat_map import FlatMap
    from rakelight.core.support.arrays import Floats

MOST_PLACED = 300
"""Regions that can get a number on the map."""


class FlatView(QWidget):
    """Its items are made once, as those of the plots are."""

    clicked = Signal(object)
    hovered = Signal(object)
    """Both carry the row of a point, or None."""
    shown = Signal(bool)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setAccessibleName("Flat map")
        self._document, self._marked, self._factor = document, Marked(), 1.0
        self._drawn: tuple[object, ...] = ()
        self._area = QRectF()
        self.flat = Derived["FlatMap"](document.runner, "Drawing the map")
        self.plot = plot_widget()
        self.plot.setAspectLocked(True)
        self.plot.invertY(True)
        self.image = pg.ImageItem(axisOrder="row-major")
        self.rings = pg.ScatterPlotItem(pxMode=False, brush=None, pen=pg.mkPen(views.SELECTED, width=2))
        self.cross = pg.ScatterPlotItem(symbol="+", size=16, brush="k", pen="w")
        self._labels: list[pg.TextItem] = []
        self._placed: tuple[list[str], Floats] = [], np.empty((0, 2))
        for item in (self.image, self.rings, self.cross):
            self.plot.addItem(item)
        self.setLayout(column(self.plot))
        self.plot.scene().sigMouseMoved.connect(self._on_move)
        self.plot.scene().sigMouseClicked.connect(self._on_click)
        self.plot.getViewBox().sigTransformChanged.connect(self._number)
        self.flat.changed.connect(self._draw)
        document.opened.connect(self.flat.clear)
        document.changed.connect(self._refresh)

    def mark(self, marked: Marked) -> None:
        self._marked = marked
        self._annotate()

    def point_out(self, row: int | None) -> None:
        flat = self.flat.value
        place = flat.places[[row]] if flat and row is not None else np.empty((0, 2))
        self.cross.setData(pos=self._factor * place[np.isfinite(place[:, 0])])

    def fit(self) -> None:
        if not self._area.isEmpty():
            self.plot.setRange(self._area, padding=0.03)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        self.shown.emit(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.shown.emit(not self.isHidden())

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._draw()

    def _refresh(self) -> None:
        document = self._document
        if self.isVisible() and (findings := document.analysis.findings):
            points = document.scan.points
            self.flat.ask(findings, lambda: _map_of(points, findings))
            self._draw()
        elif not (self.isVisible() and document.analysis.result):
            self.flat.clear()

    def _draw(self) -> None:
        flat, scene, look = self.flat.value, self._document.scene, theme.current()
        if flat is None or scene is None or scene.result is None or scene.findings is None:
            self._drawn, self._area = (), QRectF()
            self.image.clear()
        elif self._drawn != (drawn := (flat, scene.colours, scene.unit, look)):
            self._drawn = drawn
            symbol, self._factor = shown_unit(scene.unit)
            deviation, outlines = flat.with_suspects(scene.findings)
            colours = views.deviation_ramp(scene)(np.nan_to_num(deviation))
            colours[np.isnan(deviation)] = views.NOT_ASSESSED[0]
            colours[outlines] = views.MARKS[Mark.SUSPECT][1]
            self.image.setImage(np.dstack([colours, (flat.rows >= 0) * np.uint8(255)]), autoLevels=False)
            area, self._area = self._area, QRectF(*(self._factor * np.r_[flat.corner, flat.size]))
            self.image.setRect(self._area)
            if area != self._area:
                self.fit()
            hours = [(self._factor * down, name) for down, name in flat.hours()]
            self.plot.getAxis("left").setTicks([hours] if flat.radius else None)
            titles = (f"Along the axis, {symbol}", "Clock") if flat.radius else (symbol, symbol)
            title_axes(self.plot, titles, look)
        self._annotate()

    def _annotate(self) -> None:
        flat = self.flat.value
        count = len(self._marked.selected)  # They come first.
        items = self._marked.by_priority()[: count + MOST_PLACED] if flat else []
        places = self._factor * np.reshape([flat.place_of(item.indices) for item in items if flat], (-1, 2))
        sizes = [self._factor * (1.3 * item.length + 4 * flat.cell) for item in items[:count] if flat]
        self.rings.setData(pos=places[:count], size=sizes)
        self._placed = [item.label for item in items], places
        self._number()

    def _number(self) -> None:
        """What matters at this zoom."""
        (labels, places), box = self._placed, self.plot.getViewBox()
        low, high = np.transpose(box.viewRange())
        shown = np.flatnonzero(((places >= low) & (places <= high)).all(axis=1))
        pixels = (places[shown] - low) * (box.width(), box.height()) / (high - low)
        shown = shown[uncrowded(pixels, int(np.sum(shown < len(self._marked.selected))))]
        while len(self._labels) < len(shown):
            self._labels.append(pg.TextItem(color=(20, 24, 30), anchor=(-0.1, 1), fill=(255, 255, 255, 150)))
            self._labels[-1].textItem.document().setDocumentMargin(1)
            self.plot.addItem(self._labels[-1], ignoreBounds=True)
        for number, text in enumerate(self._labels):
            text.setVisible(number < len(shown))
        for text, at in zip(self._labels, shown, strict=False):
            text.setText(labels[at])
            text.setPos(*places[at])

    def _row_at(self, position: QPointF) -> int | None:
        place = self.plot.getViewBox().mapSceneToView(position) / self._factor
        return self.flat.value.row_at(place.x(), place.y()) if self.flat.value else None

    def _on_move(self, position: QPointF) -> None:
        self.hovered.emit(self._row_at(position))

    def _on_click(self, event: "pg.GraphicsScene.mouseEvents.MouseClickEvent") -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(self._row_at(event.scenePos()))


def _map_of(points: "Floats", findings: "Findings") -> "FlatMap":
    from rakelight.core.inspection.maps.flat_map import flat_map

    return flat_map(points, findings)
