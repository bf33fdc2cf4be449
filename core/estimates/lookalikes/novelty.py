"""How unlike each place is to anywhere else."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rakelight.core.estimates.estimate import Estimate, Source
from rakelight.core.estimates.lookalikes.laying import Bank
from rakelight.core.estimates.lookalikes.sweep import Sweep, sweeps
from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.surface.links import averaged

COARSE, AT_RIMS = 0.06, 0.8  # in pitches: how far look-alikes miss anywhere, and per pitch of lopsidedness
POOLED = 32  # rounds of averaging, over about the area of the narrower patches' core
LEAST_USUAL = 0.5  # the usual miss of a real scan: an exact one is held to it
ONE_OFF = 1.25  # how much longer the misses' tails are on one scan alone, which has shapes with no like
ALLOWANCE = 0.5  # of the scatter of single sites: what is left of it in a site's mean with its neighbours


@dataclass(frozen=True, eq=False)
class Lookalikes:
    """Arrays have a row per site."""

    bank: Bank
    outward: Floats
    """1 or −1, to turn each site's normal out of the part, as the bank's are."""
    wanted: Bools
    """Where look-alikes were sought."""
    swept: list[Sweep]

    @classmethod
    def of(cls, bank: Bank, outward: Floats, wanted: Bools) -> "Lookalikes":
        return cls(bank, outward, wanted, sweeps(bank, wanted))

    @cached_property
    def estimate(self) -> Estimate:
        """From the patches that cover each site. They bend into a wide dent, and understate it."""
        swept = self.swept
        weights = np.array([each.known / each.scatter for each in swept])
        total, known = weights.sum(axis=0) + 1e-30, np.any(weights > 0, axis=0)
        offset = np.sum(weights * [each.offset for each in swept], axis=0) / total
        scatter = np.where(known, np.sum(weights > 0, axis=0) / total, swept[0].scatter)
        normal = np.where(swept[-1].known[:, None], swept[-1].normal, swept[0].normal)
        sigma = np.where(known, ALLOWANCE * scatter, np.inf)
        return Estimate.of(Source.LOOKALIKES, offset, normal, sigma, scatter).turned(self.outward)

    @cached_property
    def level(self) -> Floats:
        """The estimate's offsets, averaged with their neighbours'."""
        return averaged(self.bank.surface.links, self.estimate.offset, self.estimate.known * 1.0)

    @cached_property
    def unit(self) -> Floats:
        """What misses are measured in. It reads nothing that damage could raise."""
        surface = self.bank.surface
        usual = surface.site_spacing * np.hypot(COARSE, AT_RIMS * surface.lopsidedness)
        unit: Floats = np.hypot(usual, surface.resolution)
        return unit

    @cached_property
    def _misses(self) -> tuple[Floats, Floats, float]:
        surface, weights = self.bank.surface, self.bank.surface.counts * self.wanted
        sizes = [np.abs(averaged(surface.links, each.offset / self.unit, weights)) for each in self.swept]
        miss = np.mean(sizes, axis=0)
        pooled = averaged(surface.links, miss, weights, POOLED)
        return miss * self.wanted, pooled * self.wanted, float(np.median(pooled[self.wanted]))

    @property
    def usual(self) -> float:
        """The miss of typical surface, in `unit`."""
        return max(self._misses[2], LEAST_USUAL)

    @cached_property
    def miss(self) -> Floats:
        """How far the look-alikes miss a site, to either side, over what is usual."""
        return self._misses[0] / self.usual

    @cached_property
    def novelty(self) -> Floats:
        """The misses pooled. Their sizes are, so that material which has moved both ways does not cancel."""
        return self._misses[1] / self.usual

    @cached_property
    def sigma(self) -> Floats:
        """For a miss at one spot. Look-alikes err with long tails, and most of all at rims."""
        surface, tails = self.bank.surface, 1 if self.bank.others else ONE_OFF
        sigma: Floats = tails * self.estimate.sigma * np.hypot(1, 2 * surface.smoothed(surface.borders, 2))
        return sigma

    @cached_property
    def sharpness(self) -> Floats:
        """The significance of each site's own miss, which shows the narrow dents that novelty dilutes."""
        return np.abs(self.level) / self.sigma

    @property
    def matched_share(self) -> float:
        """The share of the wider patches that have one of their best look-alikes on another scan."""
        return float((self.swept[0].poses.donor > 0).any(axis=1).mean())
