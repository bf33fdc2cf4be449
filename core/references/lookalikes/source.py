"""The look-alike source: what patches elsewhere cannot explain is outlined and measured from its ring."""

from dataclasses import dataclass, replace

import numpy as np

from rakelight.core.progress import Progress
from rakelight.core.references.estimate import NOTABLE, SIGNIFICANT, Estimate, Source
from rakelight.core.references.lookalikes.laying import Bank
from rakelight.core.references.lookalikes.rings import RingPrediction, predict_from_rings
from rakelight.core.references.lookalikes.sweep import Sweep, sweeps
from rakelight.core.references.regions import members_of
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.surface.links import averaged, components, widened

POOLED = 8  # rounds of averaging, over some sixty sites, after which what is left is not noise
SEED = 1.2  # in scatters of single sites: so much, after that averaging, is worth a look from its ring
MOST_SEEDS, LARGEST = 100, 2500  # the second in sites: beyond that a ring has no like
USUAL_MISS = 1.3  # in scatters: what the worst tenth of a ring reaches where look-alikes hold
FOLLOWED = 5.0  # patches that are fitted through damage follow it, but leave at least a fifth
ALLOWANCE = 0.5  # of the scatter of single sites: what is left of it in a site's mean with its neighbours
STAGE = "Looking for look-alikes"


@dataclass(frozen=True, eq=False)
class Lookalikes:
    """Arrays have a row per site. Signs point out of the part."""

    bank: Bank
    wanted: Bools
    swept: list[Sweep]
    patches: Estimate
    """From the patches that cover each site. They bend into a dent wider than a patch, and understate it."""
    level: Floats
    """Their offsets, averaged with their neighbours'."""
    pooled_residual: Floats
    """Their offsets in scatters, averaged over some sixty sites."""
    estimate: Estimate
    """As `patches`, but each region that stands out is predicted from its ring."""
    found: Ints
    """A number for each such region, or 0."""

    @property
    def matched_share(self) -> float:
        """The share of the wider patches that have one of their best look-alikes on another scan."""
        return float((self.swept[0].poses.donor > 0).any(axis=1).mean())

    def unmatched(self, estimate: Estimate) -> Bools:
        """Per site: whether it lies off its look-alikes, and `estimate` knows no better."""
        off: Bools = np.abs(self.pooled_residual) > SEED
        off &= self.level * np.sign(self.pooled_residual) > self.patches.scatter
        off &= (estimate.source == Source.LOOKALIKES) | ~estimate.independent
        return off

    def turned(self, signs: Floats) -> "Lookalikes":
        """With estimates for sites whose normals are the outward ones times 1 or −1."""
        patches, estimate = self.patches.turned(signs), self.estimate.turned(signs)
        level, pooled_residual = signs * self.level, signs * self.pooled_residual
        return replace(self, patches=patches, level=level, pooled_residual=pooled_residual, estimate=estimate)


def lookalike_source(bank: Bank, wanted: Bools, progress: Progress) -> Lookalikes:
    """For the `wanted` sites."""
    progress(STAGE, 0.0)
    surface, swept = bank.surface, sweeps(bank, wanted)
    weights = np.array([each.known / each.scatter for each in swept])
    total, known = weights.sum(axis=0) + 1e-30, np.any(weights > 0, axis=0)
    offset = np.sum(weights * [each.offset for each in swept], axis=0) / total
    scatter = np.where(known, np.sum(weights > 0, axis=0) / total, swept[0].scatter)
    normal = np.where(swept[-1].known[:, None], swept[-1].normal, swept[0].normal)
    pooled_residual = offset / scatter
    for _ in range(POOLED):
        pooled_residual = averaged(surface.links, pooled_residual, known * 1.0)
    # Sigma grows with the offset, so that only a ring can make a region significant.
    level = averaged(surface.links, offset, known * 1.0)
    sigma = np.maximum(
        ALLOWANCE * scatter, np.maximum(np.abs(level) / (NOTABLE - 1), np.abs(offset) / (SIGNIFICANT - 1))
    )
    patches = Estimate.of(Source.LOOKALIKES, offset, normal, np.where(known, sigma, np.inf), scatter)
    progress(STAGE, 0.7)
    source = Lookalikes(
        bank, wanted, swept, patches, level, pooled_residual * known, patches, np.zeros(len(known), np.int32)
    )
    regions, poses = _seeds(source), None
    if not regions:
        return source
    for turn in range(3):
        rings = predict_from_rings(bank, regions, swept, poses)
        grown = rings.windows.split(rings.outlined(scatter)[1])
        regions = [new if len(new) < LARGEST else old for new, old in zip(grown, regions, strict=True)]
        poses = rings.poses if turn else None
    return _with_regions(source, rings)


