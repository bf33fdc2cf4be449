"""The scan's name, size and unit, and what the user should know about how it was read."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from rakelight.core.inspection import numbers
from rakelight.core.report import wording
from rakelight.core.scan import MILLIMETRES_PER_UNIT
from rakelight.gui.document import Document
from rakelight.gui.widgets.parts import STRETCH, choose, chooser, column, label, row, say


class ScanFacts(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.title = label("No scan", "heading", wrap=True)
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.facts = label(role="note", wrap=True)
        self.nominal = label(role="note", wrap=True)
        self.notices = label(role="notice", wrap=True)
        self.unit = chooser("unit", [(unit, unit) for unit in MILLIMETRES_PER_UNIT], document.set_unit)
        self.unit.setPlaceholderText("unknown")
        self.unit.setCurrentIndex(-1)
        self.unit.setToolTip(
            "The unit of the scan's coordinates. Choosing one names it; nothing is rescaled."
        )
        units = [(None, "from file, or as scan"), *((unit, unit) for unit in MILLIMETRES_PER_UNIT)]
        self.nominal_unit = chooser("nominal_unit", units, self._set_nominal_unit)
        self.nominal_unit.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.nominal_unit.setToolTip("The unit of the nominal's coordinates, whatever its file states.")
        self._nominal_row = QWidget()
        self._nominal_row.setLayout(layout := row(label("Unit of the nominal", "note"), self.nominal_unit))
        layout.setStretch(1, 1)
        self.extent = label(role="note")
        self.setLayout(
            column(
                self.title,
                row(self.extent, STRETCH, self.unit),
                self.facts,
                self.nominal,
                self._nominal_row,
                self.notices,
                gap=2,
            )
        )
        self.nominal.hide()
        self._nominal_row.hide()
        self.notices.hide()
        document.changed.connect(self._refresh)

    def _set_nominal_unit(self, unit: str | None) -> None:
        edits = self._document.state.edits
        if edits.nominal:
            self._document.edit("Set the nominal's unit", edits.against(edits.nominal.with_unit(unit)))

    def _refresh(self) -> None:
        document = self._document
        scan, result = document.scan, document.analysis.result
        self.title.setText(document.state.scan.title)
        symbol, factor = numbers.shown_unit(scan.unit)
        sides = " × ".join(numbers.figure(side * factor) for side in document.engine.surface.extent)
        self.extent.setText(sides if factor == 1 else f"{sides} {symbol}")
        if scan.unit:
            choose(self.unit, scan.unit)
        else:
            self.unit.setCurrentIndex(-1)
        facts = numbers.counted(len(scan), "point")
        if scan.faces is not None:
            facts = numbers.counted(len(scan.faces), "triangle")
        if result:
            facts += ", sampled" if result.sampled else ","
            facts += f" {numbers.with_unit(result.facts.spacing, scan.unit)} apart"
        routine = list(filter(wording.ROUTINE.search, scan.notices))
        noise = [f"Noise: {numbers.with_unit(result.facts.noise, scan.unit)}"] if result else []
        self.facts.setText(facts)
        self.facts.setToolTip("\n".join(noise + routine))
        fit, source, form = result and result.fit, document.state.edits.nominal, document.state.settings.form
        chosen = source.title if source else form and f"the best {form}"
        words = wording.compared(fit, scan.unit) if fit and chosen else chosen and f"Nominal: {chosen}"
        say(self.nominal, words or "")
        lot = source and not source.trusted  # It has the scan's unit, and its caveat is beside the verdict.
        self._nominal_row.setVisible(source is not None and not lot)
        choose(self.nominal_unit, source and source.parts[0].read.unit)
        say(self.notices, "\n".join(notice for notice in scan.notices if notice not in routine))
