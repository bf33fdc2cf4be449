"""What a height map does not say about itself."""

from collections.abc import Callable, Mapping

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
INTRINSICS = {"fx": "Focal length fx", "fy": "Focal length fy", "cx": "Centre cx", "cy": "Centre cy"}
SENSES = [
    ("heights", "Heights: larger is nearer"),
    ("depths", "Depths: larger is farther"),
    ("camera", "Depths from a camera"),
]
LIKELY_RELIEF = 0.05
"""The height of a typical map, as a share of its width."""


class HeightMapDialog(Question):
    def __init__(
        self,
        parent: QWidget,
        name: str,
        options: ReadOptions,
        stated: Mapping[str, float | str],
        guess: float | None,
        answered: Callable[[ReadOptions], None],
    ) -> None:
        """It asks for nothing that is `stated`. `guess` is a height of one step, for those who only look."""
        self._options, self._guess, self._answered = options, guess, answered
        self.unit = chooser("unit", [(None, "unknown"), *((unit, unit) for unit in MILLIMETRES_PER_UNIT)])
        self.sense = chooser("sense", SENSES)
        choose(self.unit, options.unit)
        choose(self.sense, "camera" if options.intrinsics else "depths" if options.depths else "heights")
        self.numbers = {
            key: NumberEdit(key, title, empty, ReadOptions.model_fields[key].description)
            for key, (title, empty) in NUMBERS.items()
            if key not in stated
        }
        self.intrinsics = {key: NumberEdit(key, title, "pixels") for key, title in INTRINSICS.items()}
        for key, box in self.numbers.items():
            box.set_value(getattr(options, key))
        for box, value in zip(self.intrinsics.values(), options.intrinsics or (), strict=False):
            box.set_value(value)
        self._form = form = QFormLayout()
        form.addRow("Values are", self.sense)
        for box in (*self.intrinsics.values(), *self.numbers.values()):
            form.addRow(box.accessibleName(), box)
        form.addRow("Unit of length", self.unit)
        intro = f"{name} is a height map. Give its scale, so that depths and lengths come out right."
        known = [f"{NUMBERS[key][0].lower()} = {stated[key]:g}" for key in NUMBERS if key in stated]
        if "unit" in stated:
            known.append(f"lengths in {stated['unit']}")
        if known:
            intro += f"\n\nThe file states: {', '.join(known)}."
        if guess:
            self.numbers["height_scale"].set_value(guess)
            intro += (
                f"\n\nA step of 1 would make it taller than it is wide, so {guess:g} is offered as a guess."
            )
        super().__init__(parent, "Height map", intro, form, accept="Apply")
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 52))
        form.setRowVisible(self.unit, "unit" not in stated)
        self.sense.currentIndexChanged.connect(self._show_rows)
        self._show_rows()
        next(iter(self._asked().values()), self.sense).setFocus()

    def _asked(self) -> dict[str, NumberEdit]:
        """A camera's intrinsics take the place of the pitch."""
        if self.sense.currentData() != "camera":
            return self.numbers
        return self.intrinsics | {key: box for key, box in self.numbers.items() if "pitch" not in key}

    def _show_rows(self) -> None:
        for key, box in (self.intrinsics | self.numbers).items():
            self._form.setRowVisible(box, key in self._asked())
        self.adjustSize()

    def answer(self) -> None:
        numbers = dict.fromkeys(self.numbers) | {key: box.value() for key, box in self._asked().items()}
        intrinsics = [numbers.pop(key) for key in INTRINSICS if key in numbers]
        if None in intrinsics:
            raise RakelightError("Give all four of the camera's numbers, from its calibration.")
        for key, value in numbers.items():
            if key != "no_data" and value is not None and value <= 0:
                raise RakelightError(f"{NUMBERS[key][0]} must be above 0.")
        untouched = self._guess and not self.numbers["height_scale"].isModified()
        if untouched and self.unit.currentData():
            raise RakelightError(
                "The height of one step is a guess. Type the true one, or leave the unit unknown."
            )
        unit, depths = self.unit.currentData(), self.sense.currentData() != "heights"
        self._answered(
            self._options.changed(unit=unit, depths=depths, intrinsics=intrinsics or None, **numbers)
        )


def guess_step(extent: Floats, pitch: float | None) -> float | None:
    """A height of one step that gives a likely relief, if the stored values (read with steps of 1) do not."""
    width, height = float(extent[:2].max()) * (pitch or 1), float(extent[2])
    return float(f"{LIKELY_RELIEF * width / height:.0e}") if height > width > 0 else None
