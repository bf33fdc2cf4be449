"""The findings that were kept, beside today's."""

from PySide6.QtWidgets import QWidget

from rakelight.core.inspection.numbers import with_unit
from rakelight.core.inspection.record import Snapshot
from rakelight.gui.dialogs.question import Button, Question, grid


def show_both(parent: QWidget, kept: Snapshot, now: Snapshot) -> None:
    before, after = _lines(kept), _lines(now)
    numbers = sorted({each.number for each in kept.defects + now.defects})
    names = ["Verdict", "Suspects", *(f"No. {number}" for number in numbers)]
    headings = ["", f"As {'signed' if kept.by else 'saved'} ({kept.release})", f"Now ({now.release})"]
    table = grid(headings, [[name, before.get(name, "none"), after.get(name, "none")] for name in names])
    dialog = _Both(
        parent, "Both findings", kept.difference(now) or "They are the same.", table, accept="Close"
    )
    dialog.buttons.button(Button.Cancel).hide()
    dialog.open()


class _Both(Question):
    def answer(self) -> None:
        """There is nothing to decide."""


def _lines(findings: Snapshot) -> dict[str, str]:
    lines = {"Verdict": findings.verdict, "Suspects": str(findings.suspects)}
    for each in findings.defects:
        depth, length = (
            "≥ " * each.at_least + with_unit(size, findings.unit, 3) for size in (each.depth, each.length)
        )
        lines[f"No. {each.number}"] = f"{each.kind}, {depth} by {length} long: {each.verdict}"
    return lines
