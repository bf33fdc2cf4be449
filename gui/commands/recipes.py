"""Carrying settings and tolerances from one scan to the next."""

from functools import partial

from PySide6.QtWidgets import QMainWindow

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.recipe import RECIPE_SUFFIX, Recipe
from rakelight.core.inspection.source import printable
from rakelight.core.progress import Progress
from rakelight.gui.commands.correcting import Correcting
from rakelight.gui.commands.group import Group
from rakelight.gui.commands.opening import Opening
from rakelight.gui.dialogs import files
from rakelight.gui.document import Document
from rakelight.gui.runner import Job
from rakelight.gui.widgets.banner import Banner

SCALE_OPTIONS = ("unit", "pitch", "pitch_y", "height_scale")
FORMATS = {"Recipe": (RECIPE_SUFFIX,)}


class Recipes(Group):
    def __init__(
        self,
        window: QMainWindow,
        document: Document,
        banner: Banner,
        opening: Opening,
        correcting: Correcting,
    ) -> None:
        super().__init__(window, document, banner)
        self._opening, self._correcting = opening, correcting
        self.apply = self.action("A&pply recipe…", self._load)
        self.save = self.action("Save re&cipe…", self._save)

    def _load(self) -> None:
        path = files.to_open(self.window, "Apply a recipe", FORMATS)
        if path is None:
            return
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
            self._opening.read_again(options, partial(self._apply, recipe))
        else:
            self._apply(recipe)

    def _apply(self, recipe: Recipe) -> None:
        edits = self.document.state.edits.following(recipe.nominal_in_use)
        self.document.update(settings=recipe.settings, tolerances=recipe.tolerances, edits=edits)
        if recipe.exclude_table:
            self._correcting.remove_table.trigger()

    def _save(self) -> None:
        state, scan = self.document.state, self.document.scan
        path = files.to_save(self.window, "Save a recipe", FORMATS, files.beside(state.scan, RECIPE_SUFFIX))
        if path is None:
            return

        def work(progress: Progress) -> None:
            from rakelight.core.inspection.measuring.table_plane import excluded_table

            removed = bool(excluded_table(scan, state.edits.excluded).any())
            state.recipe.model_copy(update={"exclude_table": removed}).save(path)

        self.document.runner.submit(
            Job("Saving the recipe", work, lambda _: self.say(f"Saved {printable(path)}"))
        )
