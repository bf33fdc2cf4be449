"""How significant each region of the reference is, pooled over a neighbourhood and measured from any X."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rakelight.core.frameworks.widths import LINKED, pooled
from rakelight.core.references.estimate import SIGNIFICANT
from rakelight.core.references.reference import Reference
from rakelight.core.references.regions import Regions
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.surface.links import NEIGHBOURS
from rakelight.core.surface.surface import Surface

BELOW_SIGNIFICANT = 0.9 * SIGNIFICANT  # the most that counts of what only a person can decide
POOLING = 4.0  # the most that averaging gains: a part of any estimate's error is not noise


def doubted(reference: Reference) -> Bools:
    """Per region: whether it is a suspect."""
    regions = reference.regions
    return (regions.share(reference.suspect > 0) > 0) | (reference.estimate.doubt[regions.peak] > 0)


def lasting(surface: Surface, reference: Reference) -> Floats:
    """Per site: the part of sigma that is not noise, and so never averages out."""
    estimate = reference.estimate
    sigma = np.where(estimate.known, estimate.sigma, estimate.scatter)
    left: Floats = np.sqrt(np.maximum(sigma**2 - 2 * estimate.scatter**2 / (NEIGHBOURS * surface.counts), 0))
    return left


@dataclass(frozen=True, eq=False)
class Evidence:
    """The reference pools a site with its neighbours. This pools `breadth` times as many, if that is more."""

    regions: Regions
    level: Floats
    """Per site: its pooled offset."""
    blur: float
    """The share of the pool that lies beyond a site's neighbours."""
    gain: Floats
    """Per site: how many times smaller sigma is for the pooling."""
    inside: Ints
    """The sites that are in a region."""
    worth: Floats
    """Per region: the significance of one unit of pooled depth."""

    @classmethod
    def of(cls, surface: Surface, reference: Reference, breadth: float) -> Self:
        regions, estimate, breadth = reference.regions, reference.estimate, max(breadth, 1)
        level = pooled(
            surface, regions.level, estimate.independent * surface.counts, 1 + LINKED * (breadth - 1)
        )
        kept = (lasting(surface, reference) / estimate.sigma) ** 2
        gain = np.minimum((kept + (1 - kept) / breadth) ** -0.5, POOLING)
        inside = np.flatnonzero(regions.number)
        # A region of a few sites fills only a part of the smallest pool.
        filled = regions.size / np.hypot(regions.size, LINKED / 2)
        worth = (
            regions.significance
            * filled
            * gain[regions.peak]
            / (_peaks(regions, inside, regions.level) + 1e-30)
        )
        return cls(regions, level, 1 - 1 / breadth, gain, inside, worth)

    def significance(self, shift: Floats) -> Floats:
        """Per region: max(level − shift) / sigma, for an X that lies `shift` from the reference.

        Sigma was measured for the reference, so an X that draws away from a region adds no evidence.
        """
        return self.worth * np.minimum(
            *(_peaks(self.regions, self.inside, self.level - x) for x in (0, shift))
        )


def _peaks(regions: Regions, inside: Ints, heights: Floats) -> Floats:
    peaks, number = np.zeros(len(regions.size)), regions.number[inside]
    np.maximum.at(peaks, number, regions.side[number] * heights[inside])
    return peaks
