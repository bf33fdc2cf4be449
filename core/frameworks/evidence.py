"""How significant each region of the reference is, pooled over a neighbourhood and measured from any X."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rakelight.core.estimates.regions import Regions
from rakelight.core.estimates.spans.scales import STEP
from rakelight.core.frameworks.widths import LINKED, pooled
from rakelight.core.marks.evidence import significance_of
from rakelight.core.marks.reference import Reference
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.surface.links import NEIGHBOURS
from rakelight.core.surface.surface import Surface

POOLING = 4.0  # the most that averaging gains: a part of any estimate's error is not noise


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
    side: Floats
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
        inside, side = np.flatnonzero(regions.number), reference.points.side
        # A region that is narrower than the pool has only its pooled depth, and gains nothing else.
        narrow = min(breadth - 1, 1) / (1 + (regions.size / (STEP * LINKED * breadth)) ** 2)
        own, borne_out = reference.marks.significance, significance_of(reference.marks)
        significance = borne_out - narrow * np.maximum(borne_out - own, 0)
        sharp, blurred = (_peaks(side, regions, inside, each) for each in (regions.level, level))
        worth = (
            significance * gain[regions.peak] ** (1 - narrow) / (blurred + narrow * (sharp - blurred) + 1e-30)
        )
        return cls(regions, side, level, 1 - 1 / breadth, gain, inside, worth)

    def significance(self, shift: Floats) -> Floats:
        """Per region: its evidence, with max(level − shift) / sigma as its significance.

        Sigma was measured for the reference, so an X that draws away from a region adds no evidence.
        """
        peaks = np.minimum(
            *(_peaks(self.side, self.regions, self.inside, self.level - x) for x in (0, shift))
        )
        evidence: Floats = np.minimum(
            self.worth * peaks, self.regions.significance * self.gain[self.regions.peak]
        )
        return evidence


def _peaks(side: Floats, regions: Regions, inside: Ints, heights: Floats) -> Floats:
    peaks, number = np.zeros(len(regions.size)), regions.number[inside]
    np.maximum.at(peaks, number, side[inside] * heights[inside])
    return peaks
