"""The parts of a lot, with their verdicts."""

from collections import Counter

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTableWidgetItem, QWidget

from rakelight.core.inspection.source import printable
from rakelight.core.report.wording import criteria_in_words
from rakelight.gui import theme
from rakelight.gui.commands.lots import Lots
from rakelight.gui.dialogs.question import grid
from rakelight.gui.widgets.parts import STRETCH, button, column, label, row, tool

HEADINGS = ("Part", "Verdict", "Defects", "Signed")
NOT_SET_UP = "No part can pass yet. Choose a recipe, or enter the limits and set up the lot."


class LotPanel(QWidget):
    def __init__(self, lots: Lots) -> None:
        super().__init__()
        self._lots = lots
        self.tally = label("File → Open a lot lists a folder's parts here.", "note", wrap=True)
        self.criteria = label(role="note", wrap=True)
        self.table = grid(HEADINGS, [])
        self.table.setAccessibleName("Parts of the lot")
        self.table.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.horizontalHeader().setStretchLastSection(False)
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.itemSelectionChanged.connect(self._on_selection)
        self.set_up = button("Set up the lot…", lots.set_up.trigger, lots.set_up.toolTip())
        layout = column(
            self.tally,
            self.criteria,
            self.table,
            row(tool(lots.previous), tool(lots.next), STRETCH, self.set_up),
        )
        layout.setStretchFactor(self.table, 1)
        self.setLayout(layout)
        lots.changed.connect(self._refresh)

    def _refresh(self) -> None:
        lots, look, verdicts = self._lots, theme.current(), Counter[str]()
        if lots.lot is None:
            return
        with QSignalBlocker(self.table):
            self.table.setRowCount(len(lots.rows))
            for place, (name, found) in enumerate(lots.rows.items()):
                verdict = "…" if lots.is_pending(name) else found.get("verdict", "…")
                verdicts[verdict] += 1
                signed = (
                    "differs" if found.get("differs_from_signed") else "yes" if found.get("signed_by") else ""
                )
                for side, words in enumerate(
                    (printable(name), verdict, str(found.get("defects", "")), signed)
                ):
                    if (cell := self.table.item(place, side)) is None:
                        self.table.setItem(place, side, cell := QTableWidgetItem())
                    cell.setText(words)
                    cell.setToolTip(printable(found.get("reason", "") if side else name))
                    if side == 1:
                        cell.setForeground(QColor(look.muted if verdict == "…" else look.of_outcome(verdict)))
            if lots.wanted:
                self.table.selectRow(list(lots.rows).index(lots.wanted))
            else:
                self.table.clearSelection()
        counts = ", ".join(
            f"{count} {verdict.replace('…', 'to come')}" for verdict, count in sorted(verdicts.items())
        )
        if differing := sum(bool(found.get("differs_from_signed")) for found in lots.rows.values()):
            counts += f"; {differing} not as signed"
        self.tally.setText(f"{printable(lots.lot.folder.name)}: {counts}")
        advice = "" if verdicts["pass"] else NOT_SET_UP
        self.criteria.setText(criteria_in_words(lots.recipe) if lots.recipe.asks_anything else advice)
        self.tally.setToolTip(f"Reports and summary.csv are in {printable(lots.lot.results)}")
        self.set_up.setEnabled(lots.current is not None)

    def _on_selection(self) -> None:
        if chosen := self.table.selectionModel().selectedRows():
            self._lots.go_to(list(self._lots.rows)[chosen[0].row()])
