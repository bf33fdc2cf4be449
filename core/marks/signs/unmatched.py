"""A stretch of surface that has neither a twin nor a look-alike, such as a torn flap. Nothing measures it."""

import numpy as np

from rakelight.core.estimates.lookalikes.novelty import Lookalikes
from rakelight.core.estimates.spans.blend import PATCH_NODES
from rakelight.core.estimates.twins.repeats import Repeats
from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.surface.links import components, widened


def unmatched(alike: Lookalikes, repeats: Repeats, listed: Bools) -> Floats:
    """Per site: the width of its stretch, or 0. Rims and shadows leave stretches smaller than a patch."""
    surface, lone = repeats.part.surface, alike.wanted & ~alike.estimate.known & ~listed
    for twins in repeats.twins:
        lone &= ~twins.estimate.known
    stretch = components(surface.links, widened(surface.links, lone, 2).astype(np.int32)) * lone
    widths = np.sqrt(np.bincount(stretch, surface.bounded_area)) * (np.bincount(stretch) > PATCH_NODES)
    found: Floats = widths[stretch] * lone
    return found
