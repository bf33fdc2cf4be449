"""How the three frameworks did on the open scan."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from rakelight.core.inspection import numbers
from rakelight.core.settings import FRAMEWORKS, FrameworkName
from rakelight.gui.dialogs.question import Button, Question, grid

if TYPE_CHECKING:
    from rakelight.core.evaluation.compare import Comparison


class ComparisonDialog(Question):
    def __init__(
        self, parent: QWidget, rows: list["Comparison"], switch: Callable[[FrameworkName], None]
    ) -> None:
        self._rows, self._switch = rows, switch
        cells = [_cells(row) for row in rows]
        self.table = grid(list(cells[0]), [list(each.values()) for each in cells])
        self.table.selectRow(0)
        intro = "Each framework with automatic settings, and without your manual labels."
        super().__init__(parent, "Compare frameworks", intro, self.table, accept="Use the selected one")
        self.buttons.button(Button.Cancel).setText("Close")

    def answer(self) -> None:
        self._switch(self._rows[self.table.currentRow()].framework)


def _cells(row: "Comparison") -> dict[str, str]:
    metrics = row.confusion.metrics() | {"AUROC": row.auroc} if row.confusion else {}
    return {
        "Framework": FRAMEWORKS[row.framework].title,
        "Flagged points": f"{row.flagged:,}",
        "Defects": f"{row.defects:,}",
        "Time": f"{row.seconds:.2f} s",
        **{name: numbers.metric(value) for name, value in metrics.items()},
    }
