"""The scale on which deviations are coloured, in the window and in the report alike."""

import math
from dataclasses import dataclass

import numpy as np

from rakelight.core.result import Result
from rakelight.core.support.arrays import Floats

LEAST_IN_NOISE = 8
"""The scale is never so tight that noise looks like a defect."""
IN_LIMITS = 2
"""The scale ends at this many times the limit, so that one deep defect does not whiten the rest."""
PALEST = 0.4
"""The share of full colour just outside the neutral band, which gives the band a clear edge."""


@dataclass(frozen=True)
class ColourScale:
    """Lengths are in the scan's unit."""

    reach: float
    """The deviation that has full colour."""
    band: float = 0.0
    """Deviations up to this are within tolerance, and have no colour."""

    def levels(self, deviation: Floats) -> Floats:
        """From −1 to 1."""
        beyond = ((np.abs(deviation) - self.band) / (self.reach - self.band)).clip(0, 1)
        return np.asarray(
            np.sign(deviation)
            * (np.where(beyond, PALEST + (1 - PALEST) * beyond, 0) if self.band else beyond)
        )

    @property
    def ticks(self) -> list[float]:
        inner = self.band or self.reach / 2
        return [-self.reach, -inner, 0, inner, self.reach]


def colour_scale(
    result: Result, reach: float | None, deepest: float = 0, limit: float = 0, nominal: bool = False
) -> ColourScale:
    """Against a nominal it follows the limit. Otherwise it ends at the deepest defect, if that comes sooner.

    `reach` is the user's choice. One that lies within the limit shows all detail, and so has no band.
    """
    band = limit * nominal
    if reach is None:
        deepest = deepest or float(np.abs(result.deviation[result.labels]).max(initial=0))
        reach = IN_LIMITS * band or min(deepest, IN_LIMITS * limit or math.inf)
        reach = max(reach, LEAST_IN_NOISE * result.facts.noise * (not band)) or 1.0
        step = 10.0 ** (math.floor(math.log10(reach)) - 1)
        reach = float(f"{math.ceil(round(reach / step, 6)) * step:.2g}")
    return ColourScale(reach, band if band < reach else 0)
