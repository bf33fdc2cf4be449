"""From labelled points to a list of measured defects."""

from dataclasses import replace

import numpy as np

from rakelight.core.defects.basins import basins
from rakelight.core.defects.defect import Defect
from rakelight.core.defects.measuring import Gauge
from rakelight.core.marks.reference import Reference
from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.surface.surface import Surface


def defects_of(surface: Surface, reference: Reference, signs: Floats, labels: Bools) -> tuple[Defect, ...]:
    """Deepest first. `signs` turn each site's normal outwards."""
    rows = np.flatnonzero(labels)
    rows = rows[surface.place[rows] >= 0]
    if not len(rows):
        return ()
    labelled = np.zeros(len(surface.sites), bool)
    labelled[surface.site_of[rows]] = True
    group = basins(surface, reference, labelled)[surface.site_of[rows]]
    order = np.argsort(group, kind="stable")
    gauge = Gauge(surface, reference, signs, labelled)
    members = np.split(rows[order], np.flatnonzero(np.diff(group[order])) + 1)
    found = sorted(map(gauge.measure, members), key=lambda each: -each.depth)
    return tuple(replace(defect, number=number) for number, defect in enumerate(found, 1))
