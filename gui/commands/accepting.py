"""Accepting a part as a master. The first one makes a recipe, and later ones join it."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMainWindow

from rakelight.core.inspection.numbers import counted, with_unit
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.progress import Progress
from rakelight.gui.commands.group import Group
from rakelight.gui.commands.recipes import Recipes
from rakelight.gui.document import Document
from rakelight.gui.named_recipe import recent_recipes
from rakelight.gui.runner import Job, wait_while
from rakelight.gui.widgets.banner import Banner

if TYPE_CHECKING:
    from rakelight.core.inspection.findings import Findings


class Accepting(Group):
    unlimited = Signal()
    """The limits are needed first."""

    def __init__(self, window: QMainWindow, document: Document, banner: Banner, recipes: Recipes) -> None:
        super().__init__(window, document, banner)
        self._recipes = recipes
        self.accept = self.action(
            "Accept as &master",
            self._accept,
            "Ctrl+M",
            "check-decagram-outline",
            "Compare other parts with this one. The first master makes a recipe, and later ones join it",
            lambda: document.state.scan.path and document.analysis.latest,
        )

    def _accept(self) -> None:
        from rakelight.core.inspection.reviewing.accepting import DAMAGED, undecided

        document = self.document
        wait_while(lambda: document.analysis.pending)
        if (findings := document.analysis.findings) is None:
            return
        if not findings.tolerances.are_set:
            self.unlimited.emit()
            self.banner.tell("A recipe needs limits. Enter them, and then accept the part.")
        elif findings.tolerances.need_a_unit and not findings.unit:
            self.banner.tell("The limits need the scan's unit. Choose it, and then accept the part.")
        elif findings.edits.painted or any(item.state == "confirmed" for item in findings.items):
            self.banner.tell(f"This part has damage that was confirmed or painted. {DAMAGED}")
        elif marks := undecided(findings):
            deepest = with_unit(max(item.depth for item in marks), findings.unit)
            self.banner.tell(
                f"This part has {counted(len(marks), 'undecided mark')}, up to {deepest} deep. Damage on "
                "a master is not flagged on other parts, so review any doubtful ones under Defects.",
                ("Accept all as design", partial(self._dismiss, findings)),
            )
        else:
            self.banner.hide()
            self._teach(findings)

    def _dismiss(self, findings: "Findings") -> None:
        """Only the marks that the question was about: if the findings have changed, it is asked again."""
        from rakelight.core.inspection.judging.items import remarked
        from rakelight.core.inspection.reviewing.accepting import undecided

        if findings is self.document.analysis.findings:
            state, marks = self.document.state, undecided(findings)
            edits = state.edits.reject_all(marks, findings.result)
            edits = remarked(
                edits, marks, findings.result, comment="Part of the design", by=state.record.operator
            )
            self.document.edit("Dismiss as design", edits)
        self._accept()

    def _teach(self, findings: "Findings") -> None:
        document = self.document
        scan, state = document.scan, document.state
        joined = document.in_force if state.edits.nominal and state.edits.nominal.trusted else None

        def work(progress: Progress) -> Recipe:
            from rakelight.core.inspection.reviewing.accepting import accepted

            recipe = accepted(joined.recipe if joined else state.recipe, scan, state.scan, findings)
            if nominal := recipe.nominal_in_use:  # Masters that cannot be used must not spoil a recipe.
                nominal.open(progress)
            return recipe

        def done(recipe: Recipe) -> None:
            if document.analysis.findings is not findings:
                self.banner.tell("The inspection has changed, so the part was not accepted.")
                return
            path = joined.path if joined and joined in recent_recipes() else None  # Or its file has changed.
            if self._recipes.store(recipe, path) and document.named:
                masters = counted(len(recipe.nominal.parts if recipe.nominal else ()), "master")
                self.say(
                    f"The recipe “{document.named.name}” has {masters}, and is in force for the next scan"
                )

        document.runner.submit(Job("Accepting the part", work, done, "nominal"))
