"""The answer in brief: defects, verdict, and how far to trust them."""

from PySide6.QtWidgets import QFrame, QSizePolicy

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
        self.coverage = label(" \n ")
        self.coverage.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.assumed = Assumed(document)
        top = row(self.headline, STRETCH, self.verdict)
        self.setLayout(column(top, self.coverage, self.assumed, gap=3, margin=10))
        self.scope = label(role="note", wrap=True)
        """Not on the card: it goes below the sliders, which would move as it comes and goes."""
        document.changed.connect(self._refresh)

    def _refresh(self) -> None:
        """The card keeps its height throughout, so that no slider moves under the user's hand."""
        analysis = self._document.analysis
        findings = analysis.findings
        self.headline.setEnabled(findings is not None)
        self.coverage.setEnabled(findings is not None)
        self.scope.setEnabled(findings is not None)
        latest = analysis.latest
        self.scope.setText(wording.scope(latest) if latest and latest.tolerances.are_set else "")
        record = self._document.state.record
        if findings and (findings.judged or record.dissent(findings.verdict.outcome)):
            show_verdict(self.verdict, findings, record)
        else:
            say(self.verdict, "")
        if findings is None:
            self.headline.setText(
                "No result" if not analysis.pending else "Updating…" if analysis.result else "Inspecting…"
            )
            if analysis.result is None:
                self.coverage.setText(" \n ")
            return
        count, depth = len(findings.result.defects), findings.result.facts.detectable_depth
        if findings.assessed_share:
            self.headline.setText(numbers.counted(count, "defect") if count else "None found")
        else:
            self.headline.setText("Not assessed")
        counts = (len(findings.result.suspects), "suspect"), (len(findings.result.gaps), "gap")
        besides = "".join(f", {numbers.counted(*count)}" for count in counts if count[0])
        assessed = f"assessed{besides}" if besides else "of the surface assessed"
        self.coverage.setToolTip(wording.scope(findings))
        self.coverage.setText(
            f"{numbers.percent(findings.assessed_share)} {assessed}\n"
            f"Detectable from {numbers.with_unit(depth, findings.unit)} deep"
        )
