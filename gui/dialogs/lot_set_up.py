"""Asking what the parts of a lot are to be compared with."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QWidget

from rakelight.gui.dialogs.question import Question
from rakelight.gui.widgets.parts import choose, chooser, label, row

Way = tuple[str, str, Callable[[], object]]
"""A title, what it means for the verdicts, and what sets it up."""


class LotSetUp(Question):
    def __init__(self, window: QWidget, intro: str, ways: Mapping[str, Way], first: str) -> None:
        meaning = label(ways[first][1], "note", wrap=True)
        meaning.setMinimumSize(
            meaning.fontMetrics().horizontalAdvance("0" * 64), 3 * meaning.fontMetrics().height()
        )
        titles = ((name, way[0]) for name, way in ways.items())
        box = chooser("compare_with", titles, lambda name: meaning.setText(ways[name][1]))
        choose(box, first)
        choice = row(label("Compare each part with"), box)
        choice.setStretchFactor(box, 1)
        super().__init__(window, "Set up the lot", intro, choice, meaning, accept="Judge the lot")
        self._ways, self._box = ways, box

    def answer(self) -> None:
        self.accept()  # Setting up may ask a question of its own.
        self._ways[self._box.currentData()][2]()
