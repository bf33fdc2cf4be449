"""Which columns of a table are x, y and z."""

from collections.abc import Callable

from PySide6.QtWidgets import QAbstractItemView, QCheckBox, QWidget

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.source import printable
from rakelight.core.io import AmbiguousColumns, ReadOptions
from rakelight.gui.dialogs.question import Question, grid
from rakelight.gui.widgets.parts import STRETCH, chooser, label, row


class ColumnsDialog(Question):
    def __init__(
        self, parent: QWidget, doubt: AmbiguousColumns, answered: Callable[[ReadOptions], None]
    ) -> None:
        self._answered = answered
        preview = grid(doubt.names, doubt.rows)
        preview.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.axes = [chooser(axis, [(name, name) for name in doubt.names]) for axis in "xyz"]
        self.heights = QCheckBox("It is a height map")
        for place, axis in enumerate(self.axes):
            axis.setCurrentIndex(place)
            self.heights.toggled.connect(axis.setDisabled)
        choices = [item for axis in self.axes for item in (label(axis.objectName(), "heading"), axis)]
        super().__init__(
            parent,
            "Choose the columns",
            printable(doubt),
            preview,
            row(*choices, STRETCH, self.heights),
            accept="Open",
        )

    def answer(self) -> None:
        columns = tuple(axis.currentData() for axis in self.axes)
        if self.heights.isChecked():
            self._answered(ReadOptions().changed(height_map=True))
        elif len(set(columns)) < len(columns):
            raise RakelightError("Choose three different columns.")
        else:
            self._answered(ReadOptions().changed(columns=columns))
