"""Local geometry: a descriptor of each neighbourhood, and an outlier model fitted to the scan's own."""

from dataclasses import dataclass

import numpy as np

from rakelight.core.arrays import Bools, Floats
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
from rakelight.core.geometry.links import averaged
from rakelight.core.progress import Progress, portion
from rakelight.core.settings import Settings

LAM = 3.5  # just above the highest scores of flawless parts
NEIGHBOURHOODS = 120  # fit into the scan at the automatic k
SUPPORT = (
    0.15  # of the usual points in a neighbourhood: a node with fewer is a stray, or on a scrap or a crease
)
BLIND = "Local geometry missed the bumps that it planted as a check, so it calls none of this surface sound."


@dataclass(frozen=True, eq=False)
class Description:
    """All that λ and the smoothness do not change."""

    nodes: Nodes
    pairs: Pairs
    described: Bools
    rarity: Floats
    probe_height: float
    probe_rarity: float


class Local(Framework):
    """The reference surface takes no part in the scores. It gives the deviations and the noise level."""

    def automatic(self) -> dict[str, float]:
        surface = self.stages.surface
        share = max(1 / NEIGHBOURHOODS, FEWEST_MEMBERS / len(surface.sites))
        return {"lam": LAM, "k": round(share * len(surface.points)), "smoothness": 1.0}

    def judge(self, settings: Settings, progress: Progress) -> Judgement:
        lam, k, smoothness = settings.sliders()
        cache, key = self.stages.cache, (k, settings.descriptor, settings.outlier_model)
        reference = self.stages.reference(portion(progress, 0, 0.4))
        description = cache.get(
            "descriptors", key, lambda: self._described(settings, reference.noise, portion(progress, 0.4, 1))
        )
        scores, assessed = cache.get(
            "local", (key, smoothness), lambda: self._scored(description, smoothness)
        )
        depth = description.probe_height * lam / description.probe_rarity
        notices = () if description.probe_rarity > LAM else (BLIND,)
        return Judgement(scores > lam, scores, assessed, reference, depth, notices)

    def _described(self, settings: Settings, noise: float, progress: Progress) -> Description:
        share = min(settings.sliders()[1] / len(self.stages.surface.points), 1)
        nodes = nodes_of(self.stages.surface, share)
        pairs = pairs_within(nodes, share, creases(nodes))
        support = pairs.matrix(1 - pairs.reach) @ nodes.counts
        support = np.minimum(support / np.median(support[support > 0]), 1)
        described = support > SUPPORT
        # A descriptor of fewer points is noisier, and at a border it is lopsided too.
        rarity = support * rarity_of(nodes, pairs, described, settings, portion(progress, 0, 0.5))
        height = probe_height(min(noise, self.stages.noise), pairs.radius)
        bumpy, tops = planted(nodes, pairs, described & (rarity <= np.median(rarity[described])), height)
        probed = rarity_of(bumpy, pairs, described, settings, portion(progress, 0.5, 1))
        return Description(nodes, pairs, described, rarity, height, float(np.median(probed[tops])))

    def _scored(self, description: Description, smoothness: float) -> tuple[Floats, Bools]:
        """Per point of the scan: its score, and whether it is assessed."""
        stages, nodes = self.stages, description.nodes
        scores, assessed = scores_of(
            description.rarity, description.described, nodes, description.pairs, smoothness
        )
        # The mean over linked sites rounds off the cells' outlines.
        scores = averaged(stages.surface.links, scores[nodes.cell], stages.surface.counts)
        scores *= description.described[nodes.cell]
        assessed &= description.probe_rarity > LAM
        return stages.from_sites(scores.astype(np.float32)), stages.from_sites(assessed[nodes.cell])
