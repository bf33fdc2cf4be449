"""Removing a table on request, even one that the part runs into."""

from contextlib import suppress

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.storing.point_set import PointSet
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Bools
from rakelight.core.surface.supports import support_of

NO_TABLE = "No table was found: the scan has no flat surface that the rest stands on."


def find_table(scan: Scan) -> Bools:
    """The points on or under the plane that the rest of the scan stands on.

    Raises `RakelightError` if there is none.
    """
    if (support := support_of(scan)) is None:
        raise RakelightError(NO_TABLE)
    return np.asarray(scan.points @ support.up <= support.level + support.band)


def table_or_nothing(scan: Scan) -> Bools:
    """The points of the table, if there is one."""
    with suppress(RakelightError):
        return find_table(scan)
    return np.zeros(len(scan), bool)


def excluded_table(scan: Scan, excluded: PointSet) -> Bools:
    """The points of the table, if there is one and all of it is `excluded`."""
    if excluded and not PointSet.of(table := table_or_nothing(scan)) - excluded:
        return table
    return np.zeros(len(scan), bool)
