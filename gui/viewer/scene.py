"""What the 3D view shows, and how. Both are values, so that another thread can draw from them."""

from dataclasses import dataclass

from rakelight.core.result import Result
from rakelight.core.support.arrays import Array, Bools, Ints
from rakelight.gui.viewer.surface import Surface


@dataclass(frozen=True, eq=False)
class Scene:
    surface: Surface
    unit: str | None = None
    result: Result | None = None
    excluded: Bools | None = None
    truth: Ints | None = None
    own_colours: Array | None = None


@dataclass(frozen=True)
class Look:
    view: str = "labels"
    """A key of `views.VIEWS`."""
    raking: bool = False
    azimuth: int = 315
    """Where the light comes from, in degrees clockwise from the top of the screen."""
    dot_scale: float = 1.0
    numbers: bool = True
