"""Latent variable inference: neighbours share their evidence, so a defect need not show in any one point."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit

from rakelight.core.frameworks.base import Framework, Judgement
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
from rakelight.core.progress import Progress
from rakelight.core.references.estimate import CLEAR
from rakelight.core.references.points import OUTLINE
from rakelight.core.settings import SLIDERS, Settings
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.surface.links import NEIGHBOURS, spread
from rakelight.core.surface.strays import STRAY

COUPLING = 0.3  # β at smoothness 1
ROUNDS = 8  # of EM
FAINT = 3.0  # significance from which a region gets parameters of its own
PER_NODE = 1 / 40  # of λ: the prior penalty on each anomalous node, beside that on its defect
OWN_ODDS, NEIGHBOURS_ODDS = 6.0, 2.0  # limits of what each adds to a point's log odds: walls stay sharp
POOLING = 4.0  # the most that averaging over a region gains: a part of any estimate's error is not noise


@dataclass(frozen=True, eq=False)
class Observed:
    """All that no slider changes."""

    graph: Graph
    pooled: Floats
    """Per region: its significance, with the noise of all its points averaged."""
    region: Ints
    """Per site: the region whose parameters it has, or 0."""
    unit: Floats
    """Per site: the unit of its depth."""
    rows: Ints
    """The points of the surface that are in such a region."""
    depths: Floats
    """Theirs, in their site's unit."""
    lone: Floats
    """Per point of the surface: the log likelihood ratio of one that is not."""


@dataclass(frozen=True, eq=False)
class Model:
    """All that λ and k do not change."""

    graph: Graph
    theta: Parameters
    q: Floats
    evidence: Floats
    """Per point of the scan: the log likelihood ratio of anomaly to reference."""


class Latent(Framework):
    """All sites are nodes. Each point then weighs its own depth against its site's neighbours."""

    def judge(self, settings: Settings, progress: Progress) -> Judgement:
        lam, k, smoothness = settings.sliders()
        progress("Learning the classes", 0.0)
        model = self.cache.get("latent", smoothness, lambda: self._learnt(smoothness))
        # A defect is as likely as exp(significance² / 2) makes it. Below λ, no evidence makes up for that.
        there = log_expit((self._significance(k) ** 2 - lam**2) / 2 - OWN_ODDS - NEIGHBOURS_ODDS)
        prior = there[self._observed().region] - PER_NODE * lam
        unary = log_unary(model.graph, model.theta)
        unary[:, ANOMALY] += prior
        support = infer(model.graph, model.theta, unary, model.q.copy())
        odds = (prior + np.clip(support, -NEIGHBOURS_ODDS, NEIGHBOURS_ODDS)).astype(np.float32)
        scores = expit(self.surface.from_sites(odds) + model.evidence)
        return Judgement(scores > 0.5, scores, self.sound(), lam)

    def max_lam(self, settings: Settings, progress: Progress) -> float:
        """Where the prior outweighs the most that a point and its neighbours can say."""
        top = self._significance(settings.sliders()[1]).max()
        return max(float(top), SLIDERS["lam"].low)

    def _significance(self, k: int) -> Floats:
        return self.cache.get("pooled", k, lambda: self.favoured(self._observed().pooled, k))

    def _observed(self) -> Observed:
        return self.cache.get("observed", None, self._observe)

    def _observe(self) -> Observed:
        surface, estimate, regions = self.surface, self.reference.estimate, self.reference.regions
        points, peak = self.reference.points, regions.peak
        sigma = np.where(estimate.known, estimate.sigma, estimate.scatter)
        # Sigma holds the noise of a site and its neighbours, and the rest of it does not average out.
        count = np.bincount(regions.number, surface.counts) + 1
        noise = np.minimum(estimate.scatter / np.sqrt(NEIGHBOURS * surface.counts), sigma)
        waves = np.sqrt(np.maximum(sigma**2 - 2 * noise**2, 0))
        gain = sigma[peak] / np.sqrt(waves[peak] ** 2 + 2 * estimate.scatter[peak] ** 2 / count)
        pooled = np.minimum(regions.significance * np.clip(gain, 1, POOLING), SLIDERS["lam"].high)
        region = spread(surface.links, regions.numbers_of(pooled > CLEAR), 2)
        region = np.where(region, region, spread(surface.links, regions.numbers_of(pooled > FAINT), 2))
        region *= estimate.held
        side, unit = (
            np.where(region, regions.side[region], 1),
            np.hypot(estimate.scatter / np.sqrt(surface.counts), waves),
        )
        # Wavy surface sags around a defect, by more than the spread of the reference class covers.
        sag = np.maximum(points.outline - OUTLINE * estimate.scatter, 0) * (region > 0)
        depth = _beyond(sag, side * estimate.offset) / unit * estimate.known
        group = np.unique(np.r_[0, region], return_inverse=True)[1][1:].astype(np.int32)
        changes = log_changes(surface.links, surface.normals)
        graph = Graph(surface.links, group, depth, changes, max(np.abs(depth).max(), 10 * STRAY), COUPLING)
        sites = np.flatnonzero(region)
        rows, site = surface.points_of(sites), np.repeat(sites, np.diff(surface.start)[sites])
        depths = _beyond(sag[site], side[site] * points.deviation[rows]) / unit[site]
        lone = (
            np.abs(points.deviation) * points.agrees / surface.per_point(estimate.scatter.astype(np.float32))
        )
        return Observed(
            graph, pooled, region, unit, rows, depths, np.minimum(lone, STRAY) - np.float32(OWN_ODDS)
        )

    def _learnt(self, smoothness: float) -> Model:
        observed, regions = self._observed(), self.reference.regions
        graph = observed.graph._replace(coupling=COUPLING * smoothness)
        q = np.zeros((len(graph.group), 3))
        q[:, ANOMALY] = (observed.region > 0) & (regions.number == observed.region)
        q[:, ANOMALY] *= np.abs(regions.level) > np.minimum(
            self.reference.points.outline, regions.depth[regions.number] / 2
        )
        q[:, OUTLIER] = (np.abs(graph.depth) > STRAY) * (1 - q[:, ANOMALY])
        q[:, REFERENCE] = 1 - q.sum(axis=1)
        theta = learn(graph, q, ROUNDS)
        return Model(graph, theta, q, self.surface.per_scan_point(self._evidence(observed, theta)))

    def _evidence(self, observed: Observed, theta: Parameters) -> Floats:
        """Per point of the surface: its log likelihood ratio."""
        sites, counts = np.flatnonzero(observed.region), self.surface.counts
        site = np.repeat(sites, counts[sites].astype(int))
        # A point has all of the noise, of which its site's mean has only a part.
        extra = (self.reference.estimate.scatter[site] / observed.unit[site]) ** 2 * (1 - 1 / counts[site])
        mean, variance = theta.mean[observed.graph.group[site]], theta.variance[observed.graph.group[site]]
        # The broad class would also claim depths on the far side of the reference.
        depths = np.maximum(observed.depths, mean.min(axis=1))
        sound, anomalous = (
            log_density(depths, mean[:, c], variance[:, c] + extra) for c in (REFERENCE, ANOMALY)
        )
        ratio = np.where(depths > mean.max(axis=1), np.abs(anomalous - sound), anomalous - sound)
        evidence = observed.lone.copy()
        evidence[observed.rows] = np.clip(ratio, -OWN_ODDS, OWN_ODDS)
        return evidence


def _beyond(sag: Floats, depths: Floats) -> Floats:
    return depths - np.clip(depths, 0, sag)
