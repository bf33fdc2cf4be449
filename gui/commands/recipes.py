"""Choosing and saving recipes, and knowing which one is in force."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMainWindow, QMenu

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.recipe import RECIPE_SUFFIX, Recipe
from rakelight.core.inspection.source import printable
from rakelight.core.inspection.storing.earlier import keep_copies
from rakelight.gui.commands.group import Group
from rakelight.gui.commands.opening import Opening
from rakelight.gui.dialogs import files
from rakelight.gui.document import Document
from rakelight.gui.named_recipe import NamedRecipe, recent_recipes, remember
from rakelight.gui.widgets.banner import Banner

SCALE_OPTIONS = ("unit", "pitch", "pitch_y", "height_scale")
FORMATS = {"Recipe": (RECIPE_SUFFIX,)}


class Recipes(Group):
    def __init__(self, window: QMainWindow, document: Document, banner: Banner, opening: Opening) -> None:
        super().__init__(window, document, banner)
        self._opening = opening
        self._recent: list[NamedRecipe] = []
        self.apply = self.action("&Open a recipe…", self._browse)
        self.save = self.action("&Save the recipe…", lambda: self.store(document.recipe()))
        self.leave = self.action("&No recipe", self._leave)
        self.menu = QMenu("Re&cipe", window)
        self.menu.aboutToShow.connect(self._list)
        document.opened.connect(self._reload)
        document.changed.connect(self._identify)
        document.followed.connect(lambda _: banner.withdraw(document.take_over))
        document.recipe_chosen.connect(self.choose)

    def choose(self, path: Path) -> None:
        try:
            recipe = Recipe.load(path)
        except RakelightError as error:
            self.banner.report(error)
            return
        source = self.document.state.scan
        given = recipe.read.model_dump(exclude_defaults=True)
        # A recipe cannot override a file's unit just because the user once did.
        overrules = any(given.get(name, own) != own for name, own in source.read if name in SCALE_OPTIONS)
        options = source.read.changed(**({"override": False} if overrules else {}) | given)
        if source.path and options != source.read:
            self._opening.read_again(options, partial(self._follow, path, recipe))
        else:
            self._follow(path, recipe)

    def store(self, recipe: Recipe, path: Path | None = None) -> bool:
        """Save a recipe and put it in force. Without a `path`, the user is asked for its name."""
        named = self.document.named
        suggestion = named.path if named else files.beside(self.document.state.scan, RECIPE_SUFFIX)
        if not (path := path or files.to_save(self.window, "Name the recipe", FORMATS, suggestion)):
            return False
        try:
            if named and named.path == path and not named.recipe.is_text_of(path):
                keep_copies(path)
            recipe.save(path)
        except RakelightError as error:
            self.banner.report(error)
            return False
        if recipe.terms == self.document.state.recipe.terms:  # No verdict changes, in a lot either.
            self._remember(path)
            self.document.changed.emit()
        else:
            self._follow(path, recipe)
        self.say(f"Saved the recipe as {printable(path)}")
        return True

    def _follow(self, path: Path, recipe: Recipe) -> None:
        from rakelight.core.inspection.measuring.table_plane import NO_TABLE

        self._remember(path)
        self.banner.hide()
        self.document.follow("Choose the recipe", recipe)
        if recipe.exclude_table and not self.document.state.edits.excluded:
            self.banner.tell(NO_TABLE)

    def _leave(self) -> None:
        self.document.offered = None
        self.document.follow("Leave the recipe", Recipe())

    def _browse(self) -> None:
        if path := files.to_open(self.window, "Open a recipe", FORMATS):
            self.choose(path)

    def _remember(self, path: Path) -> None:
        remember(path)
        self._reload()

    def _reload(self) -> None:
        self._recent = recent_recipes()

    def _identify(self) -> None:
        """By what it holds, so that no name is shown for other limits, and an undo brings the name back."""
        document, terms = self.document, self.document.state.recipe.terms
        same = (each for each in self._recent if each.recipe.terms == terms)
        document.named = None if terms == Recipe().terms else next(same, document.named)

    def _list(self) -> None:
        self.menu.clear()
        recent, in_force = recent_recipes(), self.document.in_force
        for each in recent:
            ambiguous = sum(other.name == each.name for other in recent) > 1
            title = f"{each.name} ({printable(each.path.parent)})" if ambiguous else each.name
            entry = self.menu.addAction(title.replace("&", "&&"), partial(self.choose, each.path))
            entry.setEnabled(self.document.is_open)
            entry.setCheckable(True)
            entry.setChecked(each == in_force)
        self.menu.addSeparator()
        self.menu.addActions([self.leave, self.apply, self.save])
