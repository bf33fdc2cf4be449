"""A step or a fold that is too gentle to stand out from its ring, on surface that is true everywhere else."""

import numpy as np

from rakelight.core.references.estimate import AGREED
from rakelight.core.references.smooth.scales import Scale
from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.surface.links import components, widened
from rakelight.core.surface.surface import Surface

ABRUPT = 30.0  # times what patches of a size usually leave: a free form's worst place has under ten
PATCH = 6  # links of a scale's nodes: the radius of its patches
FOLLOWED = 4.0  # a step's height over what patches leave to either side, since they follow half of it


def swerves(surface: Surface, scales: list[Scale], accounted: Bools, noise: float) -> Floats:
    """The height of the step that wide patches miss at a site, far from all that is `accounted` for."""
    heights = np.zeros(len(accounted))
    for scale in scales[2:]:
        level, left = scale.level, np.nan_to_num(scale.smooth)
        near = widened(level.links, np.bincount(level.cell, accounted) > 0, PATCH)
        off = (np.abs(left) > max(ABRUPT * scale.scatter, AGREED * noise)) & ~near
        piece = components(level.links, off.astype(np.int32))
        tops = np.zeros(piece.max() + 1)
        np.maximum.at(tops, piece, np.abs(left) * off)
        # A patch overshoots at a corner of the scan, but a step runs on for its whole width.
        heights = np.maximum(heights, (FOLLOWED * tops * (np.bincount(piece) >= PATCH))[piece][level.cell])
    return heights
