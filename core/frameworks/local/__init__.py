"""Local geometry: descriptors of each neighbourhood, and how rare they are on this scan."""

from typing import NamedTuple

import numpy as np

from rakelight.core.estimates.estimate import NOTABLE, SIGNIFICANT, Source
from rakelight.core.frameworks.base import Framework, Judgement
from rakelight.core.frameworks.local.isolation import Faces, faces_of, isolated
from rakelight.core.frameworks.local.neighbourhoods import (
    FEWEST_MEMBERS,
    Nodes,
    nodes_of,
    pairs_within,
    without_form,
)
from rakelight.core.frameworks.local.rarity import rarity_of
from rakelight.core.frameworks.local.texture import texture_contrast
from rakelight.core.frameworks.widths import LINKED, pooled
from rakelight.core.progress import Progress, portion
from rakelight.core.settings import Settings
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.statistics import deviation_of
from rakelight.core.surface.links import components

LAM = 3.5  # just above the highest scores of flawless parts
NEIGHBOURHOODS = 120  # fit into the scan at the automatic k
BLUR = 1 / 8  # of a neighbourhood: what rarity is smoothed over at smoothness 1
ROUNDING = LINKED / 3  # sites that the outline is smoothed over at smoothness 1
LEAST = 0.3  # added to rarities, or one near 0 would dominate their geometric mean
FOOT_RARITY = 2.5  # the rarity down to which a mark reaches
HALO = 0.7  # a mark makes its neighbours rare too, so it ends where its rarity is this power of its greatest
FEATURED = 0.01  # share of repeated features from which a scan is also described without its form


class Description(NamedTuple):
    """Per site: all that λ and the smoothness do not change."""

    rarity: Floats
    """The logarithm of that of its shape or of its texture."""
    mark: Ints
    """The number of the mark that it is in, of those that need no reference; or 0."""


class Local(Framework):
    """The scan is described as it is, and a rare mark on one face is flagged for its rarity alone.

    Edges and features are rare too. Among them, the reference says which places are as designed.
    """

    def automatic(self) -> dict[str, float]:
        share = max(1 / NEIGHBOURHOODS, FEWEST_MEMBERS / len(self.surface.sites))
        return {"lam": LAM, "k": round(share * len(self.surface.points)), "smoothness": 1.0}

    def judge(self, settings: Settings, progress: Progress) -> Judgement:
        lam, k, smoothness = settings.sliders()
        key, share = (k, settings.descriptor, settings.outlier_model), min(k / len(self.surface.points), 1)
        described = self.cache.get("descriptors", key, lambda: self._described(share, settings, progress))
        scores = self.cache.get(
            "local", (key, smoothness), lambda: self._scores(described, share, smoothness)
        )
        return Judgement(scores > lam, scores, self.sound(), self.claim(settings))

    def _described(self, share: float, settings: Settings, progress: Progress) -> Description:
        surface, size = self.surface, share * len(self.surface.sites)
        nodes, faces = nodes_of(surface, share), self.cache.get("faces", None, lambda: faces_of(surface))
        pairs, features = pairs_within(nodes, share), self._features()

        def rarity(nodes: Nodes, progress: Progress) -> Floats:
            return np.log((rarity_of(nodes, pairs, settings, progress) + LEAST) / (1 + LEAST))[nodes.cell]

        shape, texture = rarity(nodes, portion(progress, 0, 0.5)), texture_contrast(surface, size)
        rare = pooled(surface, shape, surface.counts, BLUR * size) > np.log(FOOT_RARITY)
        marked = self._marks(faces, rare, features, size)
        regions = self.reference.regions
        significant = regions.significant[regions.number]
        wide = self.reference.suspect & (regions.size > size / 2)[regions.number]  # as a smooth boss is
        changed = isolated(surface, faces, texture < -np.log(FOOT_RARITY), wide, size / 2) > 0
        changed |= self._marks(faces, texture > np.log(FOOT_RARITY), features | significant, size)
        # Among repeated features all shapes are varied and none is rare, until their form is taken out.
        if features.mean() > FEATURED:
            flattened = rarity(without_form(nodes, surface, self.reference), portion(progress, 0.5, 1))
            shape = np.where(marked, shape, np.maximum(shape, flattened))
        marks = components(surface.links, (changed | marked).astype(np.int32))
        return Description(np.where(changed, np.abs(texture), shape), marks)

    def _features(self) -> Bools:
        """Per site: whether its surface is not plain, and the reference has its like."""
        repeats, liked = self.reference.repeats, self.reference.estimate.source > Source.SPAN
        return liked & (self.surface.smoothed(repeats.part.featured, 2) > 0.4) if repeats else liked

    def _marks(self, faces: Faces, rare: Bools, barred: Bools, size: float) -> Bools:
        """Those that are isolated, but for suspects and those that agree with their likes elsewhere."""
        reference = self.reference
        number = isolated(self.surface, faces, rare, barred | reference.suspect, size / 2)
        estimate, count = reference.estimate, np.bincount(number)
        liked = np.bincount(number, estimate.source > Source.SPAN) > 0
        unlike = (
            np.bincount(number, estimate.offset**2) > FOOT_RARITY * count * deviation_of(estimate.offset) ** 2
        )
        marked: Bools = (unlike | ~liked)[number] & (number > 0)
        return marked

    def _scores(self, description: Description, share: float, smoothness: float) -> Floats:
        """Per point of the scan: the smoothed rarity, unless the reference explains it."""
        surface, regions, outline = self.surface, self.reference.regions, self.reference.points.outline
        size, mark = smoothness * BLUR * share * len(surface.sites), description.mark
        rarity = np.exp(pooled(surface, description.rarity, surface.counts, size))
        alone = rarity / np.maximum(_greatest(rarity, mark) ** HALO / LAM, 1)
        # The floor of a wide dent has a common shape, and is as rare as the rim around it.
        depth, unusual = np.abs(regions.level), self.unusual()
        rarity = np.maximum(rarity, _greatest(rarity, regions.number) * (depth > outline))
        displaced = np.minimum(
            SIGNIFICANT * depth / outline, self.capped_significance(regions.significance)[regions.number]
        )
        most = LAM / SIGNIFICANT * np.maximum(displaced, NOTABLE * unusual / (unusual + 2))
        scores = np.maximum(alone * (mark > 0), np.minimum(rarity, most))
        # A high score would smear far, so what exceeds twice the automatic λ is added afterwards.
        side = np.minimum(scores, 2 * LAM)
        smooth = pooled(surface, side, surface.counts, 1 + ROUNDING * smoothness)
        scores = smooth + (scores - side) * np.clip(smooth / LAM - 1, 0, 1)
        return surface.from_sites(scores.astype(np.float32))


def _greatest(values: Floats, number: Ints) -> Floats:
    """Per site: the greatest of the values that share its number, or 0 for number 0."""
    greatest = np.zeros(number.max() + 1)
    np.maximum.at(greatest, number, values * (number > 0))
    return greatest[number]
