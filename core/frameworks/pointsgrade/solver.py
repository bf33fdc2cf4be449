"""min ‖H (Y − A)‖² + λ Σᵢ p(‖aᵢ‖), by gradient steps and group soft thresholds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import svds

from rakelight.core.progress import Progress, silent
from rakelight.core.support.arrays import Floats
from rakelight.core.support.penalty import group_log, shrunk, slope

MARGIN = 0.1  # added to ‖H‖², which is only estimated, so that no step is too long
SETTLED = 1e-6  # the relative fall of the objective at which steps end


class Penalty(NamedTuple):
    """A concave function p of a row's length, and its derivative."""

    value: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]


GROUP_LASSO = Penalty(np.abs, np.ones_like)


def log_penalty(epsilon: float) -> Penalty:
    return Penalty(partial(group_log, epsilon=epsilon), partial(slope, epsilon=epsilon))


class Step(NamedTuple):
    objective: float
    """Before the step."""
    anomalies: Floats
    """A, after the step."""
    pull: Floats
    """Per row, the λ from which the step would leave it zero."""


@dataclass(frozen=True, eq=False)
class Problem:
    matrix: csr_array
    points: Floats

    @cached_property
    def _curvature(self) -> float:
        """2‖H‖², the Lipschitz constant of the loss's gradient."""
        if not self.matrix.nnz:
            return MARGIN
        start = np.random.default_rng(0).normal(size=len(self.points)).astype(np.float32)
        norm = svds(self.matrix, 1, tol=0.05, v0=start, return_singular_vectors=False)[0]
        return 2 * (float(norm) ** 2 + MARGIN)

    def steps(self, anomalies: Floats, lam: float, penalty: Penalty) -> Iterator[Step]:
        """Each step minimises a bound that touches the objective, which therefore never rises."""
        roughness = (self.matrix @ self.points).astype(np.float32)
        while True:
            sizes = np.linalg.norm(anomalies, axis=1)
            left = roughness - self.matrix @ anomalies.astype(np.float32)
            objective = np.sum(left**2, dtype=np.float64) + lam * penalty.value(sizes).sum()
            moved = anomalies + 2 / self._curvature * (self.matrix.T @ left)
            lengths, threshold = np.linalg.norm(moved, axis=1), penalty.slope(sizes) / self._curvature
            anomalies = moved * (shrunk(lengths, lam * threshold) / (lengths + 1e-30))[:, None]
            yield Step(float(objective), anomalies, lengths / threshold)

    def solve(
        self, start: Floats, lam: float, penalty: Penalty, most: int, progress: Progress = silent
    ) -> Step:
        """The step at which the objective settles, or the last of `most`."""
        before = np.inf
        for done, step in enumerate(islice(self.steps(start, lam, penalty), most)):
            progress("Separating anomalies", done / most)
            if before - step.objective <= SETTLED * step.objective:
                break
            before = step.objective
        return step
