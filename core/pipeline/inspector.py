"""Detection: one scan, any settings, and only the work that a change needs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rakelight.core.errors import RakelightError
from rakelight.core.frameworks import framework_for
from rakelight.core.frameworks.base import Framework
from rakelight.core.nominal.nominal import Nominal, Parts, as_nominal
from rakelight.core.pipeline.file_order import FileOrder
from rakelight.core.pipeline.outcome import result_of
from rakelight.core.pipeline.stages import Stages
from rakelight.core.pipeline.standing_in import parts_that_are, standing_in
from rakelight.core.progress import Progress, portion, silent
from rakelight.core.result import Result
from rakelight.core.scan import Scan, as_scan
from rakelight.core.settings import Settings
from rakelight.core.support.arrays import Bools
from rakelight.core.support.blas import one_blas_thread
from rakelight.core.support.kernels import announcing_compilation
from rakelight.core.surface.building import STAGE
from rakelight.core.surface.inspected import inspected

BUILDING, FITTING = 0.35, 0.85  # how far a first answer is once it has the surface, and the reference


class _Built(NamedTuple):
    include_table: bool
    stages: Stages
    in_file_order: FileOrder


class Inspector:
    """Answers depend on the scan and the settings alone, whatever ran before.

    `excluded` points take no part, and are returned as not assessed. Use it from one thread at a time.
    A mesh is inspected at even samples of its triangles, and a separate table is left out.
    `nominal` is a CAD mesh or good parts, in any pose. A form is fitted to the `sound` points, or to all.
    """

    def __init__(
        self,
        scan: Scan | ArrayLike,
        excluded: Bools | None = None,
        *,
        nominal: Nominal | Parts | None = None,
        sound: Bools | None = None,
    ) -> None:
        self.scan, self.nominal = as_scan(scan), as_nominal(nominal)
        if self.nominal and self.nominal.trusted:
            self.nominal = self.nominal.without(self.scan)
        self.excluded, self.sound = self._mask(excluded, "excluded"), self._mask(sound, "sound")
        self._built: _Built | None = None

    def run(
        self, settings: Settings | None = None, *, progress: Progress = silent, **changes: object
    ) -> Result:
        """Detect with `settings`, in which `changes` such as `lam=5` replace single values."""
        asked = (settings or Settings()).changed(**changes)
        with announcing_compilation(progress) as progress:
            framework, automatic, used, progress = self._prepare(asked, progress)
            assert self._built
            judgement = framework.judge(used, progress)
            return self._built.in_file_order(
                result_of(self._built.stages, framework, judgement, used, automatic)
            )

    def max_lam(self, settings: Settings | None = None, *, progress: Progress = silent) -> float:
        """The λ from which nothing is flagged."""
        framework, _, used, progress = self._prepare(settings or Settings(), progress)
        return framework.max_lam(used, progress)

    def _mask(self, given: Bools | None, name: str) -> Bools | None:
        mask = None if given is None else np.array(given, bool)
        if mask is not None and mask.shape != (len(self.scan),):
            raise RakelightError(f"`{name}` must hold one value for each point of the scan.")
        return mask

    def _build(self, include_table: bool, progress: Progress) -> _Built:
        progress(STAGE, 0.0)
        own, nominal = inspected(self.scan, self.excluded, include_table=include_table), self.nominal
        excluded, sound = (None if mask is None else mask[own.owner] for mask in (self.excluded, self.sound))
        if nominal and not nominal.trusted and own.scan is not self.scan:
            nominal = standing_in(nominal, own.scan, parts_that_are(self.scan, nominal))
        stages = Stages(own.scan, excluded, progress, nominal, sound)
        return _Built(include_table, stages, FileOrder(self.scan.points, own))

    @one_blas_thread()
    def _prepare(self, asked: Settings, progress: Progress) -> tuple[Framework, Settings, Settings, Progress]:
        """The framework, its automatic settings, those to use, and the progress of what is left to do."""
        if self._built is None or self._built.include_table != asked.include_table:
            self._built = None  # freed first
            self._built = self._build(asked.include_table, portion(progress, 0, BUILDING))
        stages = self._built.stages
        reference, cache = stages.reference(asked.flip, portion(progress, BUILDING, FITTING), asked.form)
        framework = framework_for(asked)(stages.surface, reference, cache)
        automatic = asked.changed(**framework.automatic())
        return (
            framework,
            automatic,
            automatic.changed(**asked.model_dump(exclude_none=True)),
            portion(progress, FITTING, 1),
        )


def detect(
    scan: Scan | ArrayLike,
    settings: Settings | None = None,
    *,
    nominal: Nominal | Parts | None = None,
    progress: Progress = silent,
    **changes: object,
) -> Result:
    """Find the anomalous points of a scan or an (N, 3) array. See `Settings` for the options."""
    return Inspector(scan, nominal=nominal).run(settings, progress=progress, **changes)
