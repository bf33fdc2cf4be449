"""The limits that the part is judged by, and its verdict."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from rakelight.core.errors import RakelightError
from rakelight.core.inspection import numbers
from rakelight.core.inspection.tolerances import KINDS, Limits, Tolerances, unit_of
from rakelight.gui.document import Document
from rakelight.gui.panels.reasons import Reasons
from rakelight.gui.widgets.fold import Fold
from rakelight.gui.widgets.number_edit import NumberEdit
from rakelight.gui.widgets.parts import STRETCH, chooser, column, label, row, say, set_role
from rakelight.gui.widgets.verdict import show_verdict

FIELDS = {name: field for name, field in Tolerances.model_fields.items() if name not in KINDS}
FURTHER = FIELDS.keys() - Limits.model_fields.keys()
"""The limits on the part as a whole, which are folded away unless one is set."""


class TolerancePanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._shown: tuple[Tolerances, str | None, str | None] | None = None
        self.boxes: dict[str, NumberEdit] = {}
        self.units = {name: label(role="note") for name in FIELDS}
        self.kind = chooser(
            "limits_for", [(None, "Every kind"), *((kind, "") for kind in KINDS)], self._on_kind
        )
        self.kind.setToolTip("A limit for one kind of defect replaces that for every kind")
        first, further = QGridLayout(), QGridLayout()
        for name, field in FIELDS.items():
            form = further if name in FURTHER else first
            box = self.boxes[name] = NumberEdit(name, str(field.title), "none", field.description)
            box.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 7))
            box.editingFinished.connect(partial(self._on_entered, name))
            line = form.count() // 3
            for place, widget in enumerate((label(str(field.title), wrap=True), box, self.units[name])):
                form.addWidget(widget, line, place)
        for form in (first, further):
            form.setColumnStretch(0, 1)
            form.setColumnMinimumWidth(2, self.fontMetrics().horizontalAdvance("mm²"))
            form.setVerticalSpacing(2)
        self.more = Fold("More limits", further)
        self.fault = label(role="notice", wrap=True)
        self.verdict = label(role="waiting")
        self.reasons = Reasons(document)
        verdict = row(label("Verdict", "heading"), STRETCH, self.verdict)
        limits = row(label("Limits for", "heading"), self.kind)
        self.setLayout(column(verdict, self.reasons, limits, first, self.more, self.fault, STRETCH))
        self.fault.hide()
        document.changed.connect(self._refresh)

    def _on_kind(self, kind: str | None) -> None:
        self._refresh()

    def _on_entered(self, name: str) -> None:
        box, tolerances = self.boxes[name], self._document.state.tolerances
        try:
            value = box.scaled_value(unit_of(name, self._document.scan.unit)[1])
            changes = {name: FIELDS[name].default if value is None else value}
            if (kind := self.kind.currentData()) and name in Limits.model_fields:
                own = (getattr(tolerances, kind) or Limits()).changed(**changes)
                changes = {kind: own if own.stated else None}
            tolerances = tolerances.changed(**changes)
        except RakelightError as error:
            say(self.fault, str(error).replace(name, box.accessibleName()))
        else:
            self.fault.hide()
        self._document.change("Change a limit", tolerances=tolerances)
        self._show_limits(tolerances)  # a box never shows a limit that is not in force

    def _show_limits(self, tolerances: Tolerances) -> None:
        kind, unit = self.kind.currentData(), self._document.scan.unit
        self._shown = tolerances, kind, unit
        if any(getattr(tolerances, name) != FIELDS[name].default for name in FURTHER):
            self.more.toggle.setChecked(True)
        for name, box in self.boxes.items():
            value, general = getattr(tolerances, name), None
            if kind and name in Limits.model_fields:
                value, general = getattr(getattr(tolerances, kind), name, None), value
            symbol, size = unit_of(name, unit)
            self.units[name].setText(symbol)
            box.set_scaled(value, size)
            box.setPlaceholderText("none" if general is None else numbers.plain(general / size, 6))
        for place, each in enumerate(KINDS, 1):
            self.kind.setItemText(
                place, each.capitalize() + (" (own limits)" if getattr(tolerances, each) else "")
            )

    def _refresh(self) -> None:
        state, findings = self._document.state, self._document.analysis.findings
        if (state.tolerances, self.kind.currentData(), self._document.scan.unit) != self._shown:
            self._show_limits(state.tolerances)
        if findings:
            show_verdict(self.verdict, findings, state.record)
        else:
            self.verdict.setText("…")
            set_role(self.verdict, "waiting")
