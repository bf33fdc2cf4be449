"""What a source says that the surface should be, and how sure it is."""

from dataclasses import dataclass, fields, replace
from enum import IntEnum
from typing import Self

import numpy as np

from rakelight.core.support.arrays import Bools, Floats, Ints

SIGNIFICANT = 8.0  # significance that a textured but flawless surface does not reach by chance
NOTABLE = 2 * SIGNIFICANT / 3  # significance from which a region stands out; a deep one is then a suspect
AGREED = 3.0  # in standard deviations: what lies closer is the same surface


class Source(IntEnum):
    """Where an estimate comes from. Only a nominal always overrules the others: see combining.py."""

    PATCHES = 0
    """The finest patches, which follow any dent: they count only where no wider estimate disagrees."""
    SPAN = 1
    TWINS = 2
    LOOKALIKES = 3
    NOMINAL = 4


class Doubt(IntEnum):
    """Why surface that stands out may yet be as it was designed."""

    NONE = 0
    UNSURE = 1
    OPEN = 2
    ONE_TWIN = 3
    MACHINED = 4
    SWEPT = 5
    PART = 6
    MISSING = 7
    EXTRA = 8
    IMPRECISE = 9
    SHARED = 10
    MOVED = 11
    LAYER = 12
    ABSENT = 13
    HOLE = 14
    SPECK = 15
    BLOWS = 16
    DEPARTURE = 17
    FRAGMENT = 18
    ELSEWHERE = 19


REASONS = {
    # For a significant region that the sliders leave unflagged.
    Doubt.NONE: "It stands out clearly, but these settings do not flag it.",
    Doubt.UNSURE: "The surface around it is too curved or too rough to tell it from the part's form.",
    Doubt.OPEN: "It runs on over an edge, so it may be the start of a designed face.",
    Doubt.ONE_TWIN: "Too few places are like it to tell whether it is as it should be.",
    Doubt.MACHINED: "It has the upright walls, or the flat floor and regular outline, that a machine makes.",
    Doubt.SWEPT: "It keeps one profile all along, as a bead, a weld or a groove does.",
    Doubt.PART: "It is large and tall enough to be a handle, a boss or a part on a table.",
    Doubt.MISSING: "The nominal has material here that the scan lacks.",
    Doubt.IMPRECISE: "It differs from the nominal, which is too coarse or varies too much here to be sure.",
    Doubt.SHARED: "It stands out on this part, but other parts of the lot have it too.",
    Doubt.MOVED: "It lies elsewhere than on the nominal, as a part does that has moved on its carrier.",
    Doubt.LAYER: "The surface is still there beneath it, so it may be a second pass of the scanner.",
    Doubt.ABSENT: "The pattern has a feature here that the part lacks.",
    Doubt.HOLE: "It is a hole in plain surface, or a spot with no returns. Its width is given as its depth.",
    Doubt.SPECK: "A few points stand off together, as in a fine pit or on a grain of dust.",
    Doubt.BLOWS: "It repeats regularly, but is shaped like a blow, as the marks of a roller are.",
    Doubt.DEPARTURE: "It drifts off a form that the rest of the part keeps, as wear or a bend does.",
    Doubt.FRAGMENT: "Only a scrap of it was scanned, at a rim or in a shadow, as happens on steep walls.",
    Doubt.ELSEWHERE: "The good parts have this shape too, though not quite at this place.",
    Doubt.EXTRA: "Something that the nominal lacks is joined to the part here.",
}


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
    doubt: Ints
    group: Ints
    """Sites of different groups never join in a region. Above 0 for an unsure span, below for a ring."""

    @classmethod
    def of(cls, source: Source, offset: Floats, normal: Floats, sigma: Floats, scatter: Floats) -> Self:
        """From one source, without doubts."""
        none = np.zeros(len(offset), np.int8)
        return cls(offset, normal, sigma, scatter, none + np.int8(source), none, none.astype(np.int32))

    @property
    def known(self) -> Bools:
        """Where there is evidence."""
        known: Bools = np.isfinite(self.sigma)
        return known

    @property
    def independent(self) -> Bools:
        """Where there is evidence that is not just a smooth fit through the site's own neighbourhood."""
        independent: Bools = self.known & (self.source != Source.PATCHES)
        return independent

    @property
    def waves(self) -> Floats:
        """The part of sigma that is not noise, and so does not average out over a wider region."""
        variance = np.where(self.known, self.sigma, 0) ** 2 - self.scatter**2 / 9
        waves: Floats = np.sqrt(np.maximum(variance, 0))
        return waves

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
