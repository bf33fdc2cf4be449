"""Whose part it is, the inspector's notes, and the signature."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from rakelight.core.inspection.record import DETAILS, Record
from rakelight.core.inspection.reviewing.signing import snapshot_of
from rakelight.gui.commands.signing import Signing
from rakelight.gui.document import Document
from rakelight.gui.widgets.parts import STRETCH, button, column, label, row, set_role


class RecordPanel(QWidget):
    def __init__(self, document: Document, signing: Signing) -> None:
        super().__init__()
        self._document = document
        self._shown: Record | None = None
        self.boxes = {name: QLineEdit() for name in DETAILS}
        form = QFormLayout()
        form.setVerticalSpacing(4)
        for name, box in self.boxes.items():
            box.setAccessibleName(DETAILS[name])
            box.editingFinished.connect(partial(self._on_entered, name))
            form.addRow(DETAILS[name], box)
        self.notes = QPlainTextEdit(placeholderText="Notes for the report", tabChangesFocus=True)
        self.notes.setAccessibleName("Notes for the report")
        self.notes.setMinimumHeight(2 * self.fontMetrics().height())
        self.notes.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.notes.textChanged.connect(lambda: document.update(notes=self.notes.toPlainText()))
        self.status = label(role="note", wrap=True)
        self.sign = button("Sign", signing.sign.trigger, signing.sign.toolTip())
        self.both = button("Show both", signing.compare.trigger)
        layout = column(form, self.notes, self.status, row(self.both, STRETCH, self.sign))
        layout.setStretchFactor(self.notes, 1)
        self.setLayout(layout)
        document.changed.connect(self._refresh)

    def _on_entered(self, name: str) -> None:
        self._document.amend(f"Enter the {DETAILS[name].lower()}", **{name: self.boxes[name].text().strip()})

    def _refresh(self) -> None:
        state, findings = self._document.state, self._document.analysis.findings
        if state.record != self._shown:
            self._shown = state.record
            for name, box in self.boxes.items():
                box.setText(getattr(state.record, name))
        if state.notes != self.notes.toPlainText():
            with QSignalBlocker(self.notes):
                self.notes.setPlainText(state.notes)
        signed = state.record.signed[-1] if state.record.signed else None
        difference = signed.difference(snapshot_of(findings)) if signed and findings else None
        words = f"Signed by {signed.by} on {signed.time}: {signed.verdict}." if signed else "Not signed."
        dissent = findings and state.record.dissent(findings.verdict.outcome)
        self.status.setText(dissent or difference or words)
        set_role(self.status, "notice" if difference else "note")
        self.both.setVisible(bool(difference))
