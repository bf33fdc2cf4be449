"""A section that follows the surface around corners."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from rakelight.core.defects.defect import Section
from rakelight.core.support.arrays import Floats

OBLIQUE = 0.5
"""The cosine between a face's normal and the plane, below which its cut is widened no further."""


@dataclass(frozen=True, eq=False)
class PlaneSection(Section):
    """It may turn a corner, where `distance` stands still or runs back. NaN marks a gap in the scan."""

    outwards: Floats = field(kw_only=True)
    """(n, 2): the way in the plane that leads one unit off the reference."""
    offsets: Floats = field(kw_only=True)
    """How far the scan lies outside the reference, and then outside each twin: a row for each."""

    @classmethod
    def of(cls, places: Floats, normals: Floats, offsets: Floats) -> Self:
        """From the scan's (n, 2) places, and the parts of the reference's normals that lie in the plane."""
        outwards = normals / np.maximum(np.vecdot(normals, normals), OBLIQUE**2)[:, None]
        reference, *twins = places[:, 1] - offsets * outwards[:, 1]
        return cls(places[:, 0], places[:, 1], reference, tuple(twins), outwards=outwards, offsets=offsets)
