"""The answer in brief: defects, verdict, and how far to trust them."""

from PySide6.QtWidgets import QFrame

from rakelight.core.inspection import numbers
from rakelight.gui import text
from rakelight.gui.document import Document
from rakelight.gui.widgets.parts import STRETCH, column, label, row, say, set_role


class Summary(QFrame):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.setProperty("role", "card")
        self.headline = label("No result", "headline")
        self.verdict = label(role="waiting")
        self.coverage = label(" \n ")
        self.setLayout(column(row(self.headline, STRETCH, self.verdict), self.coverage, gap=3, margin=10))
        document.changed.connect(self._refresh)

    def _refresh(self) -> None:
        """The card keeps its height throughout, so that no slider moves under the user's hand."""
        analysis = self._document.analysis
        findings = analysis.findings
        self.headline.setEnabled(findings is not None)
        self.coverage.setEnabled(findings is not None)
        say(
            self.verdict,
            findings.verdict.outcome.capitalize() if findings and findings.tolerances.are_set else "",
        )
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
        set_role(self.verdict, findings.verdict.outcome)
        self.verdict.setToolTip(findings.verdict.reason)
        self.coverage.setText(
            f"{numbers.percent(findings.assessed_share)} of the surface assessed\n"
            f"Detectable from {text.length(depth, findings.unit)} deep"
        )
