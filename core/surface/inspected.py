"""What is inspected of a scan: its points or even samples of its triangles, without a separate table."""

from dataclasses import dataclass, replace

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.surface.facets import Facets, facets_of, is_drawn
from rakelight.core.surface.intake import DRAWN, height_stretch
from rakelight.core.surface.sampling import samples_of
from rakelight.core.surface.table import table_of


@dataclass(frozen=True, eq=False)
class Inspected:
    """A scan of points alone, and how it answers to the rows of the file."""

    scan: Scan
    """The file's own scan, if that is no mesh and has no table."""
    owner: Ints
    """Per point of `scan`: its row of the file, or the nearest corner of its triangle."""
    nearest: Ints
    """Per row of the file: the nearest point of `scan`, or −1 on the table."""
    areas: Floats | None = None
    """For samples of a mesh: the surface that each stands for."""

    @property
    def table(self) -> Bools:
        """Per row of the file."""
        return self.nearest < 0


def inspected(scan: Scan, excluded: Bools | None = None, *, include_table: bool = False) -> Inspected:
    """The `excluded` rows have no say in what is a table. Raises `RakelightError` for a CAD model."""
    rows = np.arange(len(scan), dtype=np.int32)
    # A cloud may come with a few triangles, which then say nothing of its area.
    faces = scan.faces if scan.faces is not None and scan.faces.size >= len(scan) > 0 else None
    facets = None if faces is None else facets_of(scan.points, faces)
    if facets is None or not len(facets.areas):
        facets, whole = None, Inspected(scan if scan.faces is None else replace(scan, faces=None), rows, rows)
    elif is_drawn(scan.points, facets):
        raise RakelightError(DRAWN)
    else:
        whole = Inspected(*samples_of(scan, facets, rows))
    if include_table or height_stretch(scan) != 1:
        return whole

    table = np.zeros(len(whole.scan), bool)
    asked = ~table if excluded is None else ~excluded[whole.owner]
    table[asked] = table_of(whole.scan if asked.all() else _part_of(whole.scan, asked))
    if not table.any():
        return whole
    kept = ~table[whole.nearest]
    if facets is None:
        return Inspected(_part_of(scan, kept), rows[kept], np.where(kept, np.cumsum(kept) - 1, -1))
    # The table has had a say in the spacing, so the part is sampled again.
    on_part = kept[facets.corners].all(axis=1)
    return Inspected(*samples_of(scan, Facets._make(each[on_part] for each in facets), rows[kept]))


def _part_of(scan: Scan, kept: Bools) -> Scan:
    return Scan(
        scan.points[kept],
        {name: scan.fields[name][kept] for name in ("nx", "ny", "nz") if name in scan.fields},
        unit=scan.unit,
        viewpoint=scan.viewpoint,
        path=scan.path,
        facet_errors=None if scan.facet_errors is None else scan.facet_errors[kept],
    )
