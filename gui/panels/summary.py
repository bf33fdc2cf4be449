"""The answer in brief: defects, verdict, and how far to trust them."""

from PySide6.QtWidgets import QFrame, QSizePolicy

from rakelight.core.inspection import numbers
from rakelight.core.report import wording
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
        self.coverage.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setLayout(column(row(self.headline, STRETCH, self.verdict), self.coverage, gap=3, margin=10))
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
        dissent = findings and record.dissent(findings.verdict.outcome)
        verdict = findings.verdict.outcome.capitalize() if findings and findings.judged else ""
        say(self.verdict, "Not as signed" if dissent else verdict)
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
        outcome = findings.verdict.outcome
        set_role(self.verdict, "inconclusive" if dissent and outcome == "pass" else outcome)
        self.verdict.setToolTip(dissent or findings.verdict.reason)
        counts = (len(findings.result.suspects), "suspect"), (len(findings.result.gaps), "gap")
        besides = "".join(f", {numbers.counted(*count)}" for count in counts if count[0])
        assessed = f"assessed{besides}" if besides else "of the surface assessed"
        self.coverage.setToolTip(wording.scope(findings))
        self.coverage.setText(
            f"{numbers.percent(findings.assessed_share)} {assessed}\n"
            f"Detectable from {numbers.with_unit(depth, findings.unit)} deep"
        )
