"""Parametric faces, and points spread over them as a scanner would."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rakelight.core.support.arrays import Array, Bools, Floats

GOLDEN_RATIO = (1 + 5**0.5) / 2
"""Multiples of it, modulo 1, give an even lattice whatever the proportions of a face."""
CELLS = 256
"""Cells along each parameter when a face's area is integrated."""
STEP = 1e-6
"""For finite differences: far below any feature, far above rounding."""


@dataclass(frozen=True)
class Face:
    """The surface (x, y, z) = shape(u, v), whose outside is towards ∂shape/∂u × ∂shape/∂v."""

    shape: Callable[[Array, Array], tuple[Array, Array, Array | float]]
    u: tuple[float, float]
    v: tuple[float, float]
    cut_out: Callable[[Array, Array], Bools] = lambda u, v: np.zeros(u.shape, bool)

    def at(self, u: Array, v: Array) -> tuple[Floats, Floats]:
        """Points, and outward normals as long as the area per unit of u and v."""
        here, along_u, along_v = (
            np.stack(np.broadcast_arrays(*self.shape(*uv)), axis=-1)
            for uv in ((u, v), (u + STEP, v), (u, v + STEP))
        )
        return here, np.cross(along_u - here, along_v - here) / STEP**2

    @cached_property
    def _cells(self) -> tuple[Floats, Bools]:
        """The area of each cell of a grid over u and v, and whether the cell is left after cutting."""
        middles = (np.arange(CELLS) + 0.5) / CELLS
        u, v = np.meshgrid(*(np.interp(middles, (0, 1), ends) for ends in (self.u, self.v)), indexing="ij")
        areas = np.linalg.norm(self.at(u, v)[1], axis=-1) * np.ptp(self.u) * np.ptp(self.v) / CELLS**2
        return areas, ~self.cut_out(u, v)

    @property
    def area(self) -> float:
        areas, left = self._cells
        return float(areas[left].sum())

    def spread(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """The parameters of exactly `count` evenly spread points, in sweeps along u."""
        areas, phase = self._cells[0], rng.uniform()
        tries = round(count * areas.sum() / self.area)
        while True:
            steps = np.arange(tries) + phase
            u = _by_area(steps / tries, areas.sum(axis=1), self.u)
            v = _by_area(steps * GOLDEN_RATIO % 1, areas.sum(axis=0), self.v)
            left = ~self.cut_out(u, v)
            spare = int(left.sum()) - count
            if spare >= 0:
                left[rng.choice(np.flatnonzero(left), spare, replace=False)] = False
                return u[left], v[left]
            tries -= 2 * spare


def _by_area(share: Floats, strips: Floats, ends: tuple[float, float]) -> Floats:
    """The parameter below which `share` of the area of the `strips` lies."""
    below = np.r_[0, np.cumsum(strips)] / strips.sum()
    return np.asarray(np.interp(share, below, np.linspace(*ends, len(below))))
