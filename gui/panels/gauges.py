"""The gauges that were laid, with their readings."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy, QWidget

from rakelight.gui.commands.measuring import Measuring
from rakelight.gui.document import Document
from rakelight.gui.widgets.parts import STRETCH, column, label, row, tool

CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class GaugePanel(QWidget):
    def __init__(self, document: Document, measuring: Measuring) -> None:
        super().__init__()
        self._document = document
        self.list = QListWidget()
        self.list.setAccessibleName("Gauges")
        self.list.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemSelectionChanged.connect(self._on_selection)
        self.list.itemChanged.connect(self._on_tick)
        tools = row(
            *(tool(action, Qt.ToolButtonStyle.ToolButtonTextUnderIcon) for action in measuring.gauges)
        )
        remove = tool(measuring.remove, Qt.ToolButtonStyle.ToolButtonTextOnly)
        layout = column(
            tools, self.list, label("Ticked gauges go in the report.", "note"), row(STRETCH, remove)
        )
        layout.setStretchFactor(self.list, 1)
        self.setLayout(layout)
        for changed in (document.changed, document.readings.changed, document.selection.changed):
            changed.connect(self._refresh)

    def _refresh(self) -> None:
        document = self._document
        gauges = document.state.record.gauges if document.is_open else ()
        with QSignalBlocker(self.list):
            while self.list.count() > len(gauges):
                self.list.takeItem(len(gauges))
            for place, gauge in enumerate(gauges):
                entry = self.list.item(place) if place < self.list.count() else QListWidgetItem(self.list)
                reading = document.reading(place)
                words = reading.words(document.scan.unit) if reading else "…"
                entry.setText(f"{gauge.kind.capitalize()} {place + 1}\n{words}")
                entry.setCheckState(CHECKED if gauge.reported else UNCHECKED)
            self.list.setCurrentRow(-1 if document.selection.gauge is None else document.selection.gauge)

    def _on_selection(self) -> None:
        if chosen := self.list.selectedIndexes():
            self._document.selection.select(gauge=chosen[0].row())

    def _on_tick(self, entry: QListWidgetItem) -> None:
        gauges, place = list(self._document.state.record.gauges), self.list.row(entry)
        gauges[place] = gauges[place].changed(reported=entry.checkState() == CHECKED)
        self._document.amend("Choose gauges for the report", gauges=gauges)
