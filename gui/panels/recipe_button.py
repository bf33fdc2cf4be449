"""The name of the recipe in force, and the way to another."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton

from rakelight.core.inspection.source import printable
from rakelight.core.report.wording import criteria_in_words
from rakelight.gui.commands.recipes import Recipes

NAME_DIGITS = 24
"""The width beyond which a name is shortened."""


class RecipeButton(QToolButton):
    def __init__(self, recipes: Recipes) -> None:
        super().__init__()
        self._document = recipes.document
        self.setText("Recipe: none ▾")
        self.setMenu(recipes.menu)
        self.setPopupMode(self.ToolButtonPopupMode.InstantPopup)
        self._document.changed.connect(self._refresh)

    def _refresh(self) -> None:
        named, recipe, metrics = self._document.named, self._document.state.recipe, self.fontMetrics()
        name, tip = "not saved" if recipe.asks_anything else "none", criteria_in_words(recipe)
        if named:
            room = metrics.horizontalAdvance("0" * NAME_DIGITS)
            name = metrics.elidedText(named.name, Qt.TextElideMode.ElideMiddle, room).replace("&", "&&")
            name += "" if self._document.in_force else " (changed)"
            tip += f" File: {printable(named.path)}"
        self.setText(f"Recipe: {name} ▾")
        self.setToolTip(f"<p>{escape(tip)}</p>")
