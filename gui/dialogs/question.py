"""The frame that dialogs share."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from rakelight.core.errors import RakelightError
from rakelight.gui.widgets.parts import Item, column, label, list_rows, say

Button = QDialogButtonBox.StandardButton


class Question(QDialog):
    """Show it with `open`. It stays for as long as `answer` raises a `RakelightError`, which it shows."""

    def __init__(self, parent: QWidget, title: str, intro: str, *items: Item, accept: str = "OK") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fault = label(role="notice", wrap=True)
        self.buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        self.buttons.button(Button.Ok).setText(accept)
        self.buttons.accepted.connect(self._try)
        self.buttons.rejected.connect(self.reject)
        self.setLayout(column(label(intro, wrap=True), *items, self.fault, self.buttons, gap=12, margin=16))
        self.fault.hide()

    def answer(self) -> None:
        """Act on what was entered."""
        raise NotImplementedError

    def _try(self) -> None:
        try:
            self.answer()
        except RakelightError as error:
            say(self.fault, str(error))
        else:
            self.accept()


def grid(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> QTableWidget:
    """A table to read, which asks for room for all its cells."""
    table = QTableWidget(len(rows), len(headings))
    list_rows(table)
    table.setHorizontalHeaderLabels(list(headings))
    table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    for row, cells in enumerate(rows):
        for place, words in enumerate(cells):
            table.setItem(row, place, QTableWidgetItem(words))
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    table.setSizeAdjustPolicy(table.SizeAdjustPolicy.AdjustToContents)
    return table
