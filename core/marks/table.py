"""The table of marks."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, Self

import numpy as np

from rakelight.core.estimates.estimate import Estimate
from rakelight.core.estimates.regions import Regions
from rakelight.core.estimates.spans.blend import PATCH_NODES
from rakelight.core.estimates.spans.scales import STEP
from rakelight.core.support.arrays import Bools, Floats, Ints

SLENDER = 2.0  # length over width from which a region may be a piece of a scratch
FACE = STEP * PATCH_NODES  # sites from which a mark is wide, and may have faces of its own


class Kind(IntEnum):
    """What proposed a mark. From `ABSENT` on they are signs."""

    SPAN = 0
    TWINS = 1
    NOVEL = 2
    LINE = 3
    NOMINAL = 4
    FAINT = 5
    ABSENT = 6
    HOLE = 7
    SPECK = 8
    DEPARTURE = 9
    SHARED = 10
    MOVED = 11
    MISSING = 12
    EXTRA = 13
    IMPRECISE = 14
    ELSEWHERE = 15
    UNMATCHED = 16
    FLAP = 17
    UNSEEN = 18


COLUMNS = {
    "significance": "its greatest depth over sigma",
    "sites": "the number of sites in its body",
    "height": "its depth, in pitches",
    "facing": "1 if it stands out of the part, −1 if it is sunk, and 0 if the outside is not known",
    "clarity": "its depth, over the scatter from site to site in and around it",
    "looseness": "the sigma of its estimate, over the noise of the scan",
    "twins": "the number of twins that it is measured from",
    "explained": "the share of its volume that twins have too",
    "repeated": "the same, counting only twins that a step of the part finds at other places",
    "foretold": "the same for the look-alikes of its ring, which have it if it is one of a row",
    "on_other_parts": "the same for look-alikes on other parts, if it is too narrow for them to bend into",
    "misfit": "how far its look-alikes miss it, in their own scatters",
    "miss": "the same, over what is usual on the scan",
    "ring_miss": "that of its ring",
    "plain": "the share of its ring that goes on as one plain face",
    "held": "the share of its ring on which its estimate holds",
    "one_sided": "the length of the mean direction to that: 0 all round it, and 0.64 along half of it",
    "slenderness": "its length over its width, along its own curve",
    "steepness": "the angle of its walls to its estimate, in radians",
    "flatness": "the share of it that has nearly its full height",
    "fading": "the share of it that is in its lowest third: 0.28 for a rivet's head, and 0.45 for a dent",
    "doubled": "the share of it beneath which the surface is still there",
    "dust": "1 if only a pair of its points are off, on a scan with many strays",
    "holding": "1 if another estimate finds a mark in it that is far shallower",
    "featured": "the share of the scan that is featured; for a novel mark, mostly of its surroundings",
    "novelty": "the greatest miss of its look-alikes, once pooled, over what is usual on the scan",
    "sharpness": "the significance of its miss by the look-alikes of its ring",
    "rim": "the share of it at which the scan or its look-alikes end",
    "sparseness": "the spacing of its sites, over what is usual",
    "disagreement": "how far the look-alikes of its ring differ, over its depth",
    "both_ways": "the share of its volume that lies to the lesser side",
}
MARK = np.dtype([("kind", np.int8), *((name, float) for name in COLUMNS)])
Table = Any
"""A record array of `MARK`. A column that a kind of mark does not measure is 0."""


def table_of(kind: Kind, regions: Regions, **columns: Floats | Bools | Ints | float) -> Table:
    """A row per region, and a row 0 for the surface that is in none."""
    table = np.zeros(len(regions.size), MARK)
    for name, values in ({"significance": regions.significance, "sites": regions.size} | columns).items():
        table[name] = values
    table["kind"], table["significance"][0] = kind, 0
    return table.view(np.recarray)


def broad(marks: Table) -> Bools:
    """Whether a whole patch fits across a region, however long it is."""
    fits: Bools = marks.sites > PATCH_NODES * marks.slenderness
    return fits


@dataclass(frozen=True, eq=False)
class Proposal:
    """Marks of one kind, which do not overlap."""

    regions: Regions
    table: Table
    estimate: Estimate | None = None
    """What they are measured from. A sign has none."""

    @classmethod
    def of_heights(cls, kind: Kind, number: Ints, level: Floats, significance: Floats) -> Self:
        """From a number, a signed height and a significance per site."""
        inside = np.flatnonzero(number)
        numbers, own = np.unique(np.r_[0, number[inside]], return_inverse=True)
        number, peak = np.zeros(len(level), np.int32), np.zeros(len(numbers), int)
        order = inside[np.argsort(np.abs(level[inside]), kind="stable")]
        number[inside] = own[1:]
        peak[number[order]] = order
        top, clear = level[peak] * (numbers > 0), significance[peak] * (numbers > 0)
        regions = Regions(number, level, np.sign(top), np.bincount(number), np.abs(top), clear, peak)
        return cls(regions, table_of(kind, regions))

    def measured_from(self, estimate: Estimate) -> Self:
        return replace(self, estimate=estimate)
