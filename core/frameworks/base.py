"""What a framework is given, and what it must answer."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from rakelight.core.pipeline.stages import Reference, Stages
from rakelight.core.progress import Progress
from rakelight.core.settings import Settings
from rakelight.core.support.arrays import Bools, Floats


class Judgement(NamedTuple):
    """Arrays have a row per point of the scan. Lengths are in the units of the surface's frame."""

    labels: Bools
    scores: Floats
    assessed: Bools
    reference: Reference
    """Gives the deviations, and the surface that defects are measured from."""
    detectable_depth: float
    notices: tuple[str, ...] = ()
    spanned: list[int] | None = None
    """The reference's candidates to take out of it. By default, the clear ones."""


class Framework(ABC):
    """Keeps nothing itself: what is worth keeping goes in `stages.cache`."""

    def __init__(self, stages: Stages) -> None:
        self.stages = stages

    @abstractmethod
    def automatic(self) -> dict[str, float]:
        """The values of `lam`, `k` and `smoothness` for this scan."""

    @abstractmethod
    def judge(self, settings: Settings, progress: Progress) -> Judgement:
        """Label every point. No slider of `settings` is None."""

    def max_lam(self, settings: Settings, progress: Progress) -> float:
        """The λ from which nothing is flagged: the highest score, where λ is a threshold on scores."""
        return float(self.judge(settings, progress).scores.max())
