"""The answer in brief: the verdict, the count, one share of the surface and one depth."""

from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton

from rakelight.core.inspection import numbers
from rakelight.core.report import wording
from rakelight.gui.document import Document
from rakelight.gui.panels.assumed import Assumed
from rakelight.gui.widgets.parts import STRETCH, column, label, row, say
from rakelight.gui.widgets.verdict import show_verdict


class Summary(QFrame):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.setProperty("role", "card")
        self.headline = label("No result", "headline")
        self.verdict = label(role="waiting")
        self.why = QToolButton()
        self.why.setText("?")
        self.why.setToolTip("Show the reasons and the limits")
        self.why.setAccessibleName("Reasons for the verdict")
        self.why.setProperty("role", "auto")
        self.coverage = label(" \n ")
        self.coverage.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.assumed = Assumed(document)
        """Not on the card: it goes below the sliders, which would move as it comes and goes."""
        top = row(self.headline, STRETCH, self.verdict, self.why, gap=2)
        self.setLayout(column(top, self.coverage, gap=3, margin=10))
        self.why.hide()
        document.changed.connect(self._refresh)

    def _refresh(self) -> None:
        """The card keeps its height throughout, so that no slider moves under the user's hand."""
        analysis, record = self._document.analysis, self._document.state.record
        findings = analysis.findings
        self.headline.setEnabled(findings is not None)
        self.coverage.setEnabled(findings is not None)
        if findings and (findings.judged or record.dissent(findings.verdict.outcome)):
            show_verdict(self.verdict, findings, record)
        else:
            say(self.verdict, "")
        self.why.setVisible(bool(self.verdict.text()))
        if findings is None:
            self.headline.setText(
                "No result" if not analysis.pending else "Updating…" if analysis.result else "Inspecting…"
            )
            if analysis.result is None:
                self.coverage.setText(" \n ")
            return
        result = findings.result
        counts = (len(result.defects), "defect"), (len(result.suspects), "suspect")
        first, *rest = [numbers.counted(*count) for count in counts if count[0]] or ["None found"]
        self.headline.setText(first if findings.assessed_share else "Not assessed")
        share = ", ".join([f"{numbers.percent(findings.assessed_share)} of the surface assessed", *rest])
        capable = f"Can verify a depth limit of {wording.smallest_limit(findings)}"
        capable = capable if findings.scope.depth else "Can verify no depth limit"
        self.coverage.setText(f"{share}\n{capable}")
        self.coverage.setToolTip(wording.scope(findings))
