"""How large a scanned part is, which tells whether two scans can be of one design."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rakelight.core.inspection.numbers import with_unit
from rakelight.core.scan import MILLIMETRES_PER_UNIT, Scan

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
