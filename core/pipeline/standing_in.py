"""Keeping a scan from being compared with another form of itself."""

import copy
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from rakelight.core.scan import Scan

if TYPE_CHECKING:  # The window loads this module before it loads the detector.
    from rakelight.core.nominal.nominal import Nominal


def standing_in(lot: "Nominal", scan: Scan, same: Sequence[bool]) -> "Nominal":
    """The lot, with `scan` in the place of each of its parts that is the `same` one.

    A lot knows the scan that it must leave out by its points. Those differ once a table has been removed,
    a mesh has been sampled, or a virtual defect has been pressed into a copy.
    """
    lot.donors()  # from the parts as they are: every copy of the lot shares them
    other = copy.copy(lot)
    other.parts = tuple(scan if own else part for part, own in zip(lot.parts, same, strict=True))
    return other


def parts_that_are(scan: Scan, lot: "Nominal") -> list[bool]:
    """Per part of the lot: whether it has the points of `scan`."""
    return [np.array_equal(part.points, scan.points) for part in lot.parts]
