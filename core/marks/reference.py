"""What frameworks, measures and verdicts know of the estimates and their marks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rakelight.core.estimates.estimate import NOTABLE, Estimate, Source
from rakelight.core.estimates.lookalikes.novelty import Lookalikes
from rakelight.core.estimates.regions import Regions
from rakelight.core.estimates.spans.scales import usual_relief
from rakelight.core.estimates.spans.spanning import Smooth
from rakelight.core.estimates.twins.repeats import Repeats
from rakelight.core.fit import Fit
from rakelight.core.marks.design import Design
from rakelight.core.marks.evidence import most_evidence_of
from rakelight.core.marks.points import Points
from rakelight.core.marks.reasons import doubts_of
from rakelight.core.marks.table import Table
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.surface.links import POOLED
from rakelight.core.surface.surface import Surface

SKIRT = 0.1  # of a suspect's depth: where it ends


@dataclass(frozen=True, eq=False)
class Reference:
    """No slider changes it."""

    estimate: Estimate
    regions: Regions
    """Their significance is their evidence."""
    marks: Table
    """A row per region."""
    points: Points
    smooth: Smooth | None = None
    repeats: Repeats | None = None
    """Both are None where a nominal covers the whole scan."""
    lookalikes: Lookalikes | None = None
    """None on a plain, flawless part too."""
    design: Design | None = None
    fit: Fit | None = None
    accepted: Floats | float = 0.0
    """Per site: the deviation that is marked on the nominal as design, or 0."""

    @cached_property
    def ceiling(self) -> Floats:
        """Per region: its most evidence. Pooling makes no damage of what looks like design."""
        return most_evidence_of(self.marks)

    @cached_property
    def doubts(self) -> Ints:
        """Per region: its `Doubt` if it is a suspect, or 0."""
        return doubts_of(self.marks) * ((self.regions.significance > NOTABLE) & ~self.regions.significant)

    @cached_property
    def suspect(self) -> Bools:
        """Per site: whether it is in a suspect."""
        regions = self.regions
        return (self.doubts > 0)[regions.number] & (
            np.abs(regions.level) > SKIRT * regions.depth[regions.number]
        )

    @cached_property
    def posed(self) -> Bools:
        """Per site: whether it is measured from an aligned nominal."""
        posed: Bools = self.estimate.known & (self.estimate.source == Source.NOMINAL)
        return posed

    def unusual(self, surface: Surface) -> Floats:
        """Per site: its novelty; or, without look-alikes, how many scatters it lies to one side."""
        estimate = self.estimate
        ratios = np.clip(estimate.known * estimate.offset / estimate.scatter, -9, 9)
        left = np.abs(surface.smoothed(ratios, POOLED))
        if self.lookalikes is None:
            return left
        sought = self.lookalikes.wanted & (estimate.source != Source.NOMINAL)
        return np.where(sought, self.lookalikes.novelty, left)

    @cached_property
    def noise(self) -> float:
        """The typical scatter of sound points."""
        return float(np.median(self.estimate.scatter))

    @cached_property
    def widest(self) -> float:
        """The width up to which a defect would stand out: that of the widest precise patches or twins."""
        if (self.estimate.source == Source.NOMINAL).any() or not (self.smooth and self.repeats):
            return np.inf
        surface, scales = self.repeats.part.surface, self.smooth.scales
        sizes = np.array([scale.size / 8 for scale in scales])
        size = sizes[usual_relief(scales, sizes) < 2 * self.noise].max(initial=sizes[0])
        for twins in self.repeats.twins:
            if np.median(twins.estimate.sigma) < 2 * self.noise:
                size = max(size, len(surface.sites) / 6)
        return surface.site_spacing * float(np.sqrt(4 * size / np.pi))
