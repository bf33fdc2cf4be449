"""What one part hands on to the next. Only a recipe's nominal shows that both are of one design."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.measuring.size import Size
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.inspection.source import open_file
from rakelight.core.progress import Progress
from rakelight.core.report.wording import limits_in_words, nominal_in_words
from rakelight.core.scan import Scan
from rakelight.gui.named_recipe import NamedRecipe


def load_under(named: NamedRecipe, path: Path, progress: Progress) -> tuple[Scan, SavedInspection] | None:
    """A scan under a recipe, if it has the size of the recipe's nominal. Otherwise the user is asked."""
    from rakelight.core.inspection.findings import edits_for

    with suppress(RakelightError):
        recipe = Recipe.load(named.path)
        if recipe.terms == named.recipe.terms and (nominal := recipe.nominal_in_use) and nominal.trusted:
            scan, source = open_file(path, recipe.read, progress=progress)
            edits = edits_for(recipe, scan)
            size = Size.of(Scan(scan.points[~edits.excluded.mask(len(scan))], unit=scan.unit))
            if size.is_like(Size.of(nominal.open(progress).parts[0])):
                return scan, SavedInspection(
                    scan=source, settings=recipe.settings, tolerances=recipe.tolerances, edits=edits
                )
    return None


@dataclass(frozen=True)
class Carried:
    """What is offered to a part that has no limits and no nominal."""

    title: str
    size: Size
    recipe: Recipe
    """Its limits, its nominal or form, and the unit that the user gave, without which they mean nothing."""
    named: NamedRecipe | None

    @classmethod
    def of(cls, scan: Scan, state: SavedInspection, named: NamedRecipe | None) -> Self | None:
        """None if there is nothing to hand on. A lot is the nominal of its own parts only."""
        recipe = state.recipe
        if recipe.nominal and not recipe.nominal.trusted:
            recipe, named = recipe.model_copy(update={"nominal": None}), None
        return cls(state.scan.title, Size.of(scan), recipe, named) if recipe.asks_anything else None

    def completing(self, own: Recipe) -> Recipe:
        """A part's own recipe, with these limits and this nominal where it has none."""
        recipe = self.recipe
        changes: dict[str, object] = {} if own.tolerances.are_set else {"tolerances": recipe.tolerances}
        if not (own.nominal or own.settings.form):
            changes["nominal"] = recipe.nominal
            changes["exclude_table"] = bool(recipe.nominal and recipe.nominal.exclude_table)
            changes["settings"] = own.settings.changed(form=recipe.settings.form)
        return own.model_copy(update=changes)

    def question(self, scan: Scan) -> str:
        recipe, size = self.recipe, Size.of(scan)
        terms = {
            "Limits": recipe.tolerances.are_set and limits_in_words(recipe.tolerances, self.size.unit),
            "Nominal": (recipe.nominal or recipe.settings.form) and nominal_in_words(recipe),
            "Unit": not scan.unit and recipe.read.unit,
        }
        stated = " ".join(f"{name}: {words}." for name, words in terms.items() if words)
        unlike = f" That part is about {self.size}, and this one {size}." * (not size.is_like(self.size))
        by = f", by the recipe “{self.named.name}”" if self.named else ""
        return f"Judge this part as {self.title} was judged{by}? {stated}{unlike}"
