"""Local geometry: a descriptor of each neighbourhood, and an outlier model fitted to the scan's own."""

from typing import NamedTuple

import numpy as np

from rakelight.core.frameworks.base import Framework, Judgement
from rakelight.core.frameworks.local.neighbourhoods import (
    FEWEST_MEMBERS,
    Nodes,
    Pairs,
    nodes_of,
    pairs_within,
)
from rakelight.core.frameworks.local.rarity import rarity_of
from rakelight.core.progress import Progress
from rakelight.core.references.estimate import CLEAR
from rakelight.core.settings import Settings
from rakelight.core.support.arrays import Floats

LAM = 3.5  # just above the highest scores of flawless parts
NEIGHBOURHOODS = 120  # fit into the scan at the automatic k
BLUR = 0.22  # in radii: the width of the smoothing at smoothness 1
LEAST = 0.3  # added to rarities, or one near 0 would dominate their geometric mean


class Description(NamedTuple):
    """All that λ and the smoothness do not change."""

    nodes: Nodes
    pairs: Pairs
    rarity: Floats


class Local(Framework):
    """Describes the scan with the reference's form taken out, so that edges and threads are common shapes."""

    def automatic(self) -> dict[str, float]:
        share = max(1 / NEIGHBOURHOODS, FEWEST_MEMBERS / len(self.surface.sites))
        return {"lam": LAM, "k": round(share * len(self.surface.points)), "smoothness": 1.0}

    def judge(self, settings: Settings, progress: Progress) -> Judgement:
        lam, k, smoothness = settings.sliders()
        key = k, settings.descriptor, settings.outlier_model
        described = self.cache.get("descriptors", key, lambda: self._described(settings, progress))
        scores = self.cache.get("local", (key, smoothness), lambda: self._scores(described, smoothness))
        return Judgement(scores > lam, scores, self.sound(), CLEAR * lam / LAM)

    def _described(self, settings: Settings, progress: Progress) -> Description:
        share = min(settings.sliders()[1] / len(self.surface.points), 1)
        nodes = nodes_of(self.surface, self.reference, share)
        pairs = pairs_within(nodes, share)
        return Description(nodes, pairs, rarity_of(nodes, pairs, settings, progress))

    def _scores(self, description: Description, smoothness: float) -> Floats:
        """Per point of the scan: the smoothed rarity, as far as the reference finds the surface displaced."""
        nodes, pairs, rarity = description
        regions, points = self.reference.regions, self.reference.points
        blur, logs = (
            pairs.matrix(np.exp(-pairs.reach / (smoothness * BLUR**2))),
            nodes.area * np.log(rarity + LEAST),
        )
        rarity = np.exp((logs + blur @ logs) / (nodes.area + blur @ nodes.area))[nodes.cell] / (1 + LEAST)
        # The floor of a wide dent has a common shape, and is as rare as the rim around it.
        rarest = np.zeros(len(regions.size))
        np.maximum.at(rarest, regions.number, rarity)
        depth = np.abs(regions.level)
        rarity = np.maximum(
            rarity, np.where(regions.number, rarest[regions.number], 0) * (depth > points.outline)
        )
        backed = np.minimum(
            CLEAR * depth / points.outline, self.credited(regions.significance)[regions.number]
        )
        scores = np.minimum(rarity, LAM * np.maximum(backed / CLEAR, 0.5))
        return self.surface.from_sites(scores.astype(np.float32))
