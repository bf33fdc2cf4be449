"""From what depth a dent of a given width would show at each site."""

import numpy as np

from rakelight.core.estimates.estimate import AGREED, SIGNIFICANT, Source
from rakelight.core.estimates.lookalikes.patches import RADIUS
from rakelight.core.estimates.lookalikes.sweep import LEVELS
from rakelight.core.estimates.spans.scales import STEP, UNFITTED, Scale
from rakelight.core.marks.reference import Reference
from rakelight.core.support.arrays import Floats
from rakelight.core.surface.surface import Surface

NARROW = 8.0  # in pitches: the narrowest dent that a verdict covers
WIDE = 1 / 6  # of the side of a square of the scan's area: the widest that it must cover
WIDEST_FOR_TWINS = 1 / 2  # of the same: in a wider dent, most of a site's twins lie in it too
BLUR = 1.3  # in pitches: the radius of a dent whose depth is halved by averaging a site with its neighbours
NINE_IN_TEN = 1.25  # what nine dents in ten need, over what a typical one does
HALF_FOLLOWED = 0.6  # of the wider patches' radius: look-alikes halve the depth of a dent of this radius
POOLED = 0.75  # of the look-alikes' scatter: the sigma of a dent that shows in the novelty
WAVES = 4.0  # what a span misses in its middle, over the waves that its ring shows


def widths_of(surface: Surface) -> tuple[float, float]:
    """The narrowest and the widest dent that a verdict must cover."""
    narrow, area = NARROW * surface.site_spacing, len(surface.sites) * surface.site_spacing**2
    return narrow, max(narrow, WIDE * float(np.sqrt(area)))


def sigma_at(surface: Surface, reference: Reference, width: float) -> Floats:
    """Per site: the sigma, for a dent of this width, of the source that would show it first; or inf.

    Nine such dents in ten are significant once they are `SIGNIFICANT` times as deep.
    """
    estimate, radius = reference.estimate, width / 2 / surface.pitch
    sigma = np.where(estimate.source == Source.NOMINAL, estimate.sigma, np.inf)
    own = np.full(len(sigma), np.inf)
    if reference.repeats and reference.smooth:
        if width < WIDEST_FOR_TWINS * np.sqrt(len(surface.sites)) * surface.site_spacing:
            for twins in (each.estimate for each in reference.repeats.twins):
                own = np.minimum(own, (twins.sigma + twins.waves / 2) * np.hypot(1, radius / RADIUS / 5))
        size = np.pi * (width / 2 / surface.site_spacing) ** 2
        plain = ~reference.repeats.part.featured | (estimate.source <= Source.SPAN)
        own = np.where(plain, np.minimum(_spanned(reference.smooth.scales, surface.floor, size), own), own)
    if alike := reference.lookalikes:
        following = 1 + (radius / (HALF_FOLLOWED * RADIUS * 2 ** LEVELS[0])) ** 2
        scatter = surface.smoothed(
            np.where(alike.estimate.known, alike.estimate.scatter, estimate.scatter), 2
        )
        theirs = POOLED * scatter * following * (1 + (3 * BLUR / radius) ** 2)
        own = np.minimum(own, np.where(alike.estimate.known, theirs, np.inf))
    # Where a nominal applies, the scan's own marks count only if good parts were searched for look-alikes.
    sigma = np.minimum(
        sigma, np.where((estimate.source != Source.NOMINAL) | bool(alike and alike.bank.others), own, np.inf)
    )
    # Noise frays the outline of a faint dent, and that of a wide one so much that it is not enclosed.
    least = AGREED * estimate.scatter * np.clip(np.sqrt(radius / NARROW), 1, 2)
    sigma = np.maximum(NINE_IN_TEN * (1 + (BLUR / radius) ** 2) * sigma, least / SIGNIFICANT)
    return np.where(estimate.known, sigma, np.inf)


def _spanned(scales: list[Scale], floor: float, size: float) -> Floats:
    """Per site: the sigma that a span over `size` sites would have, from what the patches around it leave."""
    finest, *wider = (
        np.where(each.blend.scatter > 0, each.blend.scatter, np.inf)[each.level.cell] for each in scales
    )
    relief = np.maximum(finest / max(scales[0].scatter, floor), 1) * max(UNFITTED * scales[0].relief, floor)
    waves = np.zeros(len(relief))
    # A ring is four times as large as its region. What patches leave grows with the square of their size.
    for below, scale, scatter in zip(scales, scales[1:], wider, strict=False):
        if STEP * size > below.size:
            waves += (scatter * min(STEP * size / scale.size, 1) ** 2) ** 2
    sigma: Floats = np.sqrt(4 * relief**2 + WAVES**2 * waves)
    return sigma
