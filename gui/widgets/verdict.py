"""The badge of a part's verdict."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLabel

from rakelight.core.inspection.record import Record
from rakelight.gui.widgets.parts import say, set_role

if TYPE_CHECKING:
    from rakelight.core.inspection.findings import Findings


def show_verdict(badge: QLabel, findings: "Findings", record: Record) -> str | None:
    """It never shows a plain pass over another verdict that was signed. Returns the sentence that says so."""
    outcome = findings.verdict.outcome
    dissent = record.dissent(outcome)
    say(badge, "Not as signed" if dissent else outcome.capitalize())
    set_role(badge, "inconclusive" if dissent and outcome == "pass" else outcome)
    badge.setToolTip(dissent or findings.verdict.reason)
    return dissent
