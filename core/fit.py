"""How a scan lies on its nominal."""

from typing import NamedTuple

from rakelight.core.support.arrays import Bools, Floats

SHARED_DAMAGE = "Damage that most of the lot shares may not show."


class Fit(NamedTuple):
    """Lengths are in the scan's unit."""

    title: str
    """What the scan was compared with."""
    covered: float
    """The share of its points that the nominal covers."""
    deviation: float
    """The typical distance between the two: a standard deviation that damage does not raise."""
    overlay: Floats
    """Points spread over the nominal, in the scan's coordinates."""
    diameter: float | None = None
    """Of a fitted cylinder or sphere."""
    pose: Floats | None = None
    """4×4: from the scan's coordinates to those of the nominal's first part."""
    excluded: Bools | None = None
    """The points of the scan that lie in regions which are excluded on the nominal, or loose beside it."""
    notices: tuple[str, ...] = ()
