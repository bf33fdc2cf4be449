"""The step of X: a thin plate, laid on the reference, that bends towards what is not an anomaly."""

import numpy as np
from scipy.sparse import diags_array, eye_array
from scipy.sparse.linalg import splu

from rakelight.core.estimates.estimate import Source
from rakelight.core.frameworks.widths import refined
from rakelight.core.marks.reference import Reference
from rakelight.core.support.arrays import Floats
from rakelight.core.surface.links import as_matrix
from rakelight.core.surface.surface import Surface

MOST_NODES = 2500  # of the plate, which is factorised whenever a slider moves
REACH = 1.4  # in sides of a neighbourhood: the length of a wave that the plate half follows, at smoothness 1
RIGID = 1e9  # a stiffer plate bends no less, and its equations lose their digits


class Plate:
    """u minimises Σᵢ wᵢ (rᵢ − uᵢ)² + smoothness · (ℓ / 2π)⁴ Σᵢ (Δu)ᵢ², where ℓ² = REACH² k points' area.

    It has one unknown per node of a level. wᵢ is the precision of the reference, and 0 in a suspect.
    A nominal is what the part should be, so r and u are 0 wherever one applies.
    """

    def __init__(self, surface: Surface, reference: Reference, k: int, smoothness: float) -> None:
        estimate, self._surface = reference.estimate, surface
        self._number = next(
            (n for n, level in enumerate(surface.levels) if len(level.sites) <= MOST_NODES),
            len(surface.levels) - 1,
        )
        level, self._free = surface.levels[self._number], estimate.source != Source.NOMINAL
        precision = np.minimum(reference.noise / np.hypot(estimate.scatter, estimate.sigma), 1) ** 2
        count = len(level.sites)
        self._weights = (
            precision * (reference.doubts == 0)[reference.regions.number] * count / len(level.cell)
        )
        links = as_matrix(level.links).astype(float)
        degrees = links.sum(axis=1)
        # A node less the mean of its neighbours is −Δu times a quarter of the area of its cell.
        laplacian = diags_array(1 / np.maximum(degrees, 1)) @ (diags_array(degrees) - links)
        stiffness = min(smoothness * (REACH**2 * k * count / len(surface.points) / np.pi**2) ** 2, RIGID)
        mass = diags_array(np.bincount(level.cell, self._weights)) + 1e-3 * eye_array(count)
        self._factors = splu(
            (mass + stiffness * (laplacian.T @ laplacian)).tocsc(),
            permc_spec="MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            options={"SymmetricMode": True},
        )

    def fitted(self, heights: Floats) -> Floats:
        """u per site, given r."""
        loads = np.bincount(self._surface.levels[self._number].cell, self._weights * heights * self._free)
        return np.where(self._free, refined(self._surface, self._number, self._factors.solve(loads)), 0)
