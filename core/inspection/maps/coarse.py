"""Detection on a thinned cloud, to colour a large scan while the real answer is on its way."""

from dataclasses import fields, replace
from threading import Lock

import numpy as np
from scipy.spatial import KDTree

from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.findings import inspector_for
from rakelight.core.inspection.storing.point_set import PointSet
from rakelight.core.pipeline.inspector import Inspector
from rakelight.core.progress import Progress, silent
from rakelight.core.result import Result
from rakelight.core.scan import Scan
from rakelight.core.settings import SLIDERS, Settings
from rakelight.core.support.arrays import Ints
from rakelight.core.surface.intake import height_stretch

COARSE_POINTS = 16_000
"""Enough to show a defect a thirtieth as wide as the part. Fewer would save little time."""


class Coarse:
    """Answers for the `shown` rows of a scan, each of which takes after the nearest point that is judged."""

    def __init__(self, scan: Scan, shown: Ints) -> None:
        self._scan, self._shown = scan, shown
        self._judged = np.sort(np.random.default_rng(0).permutation(shown)[:COARSE_POINTS])
        own = {name: values[self._judged] for name, values in scan.fields.items()}
        self._thinned = Scan(scan.points[self._judged], own, scan.unit, viewpoint=scan.viewpoint)
        self._nearest = KDTree(self._thinned.points).query(scan.points[shown], workers=-1)[1]
        self._inspector: tuple[object, Inspector] | None = None
        self._lock = Lock()

    def run(self, settings: Settings, edits: Edits, progress: Progress = silent) -> Result:
        """With a row for each of `shown`. It holds only colours, and refuses to be measured."""
        with self._lock:
            if self._inspector is None or self._inspector[0] != edits.premises:
                thinned = inspector_for(self._thinned, self._among(edits, self._judged))
                self._inspector = edits.premises, thinned
            found = self._inspector[1].run(self._as_wide(settings), progress=progress)
        spread = found.spread(self._nearest)
        return replace(self._among(edits, self._shown).sketched_on(spread), measure=spread.measure)

    def _as_wide(self, settings: Settings) -> Settings:
        """With a neighbourhood of k points that covers as much surface as it does in the whole scan."""
        if settings.k is None:
            return settings
        return settings.changed(
            k=round(max(SLIDERS["k"].low, settings.k * len(self._judged) / len(self._scan)))
        )

    def _among(self, edits: Edits, rows: Ints) -> Edits:
        sets = {each.name: getattr(edits, each.name) for each in fields(edits)}
        thinned = {
            name: PointSet.of(points.mask(len(self._scan))[rows])
            for name, points in sets.items()
            if isinstance(points, PointSet) and points
        }
        return replace(Edits(), **thinned)  # type: ignore[arg-type]


def coarse_for(scan: Scan, shown: Ints) -> Coarse | None:
    """None for a mesh, whose vertices are no even cloud, and for heights that only the whole grid scales."""
    return Coarse(scan, shown) if scan.faces is None and height_stretch(scan) == 1 else None
