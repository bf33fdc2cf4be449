"""What a mesh, a good part and a form have in common: points can be laid on them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.surface.cloud import Frame


class Landing(NamedTuple):
    """Where points meet a model, in the units of its frame."""

    offset: Floats
    """The signed distance, along `normal`."""
    normal: Floats
    slack: Floats
    """The deviation of the model's own error there, which facets and sparse points cause."""
    beyond: Bools
    """The point is past the model's border, and has nothing to be compared with."""
    doubtful: Bools
    """It is beside that border, so its true counterpart may be what the model lacks."""
    aslant: Bools
    """It is nearest to an edge, and over no face."""
    piece: Ints
    """Normals are consistent within one."""


@dataclass(frozen=True, eq=False)
class Samples:
    """Points spread over a surface, with normals of either sign."""

    points: Floats
    normals: Floats
    area: float

    @property
    def pitch(self) -> float:
        return float(np.sqrt(self.area / len(self.points)))


class Shape(ABC):
    """A surface that the scan should lie on."""

    solid = False
    """Whether it encloses material, with its normals pointing out."""
    sided = False
    """Whether its normals are known to point out of the part."""
    wound = False
    """Whether they have a front. That of an open mesh may be either side of the part."""
    noise = 0.0
    """The scatter of the points that it was made from."""

    @abstractmethod
    def land(self, points: Floats, facing: Floats | None = None, reach: float = np.inf) -> Landing:
        """Each point against the nearest surface that does not face away from its row of `facing`.

        A point with none within `reach` is beyond.
        """


class Model(Shape):
    """A shape of a fixed size, in a frame of its own."""

    frame: Frame
    samples: Samples


@dataclass(frozen=True, eq=False)
class Placed:
    """A shape as the scan's frame sees it."""

    shape: Shape
    motion: Floats
    """4×4: takes the scan's points, once they are multiplied by `zoom`, onto the shape."""
    zoom: float = 1.0

    @property
    def radius(self) -> float:
        """Of the part, which is no larger than the scan or the shape."""
        return min(1.0, 1 / self.zoom)

    def onto(self, points: Floats) -> Floats:
        return points @ (self.zoom * self.motion[:3, :3].T) + self.motion[:3, 3]

    def back(self, points: Floats) -> Floats:
        return (points - self.motion[:3, 3]) @ self.motion[:3, :3] / self.zoom

    def land(self, points: Floats, facing: Floats | None = None) -> Landing:
        turn = self.motion[:3, :3]
        found = self.shape.land(self.onto(points), None if facing is None else facing @ turn.T)
        offset, slack = found.offset / self.zoom, found.slack / self.zoom
        return found._replace(offset=offset, normal=found.normal @ turn, slack=slack)
