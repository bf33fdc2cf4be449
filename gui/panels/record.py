"""Whose part it is, the inspector's notes, and the signature."""

from base64 import b64encode
from functools import partial

from PySide6.QtCore import QBuffer, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QImage, QImageWriter
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from rakelight.core.inspection.record import DETAILS, Record
from rakelight.core.inspection.reviewing.signing import snapshot_of
from rakelight.gui import preferences
from rakelight.gui.commands.signing import Signing
from rakelight.gui.dialogs import files
from rakelight.gui.document import Document
from rakelight.gui.widgets.parts import STRETCH, button, column, label, row, set_role

LOGO_SIZE = QSize(480, 160)
"""In pixels: sharp in print, and small enough for every inspection to hold."""


class RecordPanel(QWidget):
    def __init__(self, document: Document, signing: Signing) -> None:
        super().__init__()
        self._document, self._banner = document, signing.banner
        self._shown: Record | None = None
        self.boxes = {name: QLineEdit() for name in DETAILS}
        self.logo = button("Choose…", self._on_logo, "The company's logo, for the report")
        form = QFormLayout()
        form.setVerticalSpacing(2)
        for name, box in self.boxes.items():
            box.setAccessibleName(DETAILS[name])
            box.editingFinished.connect(partial(self._on_entered, name))
            form.addRow(DETAILS[name], box)
        form.insertRow(list(DETAILS).index("company") + 1, "Logo", self.logo)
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
        self._enter(name, self.boxes[name].text().strip())

    def _on_logo(self) -> None:
        """The button takes a logo away if there is one."""
        if self._shown and self._shown.logo:
            self._enter("logo", "")
        elif path := files.to_open(self, "Choose a logo", {"Pictures": (".png", ".jpg", ".jpeg", ".bmp")}):
            if (image := QImage(str(path))).isNull():
                self._banner.tell(f"{path.name} is not a picture that can be read.")
                return
            file, smooth = QBuffer(), Qt.TransformationMode.SmoothTransformation
            QImageWriter(file, b"png").write(
                image.scaled(LOGO_SIZE, Qt.AspectRatioMode.KeepAspectRatio, smooth)
            )
            self._enter("logo", f"data:image/png;base64,{b64encode(file.data().data()).decode()}")

    def _enter(self, name: str, text: str) -> None:
        """The company and its logo are kept for later runs too."""
        if self._shown is None or text == getattr(self._shown, name):
            return
        changes = {name: text}
        if name in preferences.LETTERHEAD:
            changes = self._shown.model_dump(include=set(preferences.LETTERHEAD)) | changes
            for key, value in changes.items():
                preferences.store().setValue(key, value)
        self._document.amend(f"Enter the {DETAILS.get(name, name).lower()}", **changes)
        self._refresh()

    def _refresh(self) -> None:
        state, findings = self._document.state, self._document.analysis.findings
        if (record := preferences.with_letterhead(state.record)) != self._shown:
            self._shown = record
            self.logo.setText("Remove" if record.logo else "Choose…")
            for name, box in self.boxes.items():
                box.setText(getattr(record, name))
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
