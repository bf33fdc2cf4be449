"""Aligning by hand: the same three places, picked on the scan and on the nominal."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from rakelight.core.inspection.nominal_source import Place
from rakelight.core.support.arrays import Floats
from rakelight.gui.dialogs.question import Button, Question
from rakelight.gui.widgets.parts import button, column, label, row
from rakelight.gui.widgets.point_picker import PointPicker

PAIRS = 3
INTRO = (
    "Click three places that lie far apart on the scan, and the same three in the same order on the nominal. "
    "Roughly is enough. Drag to turn, and use the wheel to zoom."
)


class PairsDialog(Question):
    """`scan` and `nominal` are points with their normals."""

    def __init__(
        self,
        parent: QWidget,
        scan: tuple[Floats, Floats],
        nominal: tuple[Floats, Floats],
        answered: Callable[[list[tuple[Place, Place]]], object],
    ) -> None:
        self._answered = answered
        self.views = PointPicker("Scan", *scan, PAIRS), PointPicker("Nominal", *nominal, PAIRS)
        sides = [column(label(view.accessibleName(), "heading"), view) for view in self.views]
        super().__init__(parent, "Align by three pairs of points", INTRO, row(*sides, gap=12), accept="Align")
        self.buttons.addButton(button("Start again", self._clear), self.buttons.ButtonRole.ResetRole)
        for view in self.views:
            view.changed.connect(self._enable)
        self._enable()

    def answer(self) -> None:
        self._answered(list(zip(*(view.places for view in self.views), strict=True)))

    def _clear(self) -> None:
        for view in self.views:
            view.clear()

    def _enable(self) -> None:
        self.buttons.button(Button.Ok).setEnabled(all(len(view.places) == PAIRS for view in self.views))
