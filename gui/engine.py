"""The worker's side of a document. The detector is imported on first use, so the window need not wait."""

from dataclasses import dataclass
from time import monotonic
from typing import TYPE_CHECKING

from rakelight.core.inspection.edits import Edits
from rakelight.core.inspection.saved import SavedInspection
from rakelight.core.io import colours
from rakelight.core.progress import Progress, silent
from rakelight.core.result import Result
from rakelight.core.scan import Scan
from rakelight.core.settings import Settings
from rakelight.core.support.arrays import Array, Bools, Floats
from rakelight.gui.viewer.scene import Preview
from rakelight.gui.viewer.surface import Surface

if TYPE_CHECKING:
    from rakelight.core.inspection.findings import Findings
    from rakelight.core.inspection.maps.coarse import Coarse
    from rakelight.core.pipeline.inspector import Inspector

PREVIEW_FROM = 200_000
"""Points. A smaller scan's real answer comes nearly as soon as a coarse one would."""


@dataclass(frozen=True, eq=False)
class Sketch:
    """Enough to colour the scan, before any defect is measured."""

    result: Result
    surface: Surface
    excluded: Bools | None
    seconds: float
    """That the detection took."""


class Engine:
    """Keeps one scan's inspector and latest detection. Its methods but `preview` run on the worker only."""

    def __init__(self, scan: Scan, progress: Progress) -> None:
        progress("Preparing the view", 0.9)
        from rakelight.core.evaluation.truth import label_fields

        self.label_fields = label_fields(scan)
        self.scan = scan
        self.surface = Surface.of(scan)
        self.own_colours: Array | None = colours(scan)
        self.coarse: Coarse | None = None
        if len(scan) >= PREVIEW_FROM:
            from rakelight.core.inspection.maps.coarse import coarse_for

            self.coarse = coarse_for(scan, self.surface.quick.rows)
        self._inspector: tuple[object, Inspector] | None = None
        self._detected: tuple[Settings, Result] | None = None
        self._seconds = 0.0
        self._shaded: tuple[Floats, Surface] | None = None
        self._max_lam: tuple[Settings, float] | None = None

    def inspector(self, edits: Edits, progress: Progress = silent) -> "Inspector":
        from rakelight.core.inspection.findings import inspector_for

        if self._inspector is None or self._inspector[0] != edits.premises:
            self._inspector = self._detected = self._max_lam = None  # free them first
            self._inspector = edits.premises, inspector_for(self.scan, edits, progress)
        return self._inspector[1]

    def preview(self, state: SavedInspection, progress: Progress) -> Preview | None:
        published = (state.settings.framework, state.settings.solver) == ("decomposition", "pointsgrade")
        if self.coarse is None or state.edits.nominal or published:  # which thins the scan by itself
            return None
        excluded, start = state.edits.excluded, monotonic()
        return Preview(
            self.coarse.run(state.settings, state.edits, progress),
            excluded.mask(len(self.scan))[self.surface.quick.rows] if excluded else None,
            monotonic() - start,
        )

    def sketch(self, state: SavedInspection, progress: Progress) -> Sketch:
        from rakelight.core.inspection.findings import excluded_in

        detected, edits = self.detected(state, progress), state.edits
        left_out = edits.excluded or edits.nominal or detected.table.any()
        excluded = excluded_in(detected, edits) if left_out else None
        excluded = excluded if excluded is not None and excluded.any() else None
        if self._shaded is None or self._shaded[0] is not detected.relief:
            self._shaded = detected.relief, self.surface.completed(detected)
        return Sketch(edits.sketched_on(detected), self._shaded[1], excluded, self._seconds)

    def findings(self, state: SavedInspection, progress: Progress) -> "Findings":
        from rakelight.core.inspection.findings import conclude

        detected = self.detected(state, progress)
        progress("Measuring defects", 0.9)
        findings = conclude(
            detected,
            self.scan.points,
            state.scan.read.unit or self.scan.unit,
            state.tolerances,
            state.edits,
            state.record,
        )
        # These are computed on first use, which must not fall to the GUI thread.
        _ = findings.regions, findings.marks, (findings.sampled or findings).marks
        return findings

    def max_lam(self, state: SavedInspection, progress: Progress) -> float:
        inspector, settings = self.inspector(state.edits), state.settings.changed(lam=None)
        if self._max_lam is None or self._max_lam[0] != settings:
            self._max_lam = settings, inspector.max_lam(settings, progress=progress)
        return self._max_lam[1]

    def detected(self, state: SavedInspection, progress: Progress) -> Result:
        """Before any correction."""
        start, inspector = monotonic(), self.inspector(state.edits, progress)
        if self._detected is None or self._detected[0] != state.settings:
            self._detected = state.settings, inspector.run(state.settings, progress=progress)
            self._seconds = monotonic() - start
        return self._detected[1]
