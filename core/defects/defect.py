"""What an inspection lists: defects, suspects, designed features and gaps. Lengths are in the scan's unit."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from rakelight.core.support.arrays import Floats, Ints

Kind = Literal["dent", "bump", "pit", "scratch"]


@dataclass(frozen=True, eq=False)
class Section:
    """A cut across a defect through its deepest point. Heights point out of the part."""

    distance: Floats
    """Along the cut from the deepest point, ascending."""
    scan: Floats
    reference: Floats
    twins: tuple[Floats, ...] = ()
    """The heights of the same cut through each of the defect's twins, NaN where one was not scanned."""


@dataclass(frozen=True, eq=False)
class Defect:
    """A connected region of anomalous points."""

    number: int
    """From 1, deepest first."""
    indices: Ints
    kind: Kind
    depth: float
    """Above 0, for bumps too."""
    length: float
    width: float
    area: float
    volume: float
    position: Floats
    """The deepest point."""
    normal: Floats
    """The outward direction of the reference surface at `position`."""
    find_section: Callable[[], Section] = field(repr=False)
    at_least: bool = False
    """Its measures are lower bounds: it meets a gap, a border or an exclusion, or it has no reference."""
    twins: tuple[Floats, ...] = ()
    """The places of the part that it was judged against, each as (n, 3) points that outline its like."""
    on_edge: bool = False
    """Its depth is that of the faces, and the edge or corner between them may have been pushed in farther."""
    uncertainty: float = 0.0
    """Half the width of the interval about `depth` that holds the true depth 19 times in 20."""

    @cached_property
    def section(self) -> Section:
        """Cut on first use, since that takes longer than all other measures."""
        return self.find_section()

    @property
    def width_to_depth(self) -> float:
        """Low for a sharp defect, high for a gentle one."""
        return self.width / self.depth


@dataclass(frozen=True, eq=False)
class Suspect:
    """A region that stands out, and may be damage or a one-off feature. A person decides."""

    depth: float
    position: Floats
    indices: Ints
    reason: str
    """Why it is not called a defect, as one sentence."""
    at_least: bool = False
    """It may go on into a gap, and so be deeper."""
    on_edge: bool = False
    """Its depth is that of the faces, and the edge or corner between them may have been pushed in farther."""
    measures: Defect | None = None
    """With a section, as if it were a defect numbered 0. Of several like places, they are the deepest's."""
    reach: float = 0.0
    """What a limit applies to if its depth is unknown: the width of a hole, or inf for a shift."""


@dataclass(frozen=True, eq=False)
class Feature:
    """A region that stands off the smooth surface, and is taken as design because it repeats."""

    indices: Ints
    height: float
    """Above 0 if it stands out of the part, and below if it is sunk into it."""
    position: Floats
    group: int
    """From 1, the most numerous first. Features that are alike share one."""


@dataclass(frozen=True, eq=False)
class Gap:
    """A hole in the scan with surface all around it: a shadow, a bore, or a spot that gave no returns."""

    rim: Ints
    """Points of the scan on its edge."""
    width: float
    position: Floats
