"""Y = X + A + E: equation 8. The reference X was fitted with A left out, and this solves for A at any λ."""

import numpy as np

from rakelight.core.frameworks.base import Framework, Judgement
from rakelight.core.progress import Progress
from rakelight.core.references.estimate import CLEAR
from rakelight.core.settings import Settings
from rakelight.core.support.arrays import Floats

LONE = 1 / 3  # weight of a point's residual where no region backs it up
STIFFENING = 0.25  # sigma falls by this power of the smoothness, so threefold over each half of the slider


class Decomposition(Framework):
    """With residuals z in the units of `scores`, each row of A minimises ½(z − a)² + λ² asinh(|a| / λ).

    That is the group LOG penalty with ε = λ². It is convex, and a = 0 exactly if z ≤ λ.
    """

    def judge(self, settings: Settings, progress: Progress) -> Judgement:
        lam, k, smoothness = settings.sliders()
        scores = self.cache.get("scores", (k, smoothness), lambda: self._scores(k, smoothness))
        return Judgement(scores > lam, scores, self.sound(), lam / smoothness**STIFFENING)

    def _scores(self, k: int, smoothness: float) -> Floats:
        """In a region: depth over the outline's, up to the region's significance. Elsewhere: small."""
        surface, reference = self.surface, self.reference
        lone, outlined = self.cache.get("residuals", None, self._residuals)
        significance = self.favoured(reference.regions.significance * smoothness**STIFFENING, k)
        most = surface.per_point(significance.astype(np.float32)[reference.points.region])
        return surface.per_scan_point(np.maximum(lone, np.minimum(outlined, most)))

    def _residuals(self) -> tuple[Floats, Floats]:
        points, estimate, per_point = self.reference.points, self.reference.estimate, self.surface.per_point
        unusual = self.reference.unusual(self.surface)
        scatter = np.hypot(estimate.scatter, estimate.sigma)
        lone = np.abs(points.deviation) * points.agrees * per_point((LONE / scatter).astype(np.float32))
        lone = np.maximum(lone / 2, per_point((0.9 * CLEAR * unusual / (unusual + 1)).astype(np.float32)))
        return lone, points.depth * per_point((CLEAR / points.outline).astype(np.float32))
