"""The paper's ways to tune: bisection and grid search. The third, analytical, is `Inspector.max_lam`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.evaluation.metrics import Confusion, unscored
from rakelight.core.pipeline.inspector import Inspector
from rakelight.core.progress import Progress, portion, silent
from rakelight.core.result import Result
from rakelight.core.settings import SLIDERS, Settings
from rakelight.core.support.arrays import Ints

HALVINGS = 14
"""They narrow the whole range of λ to 0.04%."""
DIGITS = 5
"""Of the values tried, so that what is printed or typed is exactly what was run."""
FACTORS = {
    "lam": (1, 0.8, 1.25, 0.6, 1.6, 0.4, 2.5, 4),
    "k": (1, 0.5, 2, 0.25, 4),
    "smoothness": (1, 0.25, 4),
}
"""The default grid, in multiples of the automatic values. The nearest come first, to win ties."""


def flagged_share(result: Result) -> float:
    """Of the assessed points, or of a mesh's assessed samples."""
    result = result.sampled.result if result.sampled else result
    return int(np.count_nonzero(result.labels)) / max(1, int(np.count_nonzero(result.assessed)))


def lam_for_share(
    inspector: Inspector, share: float, settings: Settings | None = None, *, progress: Progress = silent
) -> Result:
    """The result whose `flagged_share` is nearest to `share`, by bisection of log λ. See its `settings.lam`.

    Whole defects come and go at once, and λ has ends, so the nearest share can be some way off.
    """
    if not 0 < share < 1:
        raise RakelightError(f"The share to flag must be between 0% and 100%, not {100 * share:g}%.")
    low, high = SLIDERS["lam"].low, SLIDERS["lam"].high
    best = inspector.run(settings, lam=high, progress=portion(progress, 0, 0.5))
    for step in range(HALVINGS):
        done = 0.5 + 0.5 * step / HALVINGS
        progress("Bisecting λ", done)
        lam = _typable(np.sqrt(low * high))
        result = inspector.run(settings, lam=lam, progress=_held(progress, "Bisecting λ", done))
        low, high = (lam, high) if flagged_share(result) > share else (low, lam)
        best = min(result, best, key=lambda each: abs(flagged_share(each) - share))
    return best


@dataclass(frozen=True)
class Grid:
    """The values to try. Every combination is run."""

    lam: Sequence[float]
    k: Sequence[int]
    smoothness: Sequence[float]

    @classmethod
    def around(cls, automatic: Settings) -> Self:
        """The default grid for a result's `automatic` settings."""

        def steps(name: str) -> list[float]:
            centre = getattr(automatic, name)
            low, high = SLIDERS[name].span(centre)
            values = (min(max(centre * factor, low), high) for factor in FACTORS[name][1:])
            rounded = (round(value) if SLIDERS[name].integer else _typable(value) for value in values)
            return list(dict.fromkeys([centre, *rounded]))

        return cls(steps("lam"), [round(k) for k in steps("k")], steps("smoothness"))


@dataclass(frozen=True)
class Trial:
    settings: Settings
    confusion: Confusion


def grid_search(
    inspector: Inspector,
    truth: Ints,
    settings: Settings | None = None,
    grid: Grid | None = None,
    *,
    progress: Progress = silent,
) -> list[Trial]:
    """Every trial, highest DICE first. `settings` gives everything but the three sliders."""
    if inspector.excluded is not None:
        truth = unscored(truth, inspector.excluded)
    if not (truth > 0).any():
        raise RakelightError("The true labels hold no defect, so there is nothing to tune towards.")
    settings = settings or Settings()
    grid = grid or Grid.around(inspector.run(settings, progress=_held(progress, "Detecting", 0)).automatic)
    # λ varies fastest, because it alone needs no new scores.
    candidates = [
        settings.changed(k=k, smoothness=smoothness, lam=lam)
        for k, smoothness, lam in product(grid.k, grid.smoothness, grid.lam)
    ]
    trials = []
    for done, candidate in enumerate(candidates):
        stage = f"Trying settings {done + 1} of {len(candidates)}"
        progress(stage, done / len(candidates))
        result = inspector.run(candidate, progress=_held(progress, stage, done / len(candidates)))
        trials.append(Trial(candidate, Confusion.of(result.labels, truth)))
    return sorted(trials, key=lambda trial: -(trial.confusion.dice or 0))


def _typable(value: float) -> float:
    return float(f"{value:.{DIGITS}g}")


def _held(progress: Progress, stage: str, done: float) -> Progress:
    """Lets a step be cancelled, without its own stages flickering past."""
    return lambda _stage, _done: progress(stage, done)
