"""Local geometry: a descriptor of each neighbourhood, and an outlier model fitted to the scan's own."""

from dataclasses import dataclass

import numpy as np

from rakelight.core.arrays import Bools, Floats, Ints
from rakelight.core.frameworks.base import Framework, Judgement
from rakelight.core.frameworks.local.background import background
from rakelight.core.frameworks.local.neighbourhoods import Nodes, Pairs, nodes_of, pairs_within
from rakelight.core.frameworks.local.rarity import rarity
from rakelight.core.geometry.links import averaged
from rakelight.core.geometry.noise import noise_of
from rakelight.core.progress import Progress, portion
from rakelight.core.settings import Settings

LAM = 3.0
NEIGHBOURHOODS = 70  # fit into the scan at the automatic k
FEWEST_MEMBERS = 24  # nodes in a neighbourhood, however low k is
MOST_PAIRS = 2_000_000  # sets how finely the surface is described
SUPPORT = 0.15  # of the usual points in a neighbourhood: a node with fewer is a stray or on a scrap
SUP = 1.0
BLUR = 0.2  # in radii: the width of the score's smoothing at smoothness 1
LONGEST = 0.4  # defect, over the side of a square of the scan's area
POWER = 1.5
BUSY = 4.0  # background beyond which a defect would be lost in the part's own features
PROBES = 7
PROBE_NOISES, PROBE_RADII = 20, 0.05  # the height of a bump that must be found: the greater of these
UNSEEN = "Local geometry missed bumps planted on this surface as a check, so it calls nothing sound."


@dataclass(frozen=True, eq=False)
class Described:
    """What k, the descriptor and the model decide."""

    cell: Ints
    """The node of each site."""
    nodes: Nodes
    pairs: Pairs
    support: Floats
    """The points in each neighbourhood, over the usual number, up to 1."""
    rarity: Floats
    probe_height: float
    probe_rarity: float


class Local(Framework):
    """The reference surface takes no part in the labels: it only gives the deviations."""

    def automatic(self) -> dict[str, float]:
        surface = self.stages.surface
        share = max(1 / NEIGHBOURHOODS, 1.5 * FEWEST_MEMBERS / len(surface.sites))
        return {"lam": LAM, "k": round(min(share, 1) * len(surface.points)), "smoothness": 1.0}

    def judge(self, settings: Settings, progress: Progress) -> Judgement:
        lam, k, smoothness = settings.sliders()
        cache, key = self.stages.cache, (k, settings.descriptor, settings.outlier_model)
        reference = self.stages.reference(portion(progress, 0, 0.4))
        described = cache.get(
            "descriptors", key, lambda: self._described(settings, reference.noise, portion(progress, 0.4, 1))
        )
        scores, assessed = cache.get("local", (key, smoothness), lambda: self._scored(described, smoothness))
        depth = described.probe_height * lam / described.probe_rarity
        notices = () if described.probe_rarity > LAM else (UNSEEN,)
        return Judgement(scores > lam, scores, assessed, reference, depth, notices)

    def _described(self, settings: Settings, noise: float, progress: Progress) -> Described:
        surface = self.stages.surface
        share = min(settings.sliders()[1] / len(surface.points), 1)
        level = next(
            each
            for each in surface.levels
            if len(each.sites) * max(share * len(each.sites), FEWEST_MEMBERS) <= MOST_PAIRS
        )
        nodes = _jittered(nodes_of(surface, level), noise_of(surface).floor / 2)
        radius = float(np.sqrt(max(share, FEWEST_MEMBERS / len(nodes.area)) * nodes.area.sum() / np.pi))
        pairs = pairs_within(nodes, radius)
        support = pairs.matrix(1 - pairs.reach) @ nodes.counts
        support = np.minimum(support / np.median(support[support > 0]), 1)
        found = rarity(nodes, pairs, support > SUPPORT, settings, portion(progress, 0, 0.5))
        height = max(PROBE_NOISES * noise, PROBE_RADII * radius)
        common = np.flatnonzero((found <= 1) & (support > SUPPORT))
        probes = common[len(common) // (2 * PROBES) :: 1 + len(common) // PROBES]
        planted, tops = _planted(nodes, pairs, probes, height, radius)
        probed = rarity(planted, pairs, support > SUPPORT, settings, portion(progress, 0.5, 1))
        return Described(level.cell, nodes, pairs, support, found, height, float(np.median(probed[tops])))

    def _scored(self, described: Described, smoothness: float) -> tuple[Floats, Bools]:
        """Per point of the scan: its score, and whether it is assessed."""
        surface, nodes, pairs = self.stages.surface, described.nodes, described.pairs
        supported = described.support > SUPPORT
        logs = np.log(described.rarity * described.support**SUP + 0.3)
        blur = pairs.matrix(np.exp(-pairs.reach / (smoothness * BLUR**2)))
        rare = np.exp(
            (nodes.counts * logs + blur @ (nodes.counts * logs)) / (nodes.counts + blur @ nodes.counts)
        )
        rare /= np.median(rare[supported])
        around = np.maximum(
            background(rare, nodes.points, nodes.links, LONGEST * np.sqrt(nodes.area.sum())), 1
        )
        scores = averaged(surface.links, (rare / around**POWER)[described.cell], surface.counts)
        supported = supported[described.cell]
        assessed = supported & (around < BUSY)[described.cell] & (described.probe_rarity > LAM)
        return self.stages.from_sites((scores * supported).astype(np.float32)), self.stages.from_sites(
            assessed
        )


def _jittered(nodes: Nodes, scatter: float) -> Nodes:
    """With the least noise to believe, so that rounding errors on an exact plane are not rare."""
    noise = np.random.default_rng(0).normal(0, scatter, (len(nodes.area), 4))
    return nodes.moved(noise[:, 0], noise[:, 1:] / np.sqrt(np.median(nodes.area)))


def _planted(nodes: Nodes, pairs: Pairs, centres: Ints, height: float, radius: float) -> tuple[Nodes, Bools]:
    """The nodes with a bump of one neighbourhood's width at each centre, and those on the bumps' upper halves."""
    heights, tilts = np.zeros(len(nodes.area)), np.zeros_like(nodes.normals)
    for centre in centres:
        members = np.r_[centre, pairs.to[pairs.start[centre] : pairs.start[centre + 1]]]
        offsets = (nodes.points[members] - nodes.points[centre]) / radius
        inside = 1 - np.sum(offsets**2, axis=1)
        heights[members], tilts[members] = height * inside**2, 4 * height / radius * inside[:, None] * offsets
    return nodes.moved(heights, tilts), heights > height / 2
