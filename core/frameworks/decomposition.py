"""Y = X + A + E: equation 8, solved on the sites by alternating between X and A."""

from functools import partial
from typing import NamedTuple

import numpy as np

from rakelight.core.estimates.estimate import SIGNIFICANT
from rakelight.core.frameworks.base import Framework, Judgement
from rakelight.core.frameworks.waves import ripples
from rakelight.core.progress import Progress
from rakelight.core.settings import SLIDERS, Settings
from rakelight.core.support.arrays import Floats, Ints, read_only
from rakelight.core.support.kernels import kernel
from rakelight.core.support.penalty import log_shrunk

ROUNDS = 4  # of the alternation: a fixed number, so that the answer depends on the settings alone


class Solution(NamedTuple):
    """Per site. One of its points with depth d scores max(least, min(most, rate · d + lift))."""

    shift: Floats
    """X, from the reference."""
    rate: Floats
    lift: Floats
    least: Floats
    most: Floats


class Decomposition(Framework):
    """With y the sites' offsets from the reference, and X = reference − g + u, it minimises over u and a

        ½ Σᵢ wᵢ (yᵢ + gᵢ − uᵢ − aᵢ)² + ½ smoothness (ℓ / 2π)⁴ ‖Δu‖² + λ Σᵢ wᵢ ωᵢ √εᵢ asinh(|aᵢ| / √εᵢ).

    The first two terms are the `Plate`. The last is the group LOG penalty, with √ε the scatter. Its weight
    ω is a row's residual over its score, so that the row leaves zero exactly where the score exceeds λ.
    g is the share 1 − 1 / √smoothness of the reference's own waves, which a stiff X does not follow.
    """

    def judge(self, settings: Settings, progress: Progress) -> Judgement:
        lam, surface = settings.sliders()[0], self.surface
        solution = self._solved(*settings.sliders())
        near = self.neighbourly(settings.sliders()[1])
        depths = self.cache.get("depths", near, lambda: self._depths(near))
        scores = read_only(_scores(surface.site_of, depths, self.background(), solution))
        shrinkage = partial(self._shrinkage, solution.shift, scores, lam)
        return Judgement(
            scores > lam, scores, self.sound(), self.claim(settings), (), solution.shift, shrinkage
        )

    def max_lam(self, settings: Settings, progress: Progress) -> float:
        """X depends on λ, so λ is raised to the highest score until none exceeds it."""
        lam = SLIDERS["lam"].low
        while (
            top := float(self.judge(settings.model_copy(update={"lam": lam}), progress).scores.max())
        ) > lam:
            lam = 1.001 * top
        return lam

    def _solved(self, lam: float, k: int, smoothness: float) -> Solution:
        """Each round thresholds A and then bends X towards Y − A."""
        estimate, plate, level = self.reference.estimate, self.plate(k, smoothness), self.evidence(k).level
        side = self.reference.points.side
        shed: Floats = np.zeros(len(side))
        if smoothness > 1:
            shed = (1 - smoothness**-0.5) * ripples(self.surface, self.reference, k, self.cache)
        shift = plate.fitted(self.unspanned(k)) - shed
        # The evidence is taken before X bends, so that λ is the threshold on it.
        most = self.capped_significance(self.evidence(k).significance(shift))[self.reference.points.region]
        for _ in range(ROUNDS):
            _, rate, lift, least, _ = self._scoring(k, shift, shed, most)
            depth = side * self.reference.regions.level
            scores = np.maximum(least, np.minimum(most, rate * depth + lift))
            rows = np.flatnonzero(scores > lam)
            residual, heights = (level - shift)[rows], estimate.offset + shed
            size = np.abs(residual)
            # X heeds a row by its own depth, or it would sink into every mark whose evidence is near λ.
            own = np.maximum(scores, rate * depth + lift)[rows]
            kept = size - log_shrunk(size, size * lam / own, estimate.scatter[rows] ** 2)
            heights[rows] = (shift + shed)[rows] + np.sign(residual) * kept
            shift = plate.fitted(heights) - shed
        return self._scoring(k, shift, shed, most)

    def _scoring(self, k: int, shift: Floats, shed: Floats, most: Floats) -> Solution:
        """In a region: depth over the outline's, up to its evidence `most`. Elsewhere: the waves."""
        reference, evidence = self.reference, self.evidence(k)
        scale = SIGNIFICANT * evidence.gain / reference.points.outline
        lift = scale * reference.points.side * (evidence.blur * evidence.level - shift)
        left = np.maximum(-np.sign(shed) * shift, 0) / reference.estimate.sigma
        return Solution(shift, scale * (1 - evidence.blur), lift, left, most)

    def _depths(self, near: float) -> Floats:
        """Per point of the scan: between its own depth and that averaged with its neighbours'."""
        points = self.reference.points
        if near == 1:
            return self.surface.per_scan_point(points.depth)
        side = self.surface.per_point(points.side.astype(np.float32))
        # A point beside a hairline has no depth, though its site is in that region.
        own = side * points.deviation * (points.depth != 0)
        return self.surface.per_scan_point(own + np.float32(near) * (points.depth - own))

    def _shrinkage(self, shift: Floats, scores: Floats, lam: float) -> Floats:
        surface, rows = self.surface, np.flatnonzero(scores > lam)
        site, shrinkage = surface.site_of[rows], np.zeros(len(scores), np.float32)
        size = np.abs(self.reference.points.deviation[surface.place[rows]] - shift[site])
        epsilon = self.reference.estimate.scatter[site] ** 2
        shrinkage[rows] = size - log_shrunk(size, size * lam / scores[rows], epsilon)
        return shrinkage


@kernel
def _scores(site_of: Ints, depths: Floats, background: Floats, solution: Solution) -> Floats:
    scores = background.copy()
    for i, site in enumerate(site_of):
        if site >= 0:
            outlined = min(solution.most[site], solution.rate[site] * depths[i] + solution.lift[site])
            scores[i] = max(background[i], solution.least[site], outlined)
    return scores
