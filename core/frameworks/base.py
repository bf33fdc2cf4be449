"""What a framework is given, and what it must answer."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rakelight.core.estimates.estimate import NOTABLE, SIGNIFICANT
from rakelight.core.estimates.spans.scales import automatic_k
from rakelight.core.frameworks.evidence import Evidence
from rakelight.core.frameworks.plate import Plate
from rakelight.core.marks.reference import Reference
from rakelight.core.progress import Progress
from rakelight.core.settings import Settings
from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.support.cache import Cache
from rakelight.core.surface.surface import Surface

SPANNED = 8.0  # in neighbourhoods: a wider region is taken as form
LONE = 1 / 6  # weight of a point's residual where no region backs it up


class Judgement(NamedTuple):
    """Arrays have a row per point of the scan. Lengths are in the units of the surface's frame."""

    labels: Bools
    scores: Floats
    assessed: Bools
    detectable: float
    """The depth from which a defect shows, in sigmas of the reference."""
    notices: tuple[str, ...] = ()
    shift: Floats | None = None
    """Per site: how far the framework's X lies from the reference, along the site's normal."""
    find_shrinkage: Callable[[], Floats] | None = None
    """How much less than its deviation a flagged point's anomaly is."""


@dataclass(frozen=True)
class Framework(ABC):
    """Keeps nothing itself: what is worth keeping goes in the cache."""

    surface: Surface
    reference: Reference
    cache: Cache

    def automatic(self) -> dict[str, float]:
        """The values of `lam`, `k` and `smoothness` for this scan."""
        return {"lam": SIGNIFICANT, "k": automatic_k(self.surface), "smoothness": 1.0}

    @abstractmethod
    def judge(self, settings: Settings, progress: Progress) -> Judgement:
        """Label every point. No slider of `settings` is None."""

    def max_lam(self, settings: Settings, progress: Progress) -> float:
        """The λ from which nothing is flagged: the highest score, where λ is a threshold on scores."""
        return float(self.judge(settings, progress).scores.max())

    def sound(self) -> Bools:
        """Per point of the scan: whether the reference lets it be called sound."""
        return self.cache.get("sound", None, self._sound)

    def claim(self, settings: Settings) -> float:
        """The depth in sigmas from which a defect is flagged, or is left as a suspect.

        What is significant is always one or the other. Anything fainter shows only for a low λ, as far as
        k and the smoothness do not hide it again.
        """
        (lam, k, smoothness), usual = settings.sliders(), self.automatic()
        hiding = float(np.exp(abs(np.log(k / usual["k"])) + abs(np.log(smoothness))))
        return SIGNIFICANT * max(lam / usual["lam"], min(hiding * lam / usual["lam"], 1))

    def evidence(self, k: int) -> Evidence:
        """Pooled over more sites as k exceeds its automatic value."""
        breadth = max(k / automatic_k(self.surface), 1)
        return self.cache.get("evidence", breadth, lambda: Evidence.of(self.surface, self.reference, breadth))

    def neighbourly(self, k: int) -> float:
        """How far a point's neighbours count for it: fully from the automatic k, and less below."""
        return min(k / automatic_k(self.surface), 1)

    def plate(self, k: int, smoothness: float) -> Plate:
        """Only the last one is kept, since the cache cannot weigh its factors."""
        kept: dict[tuple[int, float], Plate] = self.cache.get("plate", None, dict)
        if (k, smoothness) not in kept:
            kept.clear()
            kept[k, smoothness] = Plate(self.surface, self.reference, k, smoothness)
        return kept[k, smoothness]

    def unspanned(self, k: int) -> Floats:
        """Per site: its offset, if its region is too wide for a neighbourhood to span. X starts there."""
        regions = self.reference.regions
        size = np.bincount(regions.number, self.surface.counts) / (SPANNED * k)
        size[0] = 0
        offsets: Floats = self.reference.estimate.offset * (1 - 1 / (1 + size**8))[regions.number]
        return offsets

    def capped_significance(self, significance: Floats) -> Floats:
        """Each region's evidence, given its significance from another X or over a wider pool."""
        return np.minimum(significance, self.reference.ceiling)

    def background(self) -> Floats:
        """Per point of the scan: a significance below the automatic λ, which ranks what no region holds."""
        return self.cache.get("background", None, self._background)

    def unusual(self) -> Floats:
        """Per site: how many scatters the surface around it lies to one side of the reference."""
        return self.cache.get("unusual", None, lambda: self.reference.unusual(self.surface))

    def _background(self) -> Floats:
        points, estimate, per_point = self.reference.points, self.reference.estimate, self.surface.per_point
        scatter, unusual = np.hypot(estimate.scatter, estimate.sigma), self.unusual()
        lone = np.abs(points.deviation) * points.agrees * per_point((LONE / scatter).astype(np.float32))
        around = per_point((NOTABLE * unusual / (unusual + 2)).astype(np.float32))
        return self.surface.per_scan_point(np.maximum(lone, around))

    def _sound(self) -> Bools:
        reference, per_point = self.reference, self.surface.per_point
        points, significant = reference.points, reference.regions.significant
        outline = np.where(significant[points.region], points.outline, np.inf).astype(np.float32)
        sound = points.agrees & (points.depth < per_point(outline)) & per_point(~reference.suspect)
        return self.surface.per_scan_point(sound)
