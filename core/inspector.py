"""Detection: one scan, any settings, and only the work that a change needs."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from rakelight.core.arrays import Bools, Floats, read_only
from rakelight.core.defects.grouping import defects_of
from rakelight.core.errors import RakelightError
from rakelight.core.frameworks import framework_for
from rakelight.core.frameworks.base import Framework
from rakelight.core.geometry.significance import CLEAR
from rakelight.core.geometry.spans import Spans, span_candidates
from rakelight.core.kernels import announcing_compilation
from rakelight.core.progress import Progress, portion, silent
from rakelight.core.result import Facts, Result
from rakelight.core.scan import Scan, as_scan
from rakelight.core.settings import Settings
from rakelight.core.stages import Stages

BUILDING = 0.5  # share of a first answer's time that goes into the surface


class Inspector:
    """Answers depend on the scan and the settings alone, whatever ran before. Use it from one thread at a time.

    `excluded` points take no part, and are returned as not assessed.
    """

    def __init__(self, scan: Scan | ArrayLike, excluded: Bools | None = None) -> None:
        self.scan = as_scan(scan)
        self.excluded = None if excluded is None else np.array(excluded, bool)
        if self.excluded is not None and self.excluded.shape != (len(self.scan),):
            raise RakelightError("`excluded` must hold one value for each point of the scan.")
        self._stages: Stages | None = None

    def run(
        self, settings: Settings | None = None, *, progress: Progress = silent, **changes: object
    ) -> Result:
        """Detect with `settings`, in which `changes` such as `lam=5` replace single values."""
        asked = (settings or Settings()).changed(**changes)
        with announcing_compilation(progress) as progress:
            framework, automatic, used, progress = self._prepare(asked, progress)
            stages = framework.stages
            labels, scores, assessed, reference, depth, notices, spanned = framework.judge(used, progress)
        signs = stages.outside[0] * (-1 if used.flip else 1)
        if spanned is None:
            spanned = [n for n, each in enumerate(reference.candidates) if each.significance > CLEAR]
        key = reference.key, tuple(spanned)
        spans = stages.cache.get("spans", key, lambda: span_candidates(stages.surface, reference, spanned))
        deviation, normals = stages.cache.get(
            "outwards", (key, used.flip), lambda: _outwards(stages, spans, signs)
        )
        relief = stages.cache.get(
            "relief", used.flip, lambda: _directions(stages, stages.surface.normals, signs)
        )
        scale, spacing = stages.surface.frame.scale, stages.surface.spacing
        radius = spacing * float(np.sqrt(used.sliders()[1] / np.pi))
        lengths = (float(scale * length) for length in (spacing, reference.noise, depth, radius))
        return Result(
            labels=read_only(labels),
            scores=read_only(scores),
            deviation=deviation,
            assessed=read_only(assessed | labels),
            normals=normals,
            relief=relief,
            settings=used,
            automatic=automatic,
            facts=Facts(*lengths, outside_known=stages.outside[1]),
            measure=partial(defects_of, stages, spans, signs),
            notices=notices,
        )

    def max_lam(self, settings: Settings | None = None, *, progress: Progress = silent) -> float:
        """The λ from which nothing is flagged."""
        framework, _, used, progress = self._prepare(settings or Settings(), progress)
        return framework.max_lam(used, progress)

    def _prepare(self, asked: Settings, progress: Progress) -> tuple[Framework, Settings, Settings, Progress]:
        """The framework, its automatic settings, those to use, and the progress of what is left to do."""
        if self._stages is None:
            self._stages = Stages(self.scan, self.excluded, portion(progress, 0, BUILDING))
            progress = portion(progress, BUILDING, 1)
        framework = framework_for(asked)(self._stages)
        automatic = asked.changed(**framework.automatic())
        return framework, automatic, automatic.changed(**asked.model_dump(exclude_none=True)), progress


def detect(
    scan: Scan | ArrayLike,
    settings: Settings | None = None,
    *,
    progress: Progress = silent,
    **changes: object,
) -> Result:
    """Find the anomalous points of a scan or an (N, 3) array. See `Settings` for the options."""
    return Inspector(scan).run(settings, progress=progress, **changes)


def _outwards(stages: Stages, spans: Spans, signs: Floats) -> tuple[Floats, Floats]:
    """The deviations in the scan's unit and the reference's normals, both positive out of the part."""
    surface = stages.surface
    deviation = spans.deviation * surface.per_point((surface.frame.scale * signs).astype(np.float32))
    return stages.per_scan_point(deviation), _directions(stages, spans.normals, signs)


def _directions(stages: Stages, normals: Floats, signs: Floats) -> Floats:
    return stages.from_sites((signs[:, None] * normals @ stages.surface.frame.axes.T).astype(np.float32))
