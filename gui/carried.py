"""What one part hands on to the next, and whether the next is enough like it to take that unasked."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rakelight.core.inspection.nominal_source import NominalSource
from rakelight.core.inspection.numbers import with_unit
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.inspection.tolerances import Tolerances
from rakelight.core.io import ReadOptions
from rakelight.core.scan import MILLIMETRES_PER_UNIT, Scan
from rakelight.core.settings import FormName, Settings

ALIKE = 2.0
"""Two views of one part differ in length and in width by less than this factor."""
PROBED = 5000
"""Points that show a scan's size."""


@dataclass(frozen=True)
class Size:
    """Along the two longest principal axes, so that the pose does not matter."""

    length: float
    width: float
    unit: str | None

    @classmethod
    def of(cls, scan: Scan) -> Self:
        points = scan.points[np.random.default_rng(0).integers(len(scan), size=PROBED)]
        points = points - np.median(points, axis=0)
        reach = np.linalg.norm(points, axis=1)
        axes = np.linalg.svd(points[reach <= np.quantile(reach, 0.98)], full_matrices=False)[2]
        low, high = np.quantile(points @ axes[:2].T, (0.01, 0.99), axis=0)  # Strays are no part of it.
        return cls(float(max(high - low)), float(min(high - low)), scan.unit)

    def is_like(self, other: Self) -> bool:
        """If either has no unit, their numbers are compared."""
        known = self.unit and other.unit
        scale = MILLIMETRES_PER_UNIT[str(other.unit)] / MILLIMETRES_PER_UNIT[str(self.unit)] if known else 1
        sides = (self.length, other.length * scale), (self.width, other.width * scale)
        return all(max(pair) <= ALIKE * min(pair) for pair in sides)

    def __str__(self) -> str:
        return f"{with_unit(self.length, self.unit).split()[0]} × {with_unit(self.width, self.unit)}"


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
        """None if there is nothing to hand on."""
        nominal, form = state.edits.nominal and state.edits.nominal.carried_over(), state.settings.form
        if not (state.tolerances.are_set or nominal or form):
            return None
        return cls(Size.of(scan), state.tolerances, form, nominal, state.scan.read.unit if nominal else None)

    @property
    def recipe(self) -> Recipe:
        settings, read = Settings(form=self.form), ReadOptions(unit=self.unit)
        return Recipe(settings=settings, tolerances=self.tolerances, read=read, nominal=self.nominal)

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
