"""A measured defect. Lengths are in the scan's unit."""

from dataclasses import dataclass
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
    section: Section

    @property
    def width_to_depth(self) -> float:
        """Low for a sharp defect, high for a gentle one."""
        return self.width / self.depth


@dataclass(frozen=True, eq=False)
class Suspect:
    """A region that stands out but is not flagged, because it may be the part's form or λ is high."""

    depth: float
    position: Floats
