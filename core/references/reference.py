"""The surface that the part should have: every source's estimate, combined."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rakelight.core.fit import Fit
from rakelight.core.progress import Progress, portion
from rakelight.core.references.doubts import LARGE, MUCH, doubted
from rakelight.core.references.estimate import DOUBTFUL, Doubt, Estimate
from rakelight.core.references.hairlines import with_hairlines
from rakelight.core.references.points import Points, doubled, points_of
from rakelight.core.references.regions import Regions, regions_of
from rakelight.core.references.repeats.source import Repeats, repeats_source, search
from rakelight.core.references.smooth.scales import fit_scales, usual_relief
from rakelight.core.references.smooth.source import Smooth, smooth_source
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import beside
from rakelight.core.surface.links import widened
from rakelight.core.surface.surface import EDGE, Surface

PLAIN = 10.0  # in the scan's noise: so deep a region is not called sound just because its estimate is unsure

SAMPLING = 0.08  # in pitches: how well sites tell where an edge is, if it turns them all ways


@dataclass(frozen=True, eq=False)
class Reference:
    """All that frameworks, measures and verdicts know of the sources. No slider changes it."""

    estimate: Estimate
    regions: Regions
    points: Points
    suspect: Ints
    """Per site: the `Doubt` for which a person must look at it, or 0."""
    height: Floats
    """Per site: how far a suspect stands out."""
    smooth: Smooth | None
    repeats: Repeats | None
    """Both are None where a nominal covers the whole scan."""
    fit: Fit | None = None

    @cached_property
    def noise(self) -> float:
        """The typical scatter of sound points."""
        return float(np.median(self.estimate.scatter))

    @cached_property
    def widest(self) -> float:
        """The width up to which a defect would stand out: that of the widest precise patches or twins."""
        if self.fit or not (self.smooth and self.repeats):
            return np.inf
        surface, scales = self.repeats.part.surface, self.smooth.scales
        sizes = np.array([scale.size / 8 for scale in scales])
        size = sizes[usual_relief(scales, sizes) < 2 * self.noise].max(initial=sizes[0])
        for twins in self.repeats.twins:
            if np.median(twins.estimate.sigma) < 2 * self.noise:
                size = max(size, len(surface.sites) / 6)
        return surface.site_spacing * float(np.sqrt(4 * size / np.pi))


def fit_reference(surface: Surface, outward: Floats, progress: Progress) -> Reference:
    """`outward` is 1 or −1 per site where the outside is known, or 0."""
    scales = fit_scales(surface, portion(progress, 0, 0.2))
    with beside(search, surface, scales) as searched:
        smooth = smooth_source(surface, scales, portion(progress, 0.2, 0.6))
    repeats = repeats_source(searched.result(), smooth, portion(progress, 0.6, 0.9))
    progress("Measuring points", 0.9)
    estimate = doubted(surface, _blunted(surface, repeats.estimate), outward)
    regions = regions_of(surface, estimate)
    # Where a span runs over an edge, the edge's own rounding stands out by a few noise deviations.
    rounding = (
        (estimate.doubt[regions.peak] == Doubt.OPEN) & regions.clear & (regions.depth < PLAIN * smooth.noise)
    )
    layers = doubled(surface, estimate, regions)
    # Beside an edge, the points that seem to lie beneath a chip may be those of the other face.
    chips = layers & (regions.share(surface.turning(estimate.normal, 2) > EDGE) > MUCH)
    doubt = np.where(chips[regions.number], np.int8(Doubt.CROWDED), estimate.doubt)
    ghost = widened(surface.links, (layers & ~chips)[regions.number])
    estimate = replace(estimate, doubt=doubt).without(ghost | rounding[regions.number])
    regions = regions_of(surface, estimate)
    doubt = np.where(regions.clear, estimate.doubt[regions.peak], Doubt.NONE)
    unsure = (regions.significance > DOUBTFUL) & ~regions.clear & (regions.depth > PLAIN * smooth.noise)
    doubt[unsure & (estimate.doubt[regions.peak] == 0)] = Doubt.UNSURE
    height = np.abs(regions.level) * (regions.number > 0)
    suspect = doubt[regions.number] * (height > regions.depth[regions.number] / 10)
    # A large suspect has faces of its own, on which damage must still be found. Its foot stands for it.
    large = np.isin(doubt, (Doubt.OPEN, Doubt.MACHINED, Doubt.PART))
    large &= regions.size > LARGE * len(surface.sites)
    inner = large[regions.number] & ~widened(surface.links, ~large[regions.number], 4)
    if inner.any():
        estimate = estimate.with_rows_of(smooth.narrow(surface, inner), inner)
        height = np.where(large[regions.number], regions.depth[regions.number], height)
        suspect = np.where(large[regions.number], doubt[regions.number] * ~inner, suspect)
        regions = regions_of(surface, estimate)
    own = (repeats.unexplained > 0) & (suspect == 0) & ~regions.clear[regions.number]
    suspect, height = np.where(own, repeats.doubt, suspect), np.where(own, repeats.unexplained, height)
    points = points_of(surface, estimate, regions, smooth.texture)
    regions, points = with_hairlines(surface, estimate.without(suspect > 0), regions, points)
    return Reference(estimate, regions, points, suspect, height, smooth, repeats)


def _blunted(surface: Surface, estimate: Estimate) -> Estimate:
    """Less sure where it turns within a few sites, since a site there may be measured from the wrong face."""
    error = SAMPLING * surface.pitch * surface.turning(estimate.normal, 2)
    return replace(estimate, sigma=np.maximum(estimate.sigma, error))
