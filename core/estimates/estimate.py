"""What one source says that the surface should be, and how sure it is."""

from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import Self

import numpy as np

from rakelight.core.support.arrays import Bools, Floats, Ints

SIGNIFICANT = 8.0  # significance that a textured but flawless surface does not reach by chance
NOTABLE = 2 * SIGNIFICANT / 3  # significance from which a region stands out
AGREED = 3.0  # in standard deviations: what lies closer is the same surface


class Source(IntEnum):
    """Where an estimate comes from."""

    PATCHES = 0
    SPAN = 1
    TWINS = 2
    LOOKALIKES = 3
    """Fitted through the place itself, as patches are."""
    RING = 4
    """The look-alikes of the surface around the place."""
    NOMINAL = 5


@dataclass(frozen=True, eq=False)
class Estimate:
    """A row per site, in the units of the surface's frame. Signs follow the sites' normals."""

    offset: Floats
    """The site's signed distance from the estimated surface."""
    normal: Floats
    """The estimated surface's."""
    sigma: Floats
    """How far sound surface could be off, averaged over a site and its neighbours; inf without evidence."""
    scatter: Floats
    """How far its single points could be off."""
    source: Ints
    group: Ints
    """Sites of different groups never join in a region."""

    @classmethod
    def of(cls, source: Source, offset: Floats, normal: Floats, sigma: Floats, scatter: Floats) -> Self:
        """From one source."""
        count = len(offset)
        return cls(offset, normal, sigma, scatter, np.full(count, source, np.int8), np.zeros(count, np.int32))

    @cached_property
    def known(self) -> Bools:
        """Where there is evidence."""
        known: Bools = np.isfinite(self.sigma)
        return known

    @cached_property
    def independent(self) -> Bools:
        """Where there is evidence that is not just a fit through the site's own neighbourhood."""
        independent: Bools = self.known & (self.source != Source.PATCHES) & (self.source != Source.LOOKALIKES)
        return independent

    def with_rows_of(self, other: Self, chosen: Bools) -> Self:
        """This estimate, but the other at the chosen sites."""
        rows, merged = np.flatnonzero(chosen), {}
        for name in (each.name for each in fields(self)):
            merged[name] = getattr(self, name).copy()
            merged[name][rows] = getattr(other, name)[rows]
        return replace(self, **merged)

    def turned(self, signs: Floats) -> Self:
        """For sites whose normals are these times 1 or −1."""
        return replace(self, offset=signs * self.offset, normal=signs[:, None] * self.normal)

    def without(self, chosen: Bools) -> Self:
        """With no evidence at the chosen sites."""
        return replace(self, sigma=np.where(chosen, np.inf, self.sigma))
