"""Y = X + A + E: equation 8, solved for A with the reference held fixed."""

import numpy as np

from rakelight.core.frameworks.base import Framework, Judgement
from rakelight.core.progress import Progress
from rakelight.core.references.smooth.candidates.relief import depths_in
from rakelight.core.references.smooth.candidates.significance import CLEAR
from rakelight.core.references.smooth.candidates.weighing import Candidate
from rakelight.core.references.smooth.fitting import Reference
from rakelight.core.references.smooth.patches.ladder import automatic_k
from rakelight.core.settings import Settings
from rakelight.core.support.arrays import Bools, Floats

LONE = 1 / 3  # weight of a point's residual where no region backs it up
RIM = 1.8  # in scatters: a defect's outline at the automatic λ, midway between noise and a clear displacement


class Decomposition(Framework):
    """With residuals z in the units of `scores`, each row of A minimises ½(z − a)² + λ² asinh(|a| / λ).

    That is the group LOG penalty with ε = λ². It is convex, and a = 0 exactly if z ≤ λ.
    """

    def automatic(self) -> dict[str, float]:
        return {"lam": CLEAR, "k": automatic_k(self.stages.surface), "smoothness": 1.0}

    def judge(self, settings: Settings, progress: Progress) -> Judgement:
        lam, k, stiffness = settings.sliders()
        reference = self.stages.reference(progress, settings.flip, k, stiffness)
        scores, assessed = self.stages.cache.get("residuals", reference.key, lambda: self._scores(reference))
        spanned = [n for n, each in enumerate(reference.candidates) if each.significance > min(lam, CLEAR)]
        return Judgement(
            scores > lam, scores, assessed, reference, lam * reference.resolution, spanned=spanned
        )

    def _scores(self, reference: Reference) -> tuple[Floats, Bools]:
        """In a candidate: depth over the outline's, up to the candidate's significance. Elsewhere: small."""
        surface = self.stages.surface
        scores = np.abs(reference.deviation) * surface.per_point(np.float32(LONE) / reference.scatter)
        scores = scores * reference.explained
        assessed = reference.explained.copy()
        for candidate in reference.candidates:
            points, depths = depths_in(surface, candidate)
            own = np.minimum(CLEAR * depths / _outline(candidate), candidate.significance)
            if candidate.clear:
                assessed[points] |= own > -CLEAR
            scores[points] = np.maximum(scores[points], own)
        return self.stages.per_scan_point(scores), self.stages.per_scan_point(assessed)


def _outline(candidate: Candidate) -> float:
    """The depth at which a defect ends."""
    depth = candidate.region.depth
    by_noise = min(RIM * np.hypot(candidate.noise, candidate.waviness), depth / 2)
    return float(max(by_noise, candidate.skirt))