def combined_significance(significance: Floats, pooled_residual: Floats) -> Floats:
    """The geometric mean of a region's significance, and of that against look-alikes fitted through it.

    The first is high wherever its surroundings foretell another shape, as they do at every one-off corner.
    The second is high only if that shape is nowhere else.
    """
    through = np.maximum(pooled_residual, 0) / ALLOWANCE
    return np.sqrt(np.minimum(significance, FOLLOWED * through) * through)


def _seeds(source: Lookalikes) -> list[Ints]:
    """The sites around each peak of what patches leave unexplained."""
    sizes = np.abs(source.pooled_residual)
    number = components(
        source.bank.surface.links, (np.sign(source.pooled_residual) * (sizes > SEED / 2)).astype(np.int32)
    )
    top = np.zeros(number.max() + 1)
    np.maximum.at(top, number, sizes * (number > 0))
    members = members_of(number * (sizes > top[number] / 4), len(top))
    return [
        members[n]
        for n in np.argsort(-top, kind="stable")[:MOST_SEEDS]
        if top[n] > SEED and len(members[n]) < LARGEST
    ]


def _with_regions(source: Lookalikes, rings: RingPrediction) -> Lookalikes:
    """With the estimate of each ring whose region stands out, the strongest first."""
    windows, patches = rings.windows, source.patches
    peak, region = rings.outlined(patches.scatter)
    depth, sites = np.abs(rings.level[peak]), windows.sites
    miss = np.maximum(rings.miss(region, patches.scatter, 4) / USUAL_MISS, 1)
    disagreement = windows.quantile(rings.predicted.disagreement, region & rings.known, 0.5, np.inf)
    sigma = np.hypot(miss * patches.scatter[sites[peak]], disagreement)
    side = np.sign(rings.level[peak])[windows.owner]
    through = windows.quantile(side * source.pooled_residual[sites], region, 1.0)
    # A region that runs on into its ring has not been enclosed.
    settled = windows.mean(windows.ring, region) < 0.25
    significance = combined_significance(depth / sigma / ALLOWANCE * settled, through)
    estimate, found = patches.with_rows_of(patches, patches.known), source.found.copy()
    margin, taken = widened(windows.links, region, 3) & rings.known, np.zeros(len(found), bool)
    for n in np.argsort(-significance, kind="stable")[: np.count_nonzero(significance > NOTABLE)]:
        rows = np.arange(windows.start[n], windows.start[n + 1])
        # Patches that are bent by damage leave ripples around it, which its own ring shows to be sound.
        if taken[sites[rows[region[rows]]]].mean() > 0.5:
            continue
        significant, reach = significance[n] > SIGNIFICANT, rings.known[rows] & ~taken[sites[rows]]
        skirt = margin[rows] & (
            np.abs(rings.level[rows]) < np.maximum(2 * patches.scatter[sites[rows]], depth[n] / 4)
        )
        own = rows[(region[rows] | skirt) & rings.known[rows] & (found[sites[rows]] == 0)]
        at = sites[own]
        estimate.offset[at], estimate.normal[at] = rings.predicted.offset[own], rings.predicted.normal[own]
        sizes = np.abs(rings.level[own])
        sigma = sizes.max(where=region[own], initial=depth[n]) / significance[n]
        estimate.sigma[at] = np.maximum(sigma, ~region[own] * sizes / (NOTABLE - 1))
        estimate.group[at] = -1 - n
        found[at[region[own]]] = n + 1
        agreed = np.abs(rings.level[rows]) < np.maximum(2 * patches.scatter[sites[rows]], depth[n] / 8)
        taken[sites[rows[margin[rows] | (significant & reach & agreed)]]] = True
    return replace(source, estimate=estimate, found=found)
