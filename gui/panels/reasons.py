"""A verdict's reasons as bullets, each of which leads to its mark or its gauge."""

import re
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from rakelight.core.inspection.numbers import counted
from rakelight.core.report import wording
from rakelight.gui import theme
from rakelight.gui.document import Document


class Reasons(QLabel):
    def __init__(self, document: Document) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self._document = document
        self.lines: list[wording.Reason] = []
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setMinimumHeight(2 * self.fontMetrics().height())
        flags = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flags.LinksAccessibleByMouse | flags.LinksAccessibleByKeyboard)
        self.linkActivated.connect(self._follow)
        document.changed.connect(self._refresh)

    def _follow(self, place: str) -> None:
        line, selection = self.lines[int(place)], self._document.selection
        if line.gauge:
            selection.select(gauge=line.gauge - 1)
        else:
            selection.visit(line.item)

    def _refresh(self) -> None:
        """While new findings are on their way, the old reasons stay, faded."""
        analysis = self._document.analysis
        self.setEnabled(analysis.findings is not None)
        self.lines = []
        if findings := analysis.latest:
            dissent = self._document.state.record.dissent(findings.verdict.outcome)
            small = findings.too_small and f"Ignored as too small: {counted(findings.too_small, 'mark')}."
            passed = [wording.Reason("The part meets every limit."), wording.Reason(wording.scope(findings))]
            self.lines = wording.reasons(findings) or passed
            self.lines += [wording.Reason(text) for text in (dissent, small) if text]
        rows = []
        for place, line in enumerate(self.lines):
            words = re.sub(
                r"(?<=[\d±≥]) (?=±|\d|[µcm]?m\b|in\b)", "&nbsp;", escape(line.text)
            )  # A figure stays whole.
            if line.item or line.gauge:
                name, colon, rest = words.partition(":")
                words = f"<a href='{place}' style='color: {theme.current().accent}'>{name}</a>{colon}{rest}"
            rows.append(f"<tr><td>•&nbsp;</td><td>{words}</td></tr>")
        self.setText(f"<table>{''.join(rows)}</table>")
