"""A plane, a cylinder or a sphere as the nominal."""

from dataclasses import dataclass

import numpy as np

from rakelight.core.geometry.forms import Form
from rakelight.core.nominal.model import Landing, Shape
from rakelight.core.support.arrays import Floats


@dataclass(frozen=True, eq=False)
class Ideal(Shape):
    """A form has no border and no error of its own."""

    form: Form

    def land(self, points: Floats, facing: Floats | None = None, reach: float = np.inf) -> Landing:
        none = np.zeros(len(points), bool)
        return Landing(
            *self.form.measured(points),
            np.zeros(len(points)),
            none,
            none.copy(),
            none.copy(),
            none.astype(np.int8),
        )
