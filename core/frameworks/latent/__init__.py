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
from rakelight.core.progress import Progress, portion
from rakelight.core.references.smooth.candidates.relief import depths_in
from rakelight.core.references.smooth.candidates.significance import CLEAR
from rakelight.core.references.smooth.candidates.weighing import Candidate
from rakelight.core.references.smooth.fitting import STRAY, Reference
from rakelight.core.references.smooth.patches.ladder import automatic_k
from rakelight.core.references.smooth.spans import Spans, span_candidates
from rakelight.core.settings import Settings
from rakelight.core.support.arrays import Bools, Floats

COUPLING = 0.3  # β at smoothness 1
ROUNDS = 8  # of EM
FAINT = 3.0  # significance from which a candidate gets parameters of its own
PER_NODE = 1 / 40  # of λ: the prior penalty on each anomalous node, beside that on its defect
OWN_SAY, NEIGHBOURS_SAY = 6.0, 2.0  # limits of what each adds to a point's log odds: walls stay sharp


@dataclass(frozen=True, eq=False)
class Model:
    """All that λ does not change."""

    graph: Graph
    theta: Parameters
    q: Floats
    significance: Floats
    """Per site: the greatest of the candidates there."""
    evidence: Floats
    """Per point of the scan: the log likelihood ratio of anomaly to reference."""
    assessed: Bools


class Latent(Framework):
    """Sites are the network's nodes. Each point then weighs its own depth against its site's neighbours."""

    def automatic(self) -> dict[str, float]:
        return {"lam": CLEAR, "k": automatic_k(self.stages.surface), "smoothness": 1.0}

    def judge(self, settings: Settings, progress: Progress) -> Judgement:
        lam = settings.sliders()[0]
        reference, model = self._model(settings, progress)
        # A defect is as likely as exp(significance² / 2) makes it. Below λ, no evidence makes up for that.
        there = log_expit((model.significance**2 - lam**2) / 2 - OWN_SAY - NEIGHBOURS_SAY)
        prior = there - PER_NODE * lam
        unary = log_unary(model.graph, model.theta)
        unary[:, ANOMALY] += prior
        support = infer(model.graph, model.theta, unary, model.q.copy())
        odds = (prior + np.clip(support, -NEIGHBOURS_SAY, NEIGHBOURS_SAY)).astype(np.float32)
        odds = self.stages.from_sites(odds) + model.evidence
        spanned = [
            n for n, each in enumerate(reference.candidates) if each.pooled_significance > min(lam, CLEAR)
        ]
        scores = expit(odds) * model.assessed
        return Judgement(
            scores > 0.5, scores, model.assessed, reference, lam * reference.resolution, spanned=spanned
        )

    def max_lam(self, settings: Settings, progress: Progress) -> float:
        """Where the prior outweighs the most that a point and its neighbours can say."""
        top = self._model(settings, progress)[1].significance.max()
        return min(float(top), (OWN_SAY + NEIGHBOURS_SAY) / PER_NODE)

    def _model(self, settings: Settings, progress: Progress) -> tuple[Reference, Model]:
        _, k, smoothness = settings.sliders()
        reference = self.stages.reference(portion(progress, 0, 0.7), settings.flip, k)
        progress("Learning the classes", 0.7)
        return reference, self.stages.cache.get(
            "latent", (reference.key, smoothness), lambda: self._learnt(reference, smoothness)
        )

    def _learnt(self, reference: Reference, smoothness: float) -> Model:
        surface, candidates = self.stages.surface, reference.candidates
        chosen = [n for n, each in enumerate(candidates) if each.pooled_significance > FAINT]
        spans = span_candidates(surface, reference, chosen)
        # Group 0 is the surface outside every candidate.
        group = spans.owner + 1
        side = np.array([1.0] + [each.region.side for each in candidates])[group]
        noise = np.where(
            group, np.array([0.0] + [each.noise for each in candidates])[group], reference.scatter
        )
        waves = np.array([0.0] + [each.waviness for each in candidates])[group]
        sag = np.array([0.0] + [_sag(each) for each in candidates])[group]
        scatter = np.sqrt(noise**2 / surface.counts + waves**2)
        depth = _beyond(sag, side * surface.per_site(spans.deviation)) / scatter
        change = self.stages.cache.get("tensors", None, lambda: log_changes(surface.links, surface.normals))
        graph = Graph(
            surface.links, group, depth, change, max(np.abs(depth).max(), 10 * STRAY), COUPLING * smoothness
        )
        significance = np.array([0.0] + [each.pooled_significance for each in candidates])[group]
        q = np.zeros((len(group), 3))
        for each in (candidates[number] for number in chosen):
            core = each.region.core[side[each.region.core] == each.region.side]
            q[core, ANOMALY], significance[core] = (
                1.0,
                np.maximum(significance[core], each.pooled_significance),
            )
        q[:, OUTLIER] = (np.abs(depth) > STRAY) * (1 - q[:, ANOMALY])
        q[:, REFERENCE] = 1 - q.sum(axis=1)
        theta = learn(graph, q, ROUNDS)
        evidence, assessed = self._evidence(spans, theta, scatter)
        return Model(graph, theta, q, significance, *map(self.stages.per_scan_point, (evidence, assessed)))

    def _evidence(self, spans: Spans, theta: Parameters, scatter: Floats) -> tuple[Floats, Bools]:
        """Per point of the surface: its log likelihood ratio, and whether it is assessed."""
        surface, reference = self.stages.surface, spans.reference
        owner = surface.per_point(spans.owner)
        lone = np.abs(reference.deviation) / surface.per_point(reference.scatter)
        evidence, assessed = (
            np.minimum(lone, STRAY) * (owner < 0) - np.float32(OWN_SAY),
            reference.explained.copy(),
        )
        for number in np.unique(spans.owner[spans.owner >= 0]):
            candidate = reference.candidates[number]
            points, depths = depths_in(surface, candidate)
            points, depths = points[owner[points] == number], depths[owner[points] == number]
            unit = np.median(scatter[spans.owner == number])
            # A point has all of the noise, of which its site's mean has only a part.
            extra = candidate.noise**2 * (1 - (surface.spacing / surface.site_spacing) ** 2)
            mean, variance = unit * theta.mean[number + 1], unit**2 * theta.variance[number + 1] + extra
            # The broad class would also claim depths on the far side of the reference.
            depths = np.clip(_beyond(_sag(candidate), depths), min(mean), None)
            sound, anomalous = (log_density(depths, mean[c], variance[c]) for c in (REFERENCE, ANOMALY))
            ratio = np.where(depths > max(mean), np.abs(anomalous - sound), anomalous - sound)
            evidence[points] = np.clip(ratio, -OWN_SAY, OWN_SAY)
            assessed[points] |= candidate.pooled_significance > CLEAR
        return evidence, assessed


def _sag(candidate: Candidate) -> float:
    """The part of a candidate's skirt that the spread of the reference class does not cover."""
    return max(candidate.skirt - 1.5 * float(np.hypot(candidate.noise, candidate.waviness)), 0.0)


def _beyond(sag: Floats | float, depths: Floats) -> Floats:
    return depths - np.clip(depths, 0, sag)
