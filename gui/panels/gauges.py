"""The gauges that were laid, with their readings."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy, QWidget

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.measuring.gauge import Gauge
from rakelight.core.inspection.numbers import as_limit, limit_unit
from rakelight.gui.commands.measuring import Measuring
from rakelight.gui.document import Document
from rakelight.gui.widgets.number_edit import NumberEdit
from rakelight.gui.widgets.parts import STRETCH, column, label, row, say, tool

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
        tip = "The part fails if the selected gauge reads more. Empty, it does not count in the verdict."
        self.limit, self.unit = NumberEdit("gauge_limit", "Limit", "none", tip), label(role="note")
        self.limit.editingFinished.connect(self._on_limit)
        self._limited: tuple[int, Gauge, str | None] | None = None
        """The place of the gauge whose limit is in the box, that gauge, and the scan's unit."""
        self.fault = label(role="notice", wrap=True)
        note = label("Gauges that are ticked or have a limit go in the report.", "note", wrap=True)
        limit = row(label("Limit"), self.limit, self.unit)
        layout = column(tools, self.list, limit, self.fault, note, row(STRETCH, remove))
        self.fault.hide()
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
                entry.setText(f"{gauge.title(place + 1)}{self._judgement(place)}\n{words}")
                entry.setCheckState(CHECKED if gauge.reported else UNCHECKED)
            self.list.setCurrentRow(-1 if document.selection.gauge is None else document.selection.gauge)
        at = document.selection.gauge
        chosen = None if at is None or at >= len(gauges) else (at, gauges[at], document.scan.unit)
        self.limit.setEnabled(chosen is not None)
        if chosen != self._limited:
            self._limited = chosen
            self._show_limit()

    def _judgement(self, place: int) -> str:
        findings = self._document.analysis.findings
        if (limit := self._document.state.record.gauges[place].limit_mm) is None:
            return ""
        outcome = findings.gauge_verdicts[place + 1].outcome if findings else "…"
        return f" ≤ {as_limit(limit, self._document.scan.unit)}: {outcome}"

    def _show_limit(self) -> None:
        symbol, size = limit_unit(self._limited and self._limited[2])
        self.limit.set_scaled(self._limited and self._limited[1].limit_mm, size)
        self.unit.setText(symbol)

    def _on_limit(self) -> None:
        if self._limited:
            (place, gauge, unit), gauges = self._limited, list(self._document.state.record.gauges)
            try:
                gauges[place] = gauge.changed(limit_mm=self.limit.scaled_value(limit_unit(unit)[1]))
            except RakelightError as error:
                say(self.fault, str(error).replace("limit_mm", "Limit"))
            else:
                self.fault.hide()
                self._document.amend("Limit a gauge", gauges=gauges)
            self._show_limit()  # The box never shows a limit that is not in force.

    def _on_selection(self) -> None:
        if chosen := self.list.selectedIndexes():
            self._document.selection.select(gauge=chosen[0].row())

    def _on_tick(self, entry: QListWidgetItem) -> None:
        gauges, place = list(self._document.state.record.gauges), self.list.row(entry)
        gauges[place] = gauges[place].changed(reported=entry.checkState() == CHECKED)
        self._document.amend("Choose gauges for the report", gauges=gauges)
