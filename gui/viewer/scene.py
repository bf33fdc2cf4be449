"""What the 3D view shows, and how. Both are values, so that another thread can draw from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from rakelight.core.inspection.measuring.colours import colour_range
from rakelight.core.result import Result
from rakelight.core.support.arrays import Array, Bools, Floats, Ints
from rakelight.gui.viewer.surface import Patch, Surface

if TYPE_CHECKING:
    from rakelight.core.inspection.findings import Findings


@dataclass(frozen=True, eq=False)
class Preview:
    """A coarse answer, with a row for each point of `Surface.quick`. It is only ever drawn."""

    result: Result
    excluded: Bools | None
    seconds: float
    """That it took."""


@dataclass(frozen=True, eq=False)
class Scene:
    surface: Surface
    unit: str | None = None
    result: Result | None = None
    excluded: Bools | None = None
    truth: Ints | None = None
    own_colours: Array | None = None
    findings: "Findings | None" = None
    """The latest, for suspects, gaps and design. `result` may be newer."""
    colour_range: float | None = None
    """As the user has set it."""
    preview: Preview | None = None
    """Newer than `result`, and drawn in its place."""

    @cached_property
    def drawn(self) -> "Scene":
        """This scene or, if it has a preview, one of the quick points alone."""
        if self.preview is None:
            return self
        rows = self.surface.quick.rows
        return Scene(
            self.surface.only_quick(),
            self.unit,
            self.preview.result,
            self.preview.excluded,
            truth=None if self.truth is None else self.truth[rows],
            own_colours=None if self.own_colours is None else self.own_colours[rows],
            colour_range=self.reach if self.result else self.colour_range,
        )

    @cached_property
    def outlines(self) -> WeakKeyDictionary[Patch, Floats]:
        """Of the suspects, on each patch that has been drawn with them."""
        return WeakKeyDictionary()

    @cached_property
    def reach(self) -> float:
        """The deviation that has full colour."""
        if self.colour_range or self.result is None:
            return self.colour_range or 1.0
        return colour_range(self.result, self.findings.deepest if self.findings else 0)


@dataclass(frozen=True)
class Look:
    view: str = "labels"
    """A key of `views.VIEWS`."""
    raking: bool = False
    azimuth: int = 315
    """Where the light comes from, in degrees clockwise from the top of the screen."""
    dots: bool = False
    """Whether the points are drawn apart, and not as a surface."""
    dot_scale: float = 1.0
    numbers: bool = True
    nominal: bool = False
    """Whether the nominal is laid over the scan."""
