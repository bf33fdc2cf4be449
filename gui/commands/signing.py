"""Signing the findings, and saying so when they are no longer those that were signed or saved."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMainWindow

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.record import Snapshot
from rakelight.core.inspection.reviewing.signing import sign, snapshot_of
from rakelight.gui.commands.group import Group
from rakelight.gui.dialogs.both_findings import show_both
from rakelight.gui.document import Document
from rakelight.gui.runner import wait_while
from rakelight.gui.widgets.banner import Banner


class Signing(Group):
    unnamed = Signal()
    """The operator's name is needed first."""

    def __init__(self, window: QMainWindow, document: Document, banner: Banner) -> None:
        super().__init__(window, document, banner)
        tip = "Keep the findings as they are now, under the operator's name"
        self.sign = self.action(
            "Si&gn", self._sign, "Ctrl+Return", "signature-freehand", tip, lambda: document.analysis.latest
        )
        self.compare = self.action(
            "Show both", self._show_both, when=lambda: self._kept() and document.analysis.findings
        )
        self._just_opened = False
        self._dissent: str | None = None
        document.opened.connect(self._on_opened)
        document.changed.connect(self._on_changed)

    def _kept(self) -> Snapshot | None:
        state = self.document.state
        return state.record.signed[-1] if state.record.signed else state.findings

    def _sign(self) -> None:
        document = self.document
        wait_while(lambda: document.analysis.pending)
        if findings := document.analysis.findings:
            try:
                document.change("Sign", record=sign(document.state.record, findings))
            except RakelightError as error:
                self.unnamed.emit()
                self.say(str(error))
            else:
                self.say(f"Signed, with the verdict “{findings.verdict.outcome}”")

    def _on_opened(self) -> None:
        self._just_opened = self.document.path is not None and self.document.path.exists()
        self._dissent = None

    def _on_changed(self) -> None:
        self._compare_with_kept()
        if findings := self.document.analysis.findings:
            dissent = self.document.state.record.dissent(findings.verdict.outcome)
            if dissent and dissent != self._dissent:
                self.banner.tell(dissent, ("Show both", self._show_both))
            elif self._dissent and not dissent:
                self.banner.withdraw(self._show_both)
            self._dissent = dissent

    def _compare_with_kept(self) -> None:
        if self._just_opened and (findings := self.document.analysis.findings):
            self._just_opened, kept = False, self._kept()
            if kept is None:
                self.say("No findings were saved with this inspection, so they were worked out afresh")
            elif not self.document.modified and (difference := kept.difference(snapshot_of(findings))):
                self.banner.tell(difference, ("Show both", self._show_both))

    def _show_both(self) -> None:
        if (kept := self._kept()) and (findings := self.document.analysis.findings):
            show_both(self.window, kept, snapshot_of(findings))
