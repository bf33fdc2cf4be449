"""PointSGRADE (Tao and Du, 2025) as published: equation 13, with the authors' constants."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import cKDTree

from rakelight.core.errors import RakelightError
from rakelight.core.frameworks.base import Framework, Judgement
from rakelight.core.frameworks.pointsgrade.graph import Pairing, roughness_matrix
from rakelight.core.frameworks.pointsgrade.solver import GROUP_LASSO, Problem, log_penalty
from rakelight.core.progress import Progress, portion
from rakelight.core.settings import Settings
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import THREADS
from rakelight.core.surface.thinning import spread_out

# The authors' constants. Lengths are in a unit in which points lie SPACING apart.
SPACING = 0.27
LAM, EPSILON, STEPS = 0.06, 0.005, 1000
POINTS = Pairing(candidates=1800, most=600, too_few=6, angle=np.pi / 12, gap=0.5, sigma=2.4)
START_LAM, START_STEPS = 0.18, 300
PATCHES = Pairing(candidates=200, most=60, too_few=4, angle=np.pi / 8, gap=1.0, sigma=3.0)
PATCH_POINTS, POINTS_PER_PATCH = 31, 4

SLIDER = 100  # our λ over the authors'
MOST_POINTS, MOST_K = 30_000, 4800  # H then holds about 600 MB
PENALTY = log_penalty(EPSILON)


@dataclass(frozen=True, eq=False)
class Thinned:
    points: Floats
    """In the authors' unit."""
    unit: float
    """That unit in the surface's frame."""
    nearest: Ints
    """The one of `points` that stands for each point of the scan."""
    start: Floats
    """The first A."""


class PointSgrade(Framework):
    """k is the most neighbours in a row of H. The weights' σ² grows with k and with the smoothness."""

    def automatic(self) -> dict[str, float]:
        return {"lam": SLIDER * LAM, "k": POINTS.most, "smoothness": 1.0}

    def judge(self, settings: Settings, progress: Progress) -> Judgement:
        surface, lam = self.surface, settings.sliders()[0]
        thinned, problem = self._problem(settings, portion(progress, 0, 0.6))
        pull = self.cache.get(
            "pointsgrade",
            settings.sliders(),
            lambda: (
                problem.solve(thinned.start, lam / SLIDER, PENALTY, STEPS, portion(progress, 0.6, 0.9)).pull
            ),
        )
        scores = surface.per_scan_point(SLIDER * pull[thinned.nearest])
        assessed = surface.per_scan_point((problem.matrix.diagonal() > 0)[thinned.nearest])
        # A lone point's row of A leaves zero when its depth reaches λ / 2√ε.
        depth = thinned.unit * lam / SLIDER / (2 * EPSILON**0.5)
        kept, count = len(thinned.points), len(thinned.nearest)
        notice = f"PointSGRADE judged {kept:,} of {count:,} points; the others took the label of the nearest."
        sigmas, notices = 2 * depth / self.reference.noise, (notice,) if kept < count else ()
        return Judgement(scores > lam, scores, assessed & self.sound(), sigmas, notices)

    def max_lam(self, settings: Settings, progress: Progress) -> float:
        """From here the first step empties A, and no step leaves A = 0."""
        thinned, problem = self._problem(settings, progress)
        starts = thinned.start, np.zeros_like(thinned.start)
        return SLIDER * max(float(next(problem.steps(start, LAM, PENALTY)).pull.max()) for start in starts)

    def _problem(self, settings: Settings, progress: Progress) -> tuple[Thinned, Problem]:
        _, k, smoothness = settings.sliders()
        if k > MOST_K:
            raise RakelightError(f"PointSGRADE takes a k of at most {MOST_K}, not {k}.")
        thinned = self.cache.get("thinned", None, lambda: self._thinned(portion(progress, 0, 0.1)))
        wider = k / POINTS.most
        pairing = POINTS._replace(
            candidates=round(POINTS.candidates * wider),
            most=k,
            sigma=POINTS.sigma * (wider * smoothness) ** 0.5,
        )
        return thinned, self.cache.get(
            "roughness",
            (k, smoothness),
            lambda: Problem(
                roughness_matrix(thinned.points, pairing, portion(progress, 0.1, 1)), thinned.points
            ),
        )

    def _thinned(self, progress: Progress) -> Thinned:
        surface = self.surface
        points, radius = surface.points, 0.7 * surface.spacing * (len(surface.points) / MOST_POINTS) ** 0.5
        while len(points) > MOST_POINTS:
            points, radius = surface.points[spread_out(surface.points, radius)], 1.1 * radius
        unit = surface.spacing * (len(surface.points) / len(points)) ** 0.5 / SPACING
        nearest = cKDTree(points).query(surface.points, workers=THREADS)[1].astype(np.int32)
        points = points.astype(np.float64) / unit
        return Thinned(points, unit, nearest, _start(points, progress))


def _start(points: Floats, progress: Progress) -> Floats:
    """The group lasso's A for the centroids of small patches. A point gets the mean over its patches."""
    centres = np.random.default_rng(0).permutation(points)[: 1 + len(points) // POINTS_PER_PATCH]
    members = cKDTree(points).query(centres, PATCH_POINTS)[1]
    centroids = points[members].mean(axis=1)
    problem = Problem(roughness_matrix(centroids, PATCHES, progress), centroids)
    anomalies = problem.solve(np.zeros_like(centroids), START_LAM, GROUP_LASSO, START_STEPS).anomalies
    rows = np.arange(0, members.size + 1, PATCH_POINTS)
    patches = csr_array((np.ones(members.size), members.ravel(), rows), (len(members), len(points))).T
    start: Floats = patches @ anomalies / np.maximum(patches.sum(axis=1), 1)[:, None]
    return start
