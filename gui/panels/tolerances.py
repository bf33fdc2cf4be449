"""The limits that the part is judged by, its verdict, and the inspector's notes."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QGridLayout, QPlainTextEdit, QSizePolicy, QWidget

from rakelight.core.errors import RakelightError
from rakelight.core.inspection import numbers
from rakelight.core.inspection.tolerances import KINDS, Tolerances
from rakelight.gui.document import Document
from rakelight.gui.widgets.number_edit import NumberEdit
from rakelight.gui.widgets.parts import STRETCH, column, label, row, say, set_role

UNITS = {"mm": "mm", "mm2": "mm²", "percent": "%"}
"""By the last word of a tolerance's name."""
FIELDS = {name: field for name, field in Tolerances.model_fields.items() if name not in KINDS}


class TolerancePanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._shown: Tolerances | None = None
        self.boxes: dict[str, NumberEdit] = {}
        form = QGridLayout()
        for line, (name, field) in enumerate(FIELDS.items()):
            box = self.boxes[name] = NumberEdit(name, str(field.title), "none", field.description)
            box.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 9))
            box.editingFinished.connect(partial(self._on_entered, name))
            for place, widget in enumerate(
                (label(str(field.title)), box, label(UNITS.get(name.split("_")[-1], ""), "note"))
            ):
                form.addWidget(widget, line, place)
        form.setColumnStretch(0, 1)
        form.setVerticalSpacing(4)
        self.fault = label(role="notice", wrap=True)
        self.verdict = label(role="waiting")
        self.reason = label(role="note", wrap=True)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.reason.setMinimumHeight(2 * self.fontMetrics().height())
        self.notes = QPlainTextEdit(placeholderText="Notes for the report", tabChangesFocus=True)
        self.notes.setAccessibleName("Notes for the report")
        self.notes.setMinimumHeight(2 * self.fontMetrics().height())
        self.notes.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.notes.textChanged.connect(lambda: document.update(notes=self.notes.toPlainText()))
        verdict = row(label("The part", "heading"), STRETCH, self.verdict)
        layout = column(verdict, self.reason, form, self.fault, self.notes, gap=6)
        layout.setStretchFactor(self.notes, 1)
        self.setLayout(layout)
        self.fault.hide()
        document.changed.connect(self._refresh)

    def _on_entered(self, name: str) -> None:
        box, tolerances = self.boxes[name], self._document.state.tolerances
        try:
            value = box.value()
            tolerances = tolerances.changed(**{name: FIELDS[name].default if value is None else value})
        except RakelightError as error:
            say(self.fault, str(error).replace(name, box.accessibleName()))
        else:
            self.fault.hide()
        box.set_value(getattr(tolerances, name))  # a box never shows a limit that is not in force
        self._document.update(tolerances=tolerances)

    def _refresh(self) -> None:
        state, findings = self._document.state, self._document.analysis.findings
        if state.tolerances != self._shown:
            self._shown = state.tolerances
            for name, box in self.boxes.items():
                box.set_value(getattr(state.tolerances, name))
        if state.notes != self.notes.toPlainText():
            with QSignalBlocker(self.notes):
                self.notes.setPlainText(state.notes)
        self.reason.setEnabled(findings is not None)
        self.verdict.setText(findings.verdict.outcome.capitalize() if findings else "…")
        set_role(self.verdict, findings.verdict.outcome if findings else "waiting")
        if findings:
            small = (
                f" Too small to report: {numbers.counted(findings.too_small, 'mark')}."
                if findings.too_small
                else ""
            )
            self.reason.setText((findings.verdict.reason or "It is within every tolerance.") + small)
        elif self._document.analysis.result is None:
            self.reason.clear()
