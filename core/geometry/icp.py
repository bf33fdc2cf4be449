"""One step of point-to-plane ICP, for twins, look-alikes and nominals alike."""

import numpy as np

from rakelight.core.support.arrays import Floats
from rakelight.core.support.kernels import in_chunks, inner, kernel

DAMPING = 1e-3  # keeps a fit from drifting along a direction in which the surface slides
OFFSET, WEIGHT = 6, 7  # the columns of a pair, after the moved point and the normal of the plane that it met


def improved(
    motions: Floats,
    points: Floats,
    normals: Floats,
    offsets: Floats,
    weights: Floats,
    damping: float = DAMPING,
) -> Floats:
    """The 4×4 `motions` after one step. Each has a row of moved `points`, at `offsets` from their planes."""
    pairs = np.concatenate([points, normals, offsets[..., None], weights[..., None]], axis=-1, dtype=float)
    motions = np.array(motions, float, order="C")
    in_chunks(_improve_all, len(motions), motions, pairs, float(damping))
    return motions


@kernel
def _improve_all(first: int, last: int, motions: Floats, pairs: Floats, damping: float) -> None:
    system = np.empty((6, 7))
    for m in range(first, last):
        improve(motions[m], pairs[m], damping, system)


@inner
def improve(motion: Floats, pairs: Floats, damping: float, system: Floats) -> None:
    """Follow `motion` with the (ω, c) that minimises Σ w (d + n · (c + ω × p))² about the pairs' centre.

    `system` is 6×7 scratch space.
    """
    total = cx = cy = cz = 0.0
    for n in range(len(pairs)):
        w = pairs[n, WEIGHT]
        total, cx, cy, cz = total + w, cx + w * pairs[n, 0], cy + w * pairs[n, 1], cz + w * pairs[n, 2]
    if len(pairs) < 2 or not total > 0:  # About a single point, rounding alone would decide the turn.
        return
    cx, cy, cz = cx / total, cy / total, cz / total
    for j in range(6):
        for k in range(7):
            system[j, k] = 0.0
    for n in range(len(pairs)):
        x, y, z = pairs[n, 0] - cx, pairs[n, 1] - cy, pairs[n, 2] - cz
        a, b, c = pairs[n, 3], pairs[n, 4], pairs[n, 5]
        row = y * c - z * b, z * a - x * c, x * b - y * a, a, b, c, -pairs[n, OFFSET]
        for j in range(6):
            weighted = pairs[n, WEIGHT] * row[j]
            for k in range(j, 7):
                system[j, k] += weighted * row[k]
    for first in (0, 3):
        size = system[first, first] + system[first + 1, first + 1] + system[first + 2, first + 2]
        for j in range(first, first + 3):
            system[j, j] += damping * size + 1e-30
    _solve(system)
    # The turn is the unit quaternion (1, ω / 2), normalised.
    x, y, z = system[0, 6] / 2, system[1, 6] / 2, system[2, 6] / 2
    gain = 2 / (1 + x * x + y * y + z * z)
    motion[0, 3], motion[1, 3], motion[2, 3] = motion[0, 3] - cx, motion[1, 3] - cy, motion[2, 3] - cz
    for k in range(4):
        u, v, w = motion[0, k], motion[1, k], motion[2, k]
        a, b, c = y * w - z * v, z * u - x * w, x * v - y * u
        motion[0, k] = u + gain * (a + y * c - z * b)
        motion[1, k] = v + gain * (b + z * a - x * c)
        motion[2, k] = w + gain * (c + x * b - y * a)
    motion[0, 3] += cx + system[3, 6]
    motion[1, 3] += cy + system[4, 6]
    motion[2, 3] += cz + system[5, 6]


@inner
def _solve(system: Floats) -> None:
    """Replace the last column by the solution, given the upper triangle of a positive definite matrix."""
    for j in range(6):
        for i in range(j + 1, 6):
            factor = system[j, i] / system[j, j]
            for k in range(i, 7):
                system[i, k] -= factor * system[j, k]
    for j in range(5, -1, -1):
        for k in range(j + 1, 6):
            system[j, 6] -= system[j, k] * system[k, 6]
        system[j, 6] /= system[j, j]
