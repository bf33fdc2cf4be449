"""The middle of the window: the part, its flat map and their key, linked to the document."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QSplitter, QWidget

from rakelight.gui.document import Document
from rakelight.gui.viewer import views
from rakelight.gui.viewer.flat_view import FlatView
from rakelight.gui.viewer.legend import Legend
from rakelight.gui.viewer.markers import Marked
from rakelight.gui.viewer.pointer import Pointer
from rakelight.gui.viewer.viewer import Viewer
from rakelight.gui.widgets.banner import Banner
from rakelight.gui.widgets.parts import column


class Stage(QWidget):
    """The banner and the legend have room of their own, so they cover neither the part nor each other."""

    hovered = Signal(object)
    """Carries the row of a point, or None."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.viewer, self.flat, self.legend, self.banner = (
            Viewer(self),
            FlatView(document),
            Legend(),
            Banner(),
        )
        self.pointer = Pointer(self.viewer)
        self._split = QSplitter(childrenCollapsible=False)
        self._split.addWidget(self.viewer.widget)
        self._split.addWidget(self.flat)
        self.flat.hide()
        layout = column(self.banner, self._split, self.legend, gap=0)
        layout.setStretchFactor(self._split, 1)
        self.setLayout(layout)

        selection = document.selection
        document.opened.connect(self._on_opened)
        document.changed.connect(self._on_changed)
        for changed in (selection.changed, selection.listed_changed, document.readings.changed):
            changed.connect(self._mark)
        selection.visited.connect(self.viewer.fly_to)
        self.viewer.look_changed.connect(self._describe)
        self.flat.shown.connect(self._describe)
        self.legend.range_set.connect(lambda to: document.amend("Set the colour range", colour_range=to))
        self.pointer.clicked.connect(self._on_click)
        self.pointer.hovered.connect(self.hovered)
        self.pointer.hovered.connect(self.flat.point_out)
        self.flat.clicked.connect(self._on_map_click)
        self.flat.hovered.connect(self.hovered)
        self.flat.hovered.connect(self.viewer.point_out)

    def show_map(self, shown: bool) -> None:
        self.flat.setVisible(shown)
        self._split.setSizes([self.width() // 2] * 2)

    def fit(self) -> None:
        self.viewer.fit()
        self.flat.fit()

    def _on_opened(self) -> None:
        self.banner.hide()
        self._on_changed()
        if camera := self._document.state.camera:
            self.viewer.restore(camera)

    def _on_changed(self) -> None:
        scene = self._document.scene
        if scene and scene is not self.viewer.scene:
            self.viewer.show(scene)
            self._describe()
        self._mark()

    def _describe(self) -> None:
        if self._document.scene:
            scene = self._document.scene.drawn
            view = self.viewer.look.view
            ramp = views.colouring(scene, view).ramp
            if ramp is None and scene.result and not self.flat.isHidden():
                ramp = replace(views.deviation_ramp(scene), title="Map")
            self.legend.describe(
                views.swatches(scene, view), ramp, scene.unit, self._document.scene.colour_range
            )

    def _mark(self) -> None:
        document, selection = self._document, self._document.selection
        items = document.analysis.latest.items if document.analysis.latest else ()
        marked = Marked(
            items, selection.listed, selection.items, document.readings.value or (), selection.gauge
        )
        if marked != self.viewer.marked:
            self.viewer.mark(marked)
            self.flat.mark(marked)

    def _on_click(self, row: int | None) -> None:
        """With Ctrl, a click adds to the selection or takes from it."""
        findings, selection = self._document.analysis.latest, self._document.selection
        item = findings.item_among(np.array([row])) if findings and row is not None else None
        if not QApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier:
            selection.select(item)
        elif item:
            selection.toggle(item)

    def _on_map_click(self, row: int | None) -> None:
        if self.pointer.picking:
            self.pointer.pick(row)
            return
        self._on_click(row)
        if item := self._document.selection.current:
            self.viewer.fly_to(item)
        elif row is not None:
            self.viewer.fly_to_point(row)
