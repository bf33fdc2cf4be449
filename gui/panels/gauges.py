"""The gauges that were laid, with their readings."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QFormLayout, QGridLayout, QListWidget, QListWidgetItem, QSizePolicy, QWidget

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.measuring.gauge import Gauge
from rakelight.core.inspection.numbers import limit_unit
from rakelight.core.report.wording import gauge_limits
from rakelight.gui.commands.measuring import Measuring
from rakelight.gui.document import Document
from rakelight.gui.widgets.number_edit import NumberEdit
from rakelight.gui.widgets.parts import STRETCH, column, label, row, say, tool

CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked
SIZES = {
    "limit_mm": ("Upper limit", "The part fails if the selected gauge reads more."),
    "nominal_mm": ("Nominal", "The distance on the drawing."),
    "lower_limit_mm": ("Lower limit", "The part fails if the distance is less."),
}
"""Title and hint. Only a distance has the last two."""


class GaugePanel(QWidget):
    def __init__(self, document: Document, measuring: Measuring) -> None:
        super().__init__()
        self._document = document
        self.list = QListWidget()
        self.list.setAccessibleName("Gauges")
        self.list.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setWordWrap(True)
        self.list.setMinimumHeight(4 * self.fontMetrics().height())
        self.list.itemSelectionChanged.connect(self._on_selection)
        self.list.itemChanged.connect(self._on_tick)
        tools = QGridLayout()
        tools.setSpacing(0)
        for place, action in enumerate(measuring.gauges):
            tools.addWidget(tool(action, Qt.ToolButtonStyle.ToolButtonTextBesideIcon), *divmod(place, 2))
        remove = tool(measuring.remove, Qt.ToolButtonStyle.ToolButtonTextOnly)
        self.boxes = {
            name: NumberEdit(f"gauge_{name}", title, "none", tip) for name, (title, tip) in SIZES.items()
        }
        self.units, self._form = {name: label(role="note") for name in SIZES}, QFormLayout(verticalSpacing=2)
        for name, box in self.boxes.items():
            box.editingFinished.connect(partial(self._on_entered, name))
            self._form.addRow(SIZES[name][0], row(box, self.units[name]))
        self._limited: tuple[int | None, Gauge | None, str | None] = None, None, None
        """The place of the gauge whose limits are in the boxes, that gauge, and the scan's unit."""
        self.fault = label(role="notice", wrap=True)
        self.list.setToolTip("Gauges that are ticked or have a limit go in the report.")
        layout = column(tools, self.list, self._form, self.fault, row(STRETCH, remove))
        self.fault.hide()
        layout.setStretchFactor(self.list, 1)
        self.setLayout(layout)
        self._show_limits()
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
        selected = None if at is None or at >= len(gauges) else gauges[at]
        if (chosen := (at, selected, document.scan.unit if document.is_open else None)) != self._limited:
            self._limited = chosen
            self._show_limits()

    def _judgement(self, place: int) -> str:
        findings, gauge = self._document.analysis.findings, self._document.state.record.gauges[place]
        if not gauge.has_limit:
            return ""
        outcome = findings.gauge_verdicts[place + 1].outcome if findings else "…"
        return f" {gauge_limits(gauge, self._document.scan.unit)}: {outcome}"

    def _show_limits(self) -> None:
        _, gauge, unit = self._limited
        symbol, size = limit_unit(unit)
        for line, (name, box) in enumerate(self.boxes.items()):
            box.set_scaled(getattr(gauge, name, None), size)
            box.setEnabled(gauge is not None)
            self.units[name].setText(symbol)
            self._form.setRowVisible(line, not line or (gauge is not None and gauge.kind == "distance"))

    def _on_entered(self, name: str) -> None:
        (place, gauge, unit), gauges = self._limited, list(self._document.state.record.gauges)
        if gauge and place is not None:
            try:
                gauges[place] = gauge.changed(**{name: self.boxes[name].scaled_value(limit_unit(unit)[1])})
            except RakelightError as error:
                say(self.fault, str(error).replace(name, SIZES[name][0]))
            else:
                self.fault.hide()
                self._document.amend("Limit a gauge", gauges=gauges)
            self._show_limits()  # A box never shows a limit that is not in force.

    def _on_selection(self) -> None:
        if chosen := self.list.selectedIndexes():
            self._document.selection.select(gauge=chosen[0].row())

    def _on_tick(self, entry: QListWidgetItem) -> None:
        gauges, place = list(self._document.state.record.gauges), self.list.row(entry)
        gauges[place] = gauges[place].changed(reported=entry.checkState() == CHECKED)
        self._document.amend("Choose gauges for the report", gauges=gauges)
