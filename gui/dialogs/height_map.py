"""What a height map does not say about itself."""

from collections.abc import Callable

from PySide6.QtWidgets import QFormLayout, QWidget

from rakelight.core.errors import RakelightError
from rakelight.core.io import ReadOptions
from rakelight.core.scan import MILLIMETRES_PER_UNIT
from rakelight.core.support.arrays import Floats
from rakelight.gui.dialogs.question import Question
from rakelight.gui.widgets.number_edit import NumberEdit
from rakelight.gui.widgets.parts import choose, chooser

NUMBERS = {
    "pitch": ("Pixel pitch", "1"),
    "pitch_y": ("Row pitch", "as the pixel pitch"),
    "height_scale": ("Height of one step", "1"),
    "no_data": ("Value for no data", "0 if unsigned"),
}
"""Title, and what an empty box stands for."""
LIKELY_RELIEF = 0.05
"""The height of a typical map, as a share of its width."""


class HeightMapDialog(Question):
    def __init__(
        self,
        parent: QWidget,
        name: str,
        options: ReadOptions,
        guess: float | None,
        answered: Callable[[ReadOptions], None],
    ) -> None:
        """`guess` is a height of one step to offer, for those who only want to look."""
        self._options, self._guess, self._answered = options, guess, answered
        self.unit = chooser("unit", [(None, "unknown"), *((unit, unit) for unit in MILLIMETRES_PER_UNIT)])
        self.sense = chooser(
            "sense", [(False, "Heights: larger is nearer"), (True, "Depths: larger is farther")]
        )
        choose(self.unit, options.unit)
        choose(self.sense, options.depths)
        self.numbers = {
            key: NumberEdit(key, title, empty, ReadOptions.model_fields[key].description)
            for key, (title, empty) in NUMBERS.items()
        }
        form = QFormLayout()
        for key, box in self.numbers.items():
            box.set_value(getattr(options, key))
            form.addRow(box.accessibleName(), box)
        form.addRow("Unit of length", self.unit)
        form.addRow("Values are", self.sense)
        intro = f"{name} is a height map. Give its scale, so that depths and lengths come out right."
        if guess:
            self.numbers["height_scale"].set_value(guess)
            intro += (
                f"\n\nA step of 1 would make it taller than it is wide, so {guess:g} is offered as a guess."
            )
        super().__init__(parent, "Height map", intro, form, accept="Apply")
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 52))
        self.numbers["pitch"].setFocus()

    def answer(self) -> None:
        numbers = {key: box.value() for key, box in self.numbers.items()}
        for key, value in numbers.items():
            if key != "no_data" and value is not None and value <= 0:
                raise RakelightError(f"{NUMBERS[key][0]} must be above 0.")
        untouched = self._guess and not self.numbers["height_scale"].isModified()
        if untouched and self.unit.currentData():
            raise RakelightError(
                "The height of one step is a guess. Type the true one, or leave the unit unknown."
            )
        self._answered(
            self._options.changed(unit=self.unit.currentData(), depths=self.sense.currentData(), **numbers)
        )


def guess_step(extent: Floats, pitch: float | None) -> float | None:
    """A height of one step that gives a likely relief, if the stored values (read with steps of 1) do not."""
    width, height = float(extent[:2].max()) * (pitch or 1), float(extent[2])
    return float(f"{LIKELY_RELIEF * width / height:.0e}") if height > width > 0 else None
