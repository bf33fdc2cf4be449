"""Finding a region again after its outline has changed, and keeping its number."""

from collections.abc import Sequence

import numpy as np

from rakelight.core.support.arrays import Floats, Ints

Anchor = tuple[int, ...]
"""A few of a region's points, the deepest first."""

ANCHOR_POINTS = 12
"""Enough that some are left after a stroke of the eraser."""


def anchor_of(rows: Ints, deviation: Floats) -> Anchor:
    """From the deeper half of a region, which stays in it when λ rises."""
    deeper = rows[np.argsort(-np.abs(deviation[rows]), kind="stable")[: (len(rows) + 1) // 2]]
    return tuple(deeper[:: 1 + len(deeper) // ANCHOR_POINTS].tolist())


class Regions:
    """Which of some regions each point of a scan is in. Where they overlap, the earlier has it."""

    def __init__(self, regions: Sequence[Ints], count: int) -> None:
        self.owner = np.full(count, -1, np.int32)
        for place in reversed(range(len(regions))):
            self.owner[regions[place]] = place

    def touched(self, anchor: Anchor) -> list[int]:
        """The places of the regions that hold any of its points, in the order of those points."""
        return [place for place in dict.fromkeys(self.owner[list(anchor)].tolist()) if place >= 0]

    def find(self, anchor: Anchor) -> int | None:
        """The place of the region that holds the deepest of its points that any holds."""
        return next(iter(self.touched(anchor)), None)


def numbered(
    regions: Sequence[Ints], deviation: Floats, given: tuple[Anchor, ...]
) -> tuple[list[int], tuple[Anchor, ...]]:
    """A number for each region, and every number given so far: n belongs to the region at `given[n - 1]`.

    Regions that have grown together keep the lowest. No number is used for another place.
    """
    found, numbers = Regions(regions, len(deviation)), dict[int | None, int]()
    for number, anchor in enumerate(given, 1):
        numbers.setdefault(found.find(anchor), number)
    anchors = list(given)
    for place, rows in enumerate(regions):
        if place not in numbers:
            anchors.append(anchor_of(rows[found.owner[rows] == place], deviation))
            numbers[place] = len(anchors)
    return [numbers[place] for place in range(len(regions))], tuple(anchors)
