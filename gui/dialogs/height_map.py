"""What a height map does not say about itself."""

from collections.abc import Callable

from PySide6.QtWidgets import QFormLayout, QWidget

from rakelight.core.errors import RakelightError
from rakelight.core.io import ReadOptions
from rakelight.core.scan import MILLIMETRES_PER_UNIT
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


class HeightMapDialog(Question):
    def __init__(
        self, parent: QWidget, name: str, options: ReadOptions, answered: Callable[[ReadOptions], None]
    ) -> None:
        self._options, self._answered = options, answered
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
        super().__init__(parent, "Height map", intro, form, accept="Apply")
        self.numbers["pitch"].setFocus()

    def answer(self) -> None:
        numbers = {key: box.value() for key, box in self.numbers.items()}
        for key, value in numbers.items():
            if key != "no_data" and value is not None and value <= 0:
                raise RakelightError(f"{NUMBERS[key][0]} must be above 0.")
        self._answered(
            self._options.changed(unit=self.unit.currentData(), depths=self.sense.currentData(), **numbers)
        )
