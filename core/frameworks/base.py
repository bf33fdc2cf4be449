"""What a framework is given, and what it must answer."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rakelight.core.progress import Progress
from rakelight.core.references.estimate import CLEAR
from rakelight.core.references.reference import Reference
from rakelight.core.references.smooth.scales import automatic_k
from rakelight.core.settings import Settings
from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.support.cache import Cache
from rakelight.core.surface.surface import Surface

NARROWEST, WIDEST = 1 / 400, 8.0  # in k: the sizes of region between which a framework looks


class Judgement(NamedTuple):
    """Arrays have a row per point of the scan. Lengths are in the units of the surface's frame."""

    labels: Bools
    scores: Floats
    assessed: Bools
    detectable: float
    """The depth from which a defect shows, in sigmas of the reference."""
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Framework(ABC):
    """Keeps nothing itself: what is worth keeping goes in the cache."""

    surface: Surface
    reference: Reference
    cache: Cache

    def automatic(self) -> dict[str, float]:
        """The values of `lam`, `k` and `smoothness` for this scan."""
        return {"lam": CLEAR, "k": automatic_k(self.surface), "smoothness": 1.0}

    @abstractmethod
    def judge(self, settings: Settings, progress: Progress) -> Judgement:
        """Label every point. No slider of `settings` is None."""

    def max_lam(self, settings: Settings, progress: Progress) -> float:
        """The λ from which nothing is flagged: the highest score, where λ is a threshold on scores."""
        return float(self.judge(settings, progress).scores.max())

    def sound(self) -> Bools:
        """Per point of the scan: whether the reference lets it be called sound."""
        return self.cache.get("sound", None, self._sound)

    def credited(self, significance: Floats) -> Floats:
        """Each region's significance, kept below the automatic λ if it is a suspect."""
        regions, doubt = self.reference.regions, self.reference.estimate.doubt
        suspect = (regions.share(self.reference.suspect > 0) > 0) | (doubt[regions.peak] > 0)
        return np.where(suspect, np.minimum(significance, 0.9 * CLEAR), significance)

    def favoured(self, significance: Floats, k: int) -> Floats:
        """The same, and less if the region is far narrower or wider than k points."""
        size = np.bincount(self.reference.regions.number, self.surface.counts) / k + 1e-9
        band: Floats = np.sqrt((1 + (NARROWEST / size) ** 2) * (1 + (size / WIDEST) ** 8))
        return self.credited(significance) / band

    def _sound(self) -> Bools:
        reference, per_point = self.reference, self.surface.per_point
        points, clear = reference.points, reference.regions.clear
        outline = np.where(clear[points.region], points.outline, np.inf).astype(np.float32)
        sound = points.agrees & (points.depth < per_point(outline)) & per_point(reference.suspect == 0)
        return self.surface.per_scan_point(sound)
