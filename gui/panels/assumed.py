"""What the verdict takes for granted, which one scan cannot tell from damage."""

from PySide6.QtWidgets import QWidget

from rakelight.core.report import wording
from rakelight.gui.document import Document
from rakelight.gui.widgets.parts import STRETCH, button, column, label, row


class Assumed(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        tip = "Measure every point from that shape, so that a bow or an ovality counts"
        self.words, self.use_form = label(wrap=True), button("", self._use_form, tip)
        self.setLayout(column(self.words, row(self.use_form, STRETCH), gap=3))
        self.hide()
        document.changed.connect(self._refresh)

    def _refresh(self) -> None:
        analysis = self._document.analysis
        findings = analysis.latest
        passed = findings and findings.verdict.outcome == "pass"
        lines = (wording.taken_for_granted if passed else wording.caveats)(findings) if findings else []
        form = findings.near_form if findings and passed else None
        self.words.setText("\n".join(lines))
        self.use_form.setText(f"Judge against the {form.name}" if form else "")
        self.use_form.setVisible(form is not None)
        self.setEnabled(analysis.findings is not None)
        self.setVisible(bool(lines))

    def _use_form(self) -> None:
        document, findings = self._document, self._document.analysis.findings
        if findings and findings.near_form:
            document.compare(
                "Choose the nominal", document.state.edits.against(None), findings.near_form.name
            )
