"""Defects of known size, to be pressed into a face."""

from dataclasses import dataclass

import numpy as np

from rakelight.core.defects.defect import Kind
from rakelight.core.samples.faces import Face
from rakelight.core.support.arrays import Floats

SCRATCH_TURN = 0.9
"""Radians through which a scratch turns: enough that its length is not its chord."""


@dataclass(frozen=True)
class Flaw:
    """A defect as designed, in millimetres. Its width reaches to where it has faded out entirely."""

    kind: Kind
    at: tuple[float, float]
    """The middle, in the parameters of its face."""
    depth: float
    width: float
    run: float = 0
    """The length of a scratch's centre line, which leaves the middle along u."""
    face: int = 0
    """Which of the part's faces it is on."""
    wraps: bool = False
    """Whether it wraps round a crest, so that its width is measured through space and not in a plane."""

    def height(self, face: Face, points: Floats) -> Floats:
        """How far `points` of `face` move outwards: ±depth cos²(π d / width), at d from the centre line."""
        u, v = self.at
        (middle, ahead), (normal, _) = face.at(np.array([u, u + 1e-3]), np.array([v, v]))
        along = (ahead - middle) / np.linalg.norm(ahead - middle)
        across = np.cross(normal / np.linalg.norm(normal), along)
        offsets = points - middle
        near = np.einsum("ij,ij->i", offsets, offsets) < (0.6 * (self.run + self.width)) ** 2
        distance = self._distance(offsets[near] @ along, offsets[near] @ across)
        if self.wraps:
            distance = np.linalg.norm(offsets[near], axis=1)
        profile = np.where(distance < self.width / 2, np.cos(np.pi * distance / self.width) ** 2, 0)
        height = np.zeros(len(points))
        height[near] = profile * (self.depth if self.kind == "bump" else -self.depth)
        return height

    def _distance(self, x: Floats, y: Floats) -> Floats:
        """From the centre line, an arc in the tangent plane. Without a run, the arc is a point."""
        radius = self.run / SCRATCH_TURN
        angle = np.clip(np.arctan2(x, radius - y), -SCRATCH_TURN / 2, SCRATCH_TURN / 2)
        return np.asarray(np.hypot(x - radius * np.sin(angle), y - radius * (1 - np.cos(angle))))
