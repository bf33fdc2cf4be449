"""Latent variable inference: neighbours share their evidence, so a defect need not show in any one point."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from rakelight.core.estimates.spans.scales import STEP
from rakelight.core.frameworks.base import Framework, Judgement
from rakelight.core.frameworks.evidence import lasting
from rakelight.core.frameworks.latent.faint import faint_marks
from rakelight.core.frameworks.latent.network import (
    ANOMALY,
    OUTLIER,
    REFERENCE,
    Graph,
    Parameters,
    infer,
    learn,
    log_density,
    log_unary,
)
from rakelight.core.frameworks.latent.tensors import log_changes
from rakelight.core.frameworks.waves import waves_of
from rakelight.core.marks.points import OUTLINE
from rakelight.core.progress import Progress
from rakelight.core.settings import SLIDERS, Settings
from rakelight.core.support.arrays import Bools, Floats, Ints, read_only
from rakelight.core.support.kernels import kernel
from rakelight.core.surface.links import components, spread
from rakelight.core.surface.strays import STRAY

COUPLING = 0.3  # β at smoothness 1
FITS, ROUNDS = 2, 4  # of the reference surface, and of EM after each
FAINT = 3.0  # significance from which a region gets parameters of its own
POOL = 1 / 12  # of a neighbourhood: what a faint mark is pooled over, since it must fill that
PER_NODE = 1 / 40  # of λ: the prior penalty on each anomalous node, beside that on its defect
OWN_ODDS, NEIGHBOURS_ODDS = 6.0, 2.0  # limits of what each adds to a point's log odds, at smoothness 1


@dataclass(frozen=True, eq=False)
class Observed:
    """What k changes, but neither λ nor the smoothness. Arrays are per site."""

    mark: Ints
    """The region of the reference whose parameters it has; beyond those numbers, the faint mark; or 0."""
    faint: Floats
    """Per faint mark: its significance."""
    side: Floats
    lift: Floats
    """The height of the reference over the surface that its mark is measured from."""
    sag: Floats
    """Wavy surface sags around a defect, by this much more than the spread of the reference class covers."""
    unit: Floats
    start: Bools
    """Whether it starts as an anomaly."""


@dataclass(frozen=True, eq=False)
class Model:
    """All that λ does not change."""

    graph: Graph
    theta: Parameters
    q: Floats
    shift: Floats
    significance: Floats
    """Per site: that of its mark."""
    evidence: Floats
    """Per point of the scan: the log likelihood ratio of anomaly to reference."""


class Latent(Framework):
    """All sites are nodes. Each point then weighs its own depth against its site's neighbours."""

    def judge(self, settings: Settings, progress: Progress) -> Judgement:
        lam, k, smoothness = settings.sliders()
        progress("Learning the classes", 0.0)
        model = self._model(k, smoothness)
        unary = log_unary(model.graph, model.theta)
        unary[:, ANOMALY] -= PER_NODE * lam
        support, most = (
            infer(model.graph, model.theta, unary, model.q.copy()),
            NEIGHBOURS_ODDS * smoothness**0.5,
        )
        odds = self.neighbourly(k) * np.clip(support, -most, most) - PER_NODE * lam
        sites = self.surface.site_of, odds, model.significance
        scores = read_only(expit(_log_odds(*sites, model.evidence, self.background(), lam)))
        return Judgement(scores > 0.5, scores, self.sound(), self.claim(settings), (), model.shift)

    def max_lam(self, settings: Settings, progress: Progress) -> float:
        """Where the prior outweighs the most significant mark."""
        top = max(self._model(*settings.sliders()[1:]).significance.max(), self.background().max())
        return max(float(top), SLIDERS["lam"].low)

    def _model(self, k: int, smoothness: float) -> Model:
        return self.cache.get("latent", (k, smoothness), lambda: self._learnt(k, smoothness))

    def _observe(self, k: int) -> Observed:
        """A mark is a region of the reference, or is found here among all the other sites."""
        surface, reference = self.surface, self.reference
        estimate, regions, outline = reference.estimate, reference.regions, reference.points.outline
        size = k * len(surface.sites) / len(surface.points)
        waves = waves_of(surface, reference, STEP * size, self.cache)
        faint = faint_marks(surface, reference, waves, POOL * size)
        mark = spread(surface.links, regions.numbers_of(regions.significant), 2) * estimate.independent
        found = np.where(mark, 0, spread(surface.links, faint.number, 2)) * (waves.scatter > 0)
        weak = (
            spread(surface.links, regions.numbers_of(regions.significance > FAINT), 2) * estimate.independent
        )
        region = np.where(found, 0, np.where(mark, mark, weak))
        deep = np.abs(regions.level) > np.minimum(outline, regions.depth[regions.number] / 2)
        deep &= np.abs(self.unspanned(k)) <= np.abs(estimate.offset) / 2
        return Observed(
            mark=np.where(found, len(regions.size) + found, region),
            faint=faint.significance,
            side=np.where(
                found,
                faint.side[found],
                np.where(
                    regions.number * region, reference.points.side, np.where(region, regions.side[region], 1)
                ),
            ),
            lift=waves.height * (found > 0),
            sag=np.maximum(outline - OUTLINE * estimate.scatter, 0) * (region > 0),
            unit=np.hypot(
                estimate.scatter / np.sqrt(surface.counts), lasting(surface, reference) * (found == 0)
            ),
            start=np.where(found, faint.number > 0, (region > 0) & (regions.number == region) & deep),
        )

    def _learnt(self, k: int, smoothness: float) -> Model:
        """EM. The reference surface is one of the parameters: it is fitted to the sites of its own class."""
        surface, estimate, evidence = self.surface, self.reference.estimate, self.evidence(k)
        seen = self.cache.get("observed", k, lambda: self._observe(k))
        changes = self.cache.get("changes", None, lambda: log_changes(surface.links, surface.normals))
        group = (np.cumsum(np.bincount(np.r_[0, seen.mark]) > 0) - 1)[seen.mark].astype(np.int32)
        heights = estimate.offset + evidence.blur * (evidence.level - estimate.offset) * estimate.independent
        q = np.zeros((len(group), 3))
        q[:, ANOMALY] = seen.start
        q[:, OUTLIER] = (np.abs(heights) > STRAY * seen.unit) & ~seen.start
        q[:, REFERENCE] = 1 - q.sum(axis=1)
        bend = self.plate(k, 1.0).fitted(self.unspanned(k))
        for _ in range(FITS):
            bend = self.plate(k, 1.0).fitted(bend + q[:, REFERENCE] * (estimate.offset - bend))
            shift = bend - seen.lift
            depth = _beyond(seen.sag, seen.side * (heights - shift)) / seen.unit * estimate.known
            reach = max(np.abs(depth).max(), 10 * STRAY)
            graph = Graph(surface.links, group, depth, changes, reach, COUPLING * smoothness)
            theta = learn(graph, q, ROUNDS)
        significance = np.r_[self.capped_significance(evidence.significance(bend)), seen.faint][seen.mark]
        # Noise in a mark's margin is no part of it, unless it is joined to the rest.
        piece = components(surface.links, group * (seen.start | (q[:, ANOMALY] > 0.5)))
        joined = seen.mark * (np.bincount(piece, seen.start) > 0)[piece]
        significance *= spread(surface.links, joined.astype(np.int32), 1) == seen.mark
        ratios = self._ratios(k, seen, shift, theta, group)
        return Model(graph, theta, q, shift, significance, surface.per_scan_point(ratios))

    def _ratios(self, k: int, seen: Observed, shift: Floats, theta: Parameters, group: Ints) -> Floats:
        """Per point of the surface: its log likelihood ratio."""
        sites, counts, evidence = np.flatnonzero(seen.mark), self.surface.counts, self.evidence(k)
        rows, site = self.surface.points_of(sites), np.repeat(sites, counts[sites].astype(int))
        heights = self.reference.points.deviation[rows]
        heights = (
            heights
            + evidence.blur * (evidence.level[site] - heights) * self.reference.estimate.independent[site]
        )
        depths = _beyond(seen.sag[site], seen.side[site] * (heights - shift[site])) / seen.unit[site]
        # A point has all of the noise, of which its site's mean has only a part.
        extra = (self.reference.estimate.scatter[site] / seen.unit[site]) ** 2 * (1 - 1 / counts[site])
        mean, variance = theta.mean[group[site]], theta.variance[group[site]]
        # The broad class would also claim depths on the far side of the reference.
        depths = np.maximum(depths, mean.min(axis=1))
        sound, anomalous = (
            log_density(depths, mean[:, c], variance[:, c] + extra) for c in (REFERENCE, ANOMALY)
        )
        ratio = np.where(depths > mean.max(axis=1), np.abs(anomalous - sound), anomalous - sound)
        ratios = np.zeros(len(self.surface.points), np.float32)
        ratios[rows] = np.clip(ratio, -OWN_ODDS, OWN_ODDS)
        return ratios


def _beyond(sag: Floats, depths: Floats) -> Floats:
    return depths - np.clip(depths, 0, sag)


@kernel
def _log_odds(
    site_of: Ints, odds: Floats, significance: Floats, evidence: Floats, background: Floats, lam: float
) -> Floats:
    """A mark of significance z is there at odds of exp((z² − λ²) / 2), and no point in it is likelier."""
    found = np.full(len(site_of), -np.inf, np.float32)
    for i, site in enumerate(site_of):
        if site >= 0:
            inside = min(odds[site] + evidence[i], (significance[site] ** 2 - lam**2) / 2)
            found[i] = max(inside, (background[i] ** 2 - lam**2) / 2)
    return found
