"""How the three frameworks did on the open scan."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QSizePolicy, QWidget

from rakelight.core.inspection import numbers
from rakelight.core.settings import FRAMEWORKS, FrameworkName
from rakelight.gui.dialogs.question import Button, Question, grid
from rakelight.gui.viewer.linked import LinkedViews

if TYPE_CHECKING:
    from rakelight.core.evaluation.compare import Comparison


class ComparisonDialog(Question):
    def __init__(
        self,
        parent: QWidget,
        rows: list["Comparison"],
        views: LinkedViews,
        switch: Callable[[FrameworkName], None],
    ) -> None:
        self._rows, self._switch, self.views = rows, switch, views
        cells = [_cells(row) for row in rows]
        self.table = grid(list(cells[0]), [list(each.values()) for each in cells])
        self.table.selectRow(0)
        intro = "Each with automatic settings, and without your manual labels. The views turn together."
        super().__init__(
            parent, "Compare frameworks", intro, views, self.table, accept="Use the selected one"
        )
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        views.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.resize(parent.size() * 0.9)
        self.finished.connect(views.release)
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
