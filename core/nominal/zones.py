"""Regions that are marked once on the nominal, and found again on every scan."""

import numpy as np

from rakelight.core.nominal.nominal import Zone
from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.support.kernels import THREADS
from rakelight.core.surface.links import quick_tree
from rakelight.core.surface.thinning import spread_out

MOST_BALLS = 1500  # of a zone, which keeps a recipe small


def balls_around(points: Floats, spacing: float) -> tuple[Floats, float]:
    """The centres and the radius of balls that hold the surface of these points, and little more."""
    apart = 1.5 * spacing
    while len(kept := spread_out(points - points[0], apart)) > MOST_BALLS:
        apart *= 1.2
    return points[kept], apart + spacing


def within(zone: Zone, points: Floats) -> Bools:
    """Per point, in the nominal's coordinates."""
    gaps = quick_tree(zone.centres).query(points, distance_upper_bound=zone.radius, workers=THREADS)[0]
    return np.isfinite(gaps)  # type: ignore[no-any-return]
