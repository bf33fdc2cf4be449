"""Local geometry: a descriptor of each neighbourhood, and an outlier model fitted to the scan's own."""

from dataclasses import dataclass

import numpy as np

from rakelight.core.frameworks.base import Framework, Judgement
from rakelight.core.frameworks.local.features import creases
from rakelight.core.frameworks.local.neighbourhoods import (
    FEWEST_MEMBERS,
    Nodes,
    Pairs,
    nodes_of,
    pairs_within,
)
from rakelight.core.frameworks.local.probes import planted, probe_height
from rakelight.core.frameworks.local.rarity import rarity_of
from rakelight.core.frameworks.local.scoring import scores_of
from rakelight.core.progress import Progress, portion
from rakelight.core.references.smooth.fitting import Reference
from rakelight.core.references.smooth.patches.fit import offsets
from rakelight.core.settings import Settings
from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.surface.links import averaged

LAM = 3.5  # just above the highest scores of flawless parts
FAINTEST = 3.0  # in noise deviations: a lower bump is not flagged at that λ, however well it is seen
NEIGHBOURHOODS = 120  # fit into the scan at the automatic k
SUPPORT = 0.15  # of a neighbourhood's usual points: with fewer, a node is a stray or on a crease
BLIND = "Local geometry missed the bumps that it planted as a check, so it calls none of this surface sound."


@dataclass(frozen=True, eq=False)
class Description:
    """All that λ and the smoothness do not change."""

    nodes: Nodes
    pairs: Pairs
    described: Bools
    rarity: Floats
    blind: bool
    """Whether the planted bumps were missed."""
    damping: float
    """The factor on the scores that keeps to FAINTEST."""
    depth: float
    """That of a bump which scores 1."""


class Local(Framework):
    """The reference surface flags nothing. It gives deviations, the noise, and what is not sound."""

    def automatic(self) -> dict[str, float]:
        surface = self.stages.surface
        share = max(1 / NEIGHBOURHOODS, FEWEST_MEMBERS / len(surface.sites))
        return {"lam": LAM, "k": round(share * len(surface.points)), "smoothness": 1.0}

    def judge(self, settings: Settings, progress: Progress) -> Judgement:
        lam, k, smoothness = settings.sliders()
        cache, key = self.stages.cache, (k, settings.descriptor, settings.outlier_model)
        reference = self.stages.reference(portion(progress, 0, 0.4), settings.flip)
        description = cache.get(
            "descriptors", key, lambda: self._described(settings, reference.noise, portion(progress, 0.4, 1))
        )
        scores, assessed = cache.get(
            "local",
            (key, smoothness, reference.key),
            lambda: self._scored(description, smoothness, reference),
        )
        notices = (BLIND,) if description.blind else ()
        return Judgement(scores > lam, scores, assessed, reference, lam * description.depth, notices)

    def _described(self, settings: Settings, noise: float, progress: Progress) -> Description:
        share = min(settings.sliders()[1] / len(self.stages.surface.points), 1)
        nodes = nodes_of(self.stages.surface, share)
        pairs = pairs_within(nodes, share, creases(nodes))
        support = pairs.matrix(1 - pairs.reach) @ nodes.counts
        support = np.minimum(support / np.median(support[support > 0]), 1)
        described = support > SUPPORT
        # A descriptor of fewer points is noisier, and at a border it is lopsided too.
        rarity = support * rarity_of(nodes, pairs, described, settings, portion(progress, 0, 0.5))
        noise = min(noise, self.stages.noise)  # each takes some kinds of relief for noise
        height = probe_height(noise, pairs.radius)
        bumpy, tops = planted(nodes, pairs, described & (rarity <= np.median(rarity[described])), height)
        seen = float(np.median(rarity_of(bumpy, pairs, described, settings, portion(progress, 0.5, 1))[tops]))
        depth = max(height / seen, FAINTEST * noise / LAM)
        return Description(nodes, pairs, described, rarity, seen <= LAM, height / seen / depth, depth)

    def _scored(
        self, description: Description, smoothness: float, reference: Reference
    ) -> tuple[Floats, Bools]:
        """Per point of the scan: its score, and whether it is assessed."""
        stages, nodes = self.stages, description.nodes
        scores, assessed = scores_of(
            description.rarity, description.described, nodes, description.pairs, smoothness
        )
        # The mean over linked sites rounds off the cells' outlines.
        scores = averaged(stages.surface.links, scores[nodes.cell], stages.surface.counts)
        scores *= description.damping * description.described[nodes.cell]
        assessed = assessed[nodes.cell] & (not description.blind) & ~(_displaced(reference) & (scores <= LAM))
        return stages.from_sites(scores.astype(np.float32)), stages.from_sites(assessed)


def _displaced(reference: Reference) -> Bools:
    """Per site: whether it lies deep in a clear candidate. A wide dent's floor has a common shape."""
    sites = reference.ground.sites
    found = np.zeros(len(sites), bool)
    for region in (each.region for each in reference.candidates if each.clear):
        found[region.core] |= region.side * offsets(region.patch, sites, region.core) > region.depth / 3
    return found
