"""The filters and the decisions, above the list."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolButton, QWidget

from rakelight.gui.commands.reviewing import Reviewing
from rakelight.gui.document import Document
from rakelight.gui.panels.item_table import ItemTable
from rakelight.gui.widgets.parts import label, row, tool


class ReviewBar(QWidget):
    def __init__(self, document: Document, table: ItemTable, reviewing: Reviewing) -> None:
        super().__init__()
        self._document = document
        self.count = label(role="note")
        self.count.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        menu, more = QMenu(self), QToolButton()
        menu.addActions(
            [reviewing.reopen, reviewing.alike, reviewing.merge, reviewing.split, reviewing.comment]
        )
        menu.addSeparator()
        menu.addActions(reviewing.kinds)
        more.setText("More ▾")
        more.setMenu(menu)
        more.setPopupMode(more.ToolButtonPopupMode.InstantPopup)
        steps = (tool(action) for action in (reviewing.previous, reviewing.next))
        worded = Qt.ToolButtonStyle.ToolButtonTextBesideIcon
        decisions = (tool(action, worded) for action in (reviewing.confirm, reviewing.dismiss))
        for box in table.filters:  # On a small screen they give way.
            box.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 7))
        layout = row(*table.filters, self.count, *steps, *decisions, more, gap=4)
        layout.setStretchFactor(self.count, 1)
        self.setLayout(layout)
        for changed in (document.selection.changed, document.selection.listed_changed):
            changed.connect(self._refresh)

    def _refresh(self) -> None:
        findings, selected = self._document.analysis.latest, len(self._document.selection.items)
        left = sum(item.state in ("defect", "suspect") for item in findings.items) if findings else 0
        self.count.setText(f"  {left:,} to review" + f", {selected:,} selected" * (selected > 1))
