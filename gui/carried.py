"""What one part can hand on to the next. Nothing tells that two parts are of one design, so it is asked."""

from dataclasses import dataclass
from typing import Self

from rakelight.core.inspection.measuring.size import Size
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.report.wording import limits_in_words, nominal_in_words
from rakelight.core.scan import Scan


@dataclass(frozen=True)
class Carried:
    title: str
    size: Size
    recipe: Recipe
    """Its limits, its nominal or form, and the unit that the user gave, without which they mean nothing."""

    @classmethod
    def of(cls, scan: Scan, state: SavedInspection) -> Self | None:
        """None if there is nothing to hand on. A lot is the nominal of its own parts only."""
        recipe = state.recipe
        if recipe.nominal and not recipe.nominal.trusted:
            recipe = recipe.model_copy(update={"nominal": None})
        return cls(state.scan.title, Size.of(scan), recipe) if recipe.asks_anything else None

    def changes(self, state: SavedInspection) -> dict[str, object]:
        """To the fields of a state, where it has no limits or no nominal of its own."""
        recipe = self.recipe
        changes: dict[str, object] = {} if state.tolerances.are_set else {"tolerances": recipe.tolerances}
        if not (state.edits.nominal or state.settings.form):
            changes["edits"] = state.edits.against(recipe.nominal)
            changes["settings"] = state.settings.changed(form=recipe.settings.form)
        return changes

    def question(self, scan: Scan) -> str:
        recipe, size = self.recipe, Size.of(scan)
        terms = {
            "Limits": recipe.tolerances.are_set and limits_in_words(recipe.tolerances, self.size.unit),
            "Nominal": (recipe.nominal or recipe.settings.form) and nominal_in_words(recipe),
            "Unit": not scan.unit and recipe.read.unit,
        }
        stated = " ".join(f"{name}: {words}." for name, words in terms.items() if words)
        unlike = f" That part is about {self.size}, and this one {size}." * (not size.is_like(self.size))
        return f"Judge this part as {self.title} was judged? {stated}{unlike}"
