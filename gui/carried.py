"""What one part hands on to the next, and whether the next is enough like it to take that unasked."""

from dataclasses import dataclass
from typing import Self

from rakelight.core.inspection.measuring.size import Size
from rakelight.core.inspection.nominal_source import NominalSource
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.io import ReadOptions
from rakelight.core.scan import Scan
from rakelight.core.settings import FormName, Settings


@dataclass(frozen=True)
class Carried:
    size: Size
    tolerances: Tolerances
    form: FormName | None
    nominal: NominalSource | None
    unit: str | None
    """That the user gave. It goes with a nominal, which a scan in another unit would not fit."""

    @classmethod
    def of(cls, scan: Scan, state: SavedInspection) -> Self | None:
        """None if there is nothing to hand on. A lot is the nominal of its own parts only."""
        source, form = state.edits.nominal, state.settings.form
        nominal = source.carried_over() if source and source.trusted else None
        if not (state.tolerances.are_set or nominal or form):
            return None
        return cls(Size.of(scan), state.tolerances, form, nominal, state.scan.read.unit if nominal else None)

    @property
    def recipe(self) -> Recipe:
        settings, read = Settings(form=self.form), ReadOptions(unit=self.unit)
        table = bool(self.nominal and self.nominal.exclude_table)
        return Recipe(
            exclude_table=table,
            settings=settings,
            tolerances=self.tolerances,
            read=read,
            nominal=self.nominal,
        )

    def changes(self, state: SavedInspection) -> dict[str, object]:
        """To the fields of a state, where it has no limits or no nominal of its own."""
        changes: dict[str, object] = {} if state.tolerances.are_set else {"tolerances": self.tolerances}
        if not (state.edits.nominal or state.settings.form):
            changes["edits"] = state.edits.against(self.nominal)
            changes["settings"] = state.settings.changed(form=self.form)
        return changes

    def withdrawal(self, state: SavedInspection) -> dict[str, object]:
        """The changes that take back whatever of this a state still has."""
        changes: dict[str, object] = (
            {"tolerances": Tolerances()} if state.tolerances == self.tolerances else {}
        )
        if (state.edits.nominal, state.settings.form) == (self.nominal, self.form):
            changes |= {"edits": state.edits.against(None), "settings": state.settings.changed(form=None)}
        return changes

    def question(self, size: Size) -> str:
        kinds = {"limits": self.tolerances.are_set, "nominal": self.nominal or self.form}
        held = " and ".join(name for name, given in kinds.items() if given)
        held += f", and its unit of {self.unit}," if self.unit and not size.unit else ""
        return (
            f"This part is about {size}, and the last was about {self.size}. Use the last one's {held} here?"
        )
