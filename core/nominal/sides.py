"""The outside of a scan, as far as it binds the alignment."""

import numpy as np

from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Floats
from rakelight.core.surface.outside import CLOSED, outside
from rakelight.core.surface.pieces import sums
from rakelight.core.surface.surface import Surface


def stated_outside(surface: Surface, scan: Scan, flip: bool = False) -> Floats:
    """Per site: 1 if the file says that its normal leaves the part, −1 if it enters, or else 0.

    A closed piece fits only one way out, and its shape does not say which: it may be a bar or a bore.
    """
    signs, known = outside(surface, scan)
    mean = sums(surface.normals, surface.piece) / np.bincount(surface.piece)[:, None]
    closed = np.linalg.norm(mean, axis=1) < CLOSED
    return (-signs if flip else signs) * (known & ~closed[surface.piece])  # type: ignore[no-any-return]
