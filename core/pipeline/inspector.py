"""Detection: one scan, any settings, and only the work that a change needs."""

import numpy as np
from numpy.typing import ArrayLike

from rakelight.core.errors import RakelightError
from rakelight.core.frameworks import framework_for
from rakelight.core.frameworks.base import Framework
from rakelight.core.nominal.nominal import Nominal, Parts, as_nominal
from rakelight.core.pipeline.outcome import result_of
from rakelight.core.pipeline.stages import Stages
from rakelight.core.progress import Progress, portion, silent
from rakelight.core.result import Result
from rakelight.core.scan import Scan, as_scan
from rakelight.core.settings import Settings
from rakelight.core.support.arrays import Bools
from rakelight.core.support.kernels import announcing_compilation

BUILDING, FITTING = 0.35, 0.85  # how far a first answer is once it has the surface, and the reference


class Inspector:
    """Answers depend on the scan and the settings alone, whatever ran before.

    `excluded` points take no part, and are returned as not assessed. Use it from one thread at a time.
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
        self.excluded, self.sound = self._mask(excluded, "excluded"), self._mask(sound, "sound")
        self._stages: Stages | None = None

    def run(
        self, settings: Settings | None = None, *, progress: Progress = silent, **changes: object
    ) -> Result:
        """Detect with `settings`, in which `changes` such as `lam=5` replace single values."""
        asked = (settings or Settings()).changed(**changes)
        with announcing_compilation(progress) as progress:
            framework, automatic, used, progress = self._prepare(asked, progress)
            assert self._stages
            return result_of(self._stages, framework, framework.judge(used, progress), used, automatic)

    def max_lam(self, settings: Settings | None = None, *, progress: Progress = silent) -> float:
        """The λ from which nothing is flagged."""
        framework, _, used, progress = self._prepare(settings or Settings(), progress)
        return framework.max_lam(used, progress)

    def _mask(self, given: Bools | None, name: str) -> Bools | None:
        mask = None if given is None else np.array(given, bool)
        if mask is not None and mask.shape != (len(self.scan),):
            raise RakelightError(f"`{name}` must hold one value for each point of the scan.")
        return mask

    def _prepare(self, asked: Settings, progress: Progress) -> tuple[Framework, Settings, Settings, Progress]:
        """The framework, its automatic settings, those to use, and the progress of what is left to do."""
        if self._stages is None:
            self._stages = Stages(
                self.scan, self.excluded, portion(progress, 0, BUILDING), self.nominal, self.sound
            )
        reference, cache = self._stages.reference(
            asked.flip, portion(progress, BUILDING, FITTING), asked.form
        )
        framework = framework_for(asked)(self._stages.surface, reference, cache)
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
