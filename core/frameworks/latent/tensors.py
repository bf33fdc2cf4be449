"""Equation 10: how much the surface's structure changes along each link."""

import numpy as np

from rakelight.core.support.arrays import Floats
from rakelight.core.support.kernels import kernel
from rakelight.core.surface.links import Links

FLAT = 1e-9  # keeps the logarithm finite on an exact plane


@kernel
def log_changes(links: Links, normals: Floats) -> Floats:
    """log ‖Kᵢ − Kⱼ‖²_F per link, with Kᵢ the mean of the stick votes n nᵀ of i and its neighbours."""
    start, to = links
    tensors, changes = np.zeros((len(normals), 9)), np.empty(len(to))
    for i in range(len(normals)):
        for e in range(start[i] - 1, start[i + 1]):
            voter = i if e < start[i] else to[e]
            for a in range(9):
                tensors[i, a] += (
                    normals[voter, a // 3] * normals[voter, a % 3] / (start[i + 1] - start[i] + 1)
                )
    for i in range(len(normals)):
        for e in range(start[i], start[i + 1]):
            change = FLAT
            for a in range(9):
                change += (tensors[i, a] - tensors[to[e], a]) ** 2
            changes[e] = np.log(change)
    return changes
