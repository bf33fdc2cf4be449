"""All three frameworks on one scan."""

from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter

import numpy as np

from rakelight.core.evaluation.metrics import Confusion, auroc, unscored
from rakelight.core.evaluation.scoring import warm_up
from rakelight.core.nominal.nominal import Nominal
from rakelight.core.pipeline.inspector import Inspector
from rakelight.core.progress import Progress, portion, silent
from rakelight.core.result import Result
from rakelight.core.scan import Scan
from rakelight.core.settings import FRAMEWORKS, FrameworkName, Settings
from rakelight.core.support.arrays import Bools, Ints


@dataclass(frozen=True)
class Comparison:
    """How one framework did. The last two are None without true labels."""

    framework: FrameworkName
    flagged: int
    defects: int
    seconds: float
    confusion: Confusion | None
    auroc: float | None


def compare(
    scan: Scan,
    truth: Ints | None = None,
    settings: Settings | None = None,
    excluded: Bools | None = None,
    *,
    nominal: Nominal | None = None,
    sound: Bools | None = None,
    keep: Callable[[Result], object] = lambda _: None,
    progress: Progress = silent,
) -> list[Comparison]:
    """Each framework starts from nothing, with automatic sliders, since they mean something else in each.

    `keep` is given each result.
    """
    automatic = (settings or Settings()).changed(lam=None, k=None, smoothness=None)
    if truth is not None and excluded is not None:
        truth = unscored(truth, excluded)
    rows = []
    for done, framework in enumerate(FRAMEWORKS):
        step = portion(progress, done / len(FRAMEWORKS), (done + 1) / len(FRAMEWORKS))
        warm_up(automatic.changed(framework=framework), portion(step, 0, 0.1))
        start = perf_counter()
        inspector = Inspector(scan, excluded, nominal=nominal, sound=sound)
        result = inspector.run(automatic, framework=framework, progress=portion(step, 0.1, 1))
        rows.append(
            Comparison(
                framework,
                flagged=int(np.count_nonzero(result.labels)),
                defects=len(result.defects),
                seconds=perf_counter() - start,
                confusion=None if truth is None else Confusion.of(result.labels, truth),
                auroc=None if truth is None else auroc(result.scores, truth),
            )
        )
        keep(result)
    return rows
