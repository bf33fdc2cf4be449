"""One smooth patch, fitted with the anomalies taken out.

In a frame (u, v, w) about its points, a patch is the surface

    w = P(u, v) + γ w²

with P a cubic or a quartic. The term in γ makes spheres and cylinders exact.
"""

from typing import Any, NamedTuple

import numpy as np

from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import allocating, inner
from rakelight.core.support.penalty import shrunk, slope
from rakelight.core.support.statistics import MEDIAN_TO_DEVIATION, quantile
from rakelight.core.surface.borders import tangents

CUBIC, QUARTIC = 11, 16  # numbers of terms
GAMMA = 6  # the index of the term in w²
BLOCKS = (3, 7, CUBIC, QUARTIC)  # where the terms of degree 1, 2, 3 and 4 end

PENALTY, EPSILON = 2.0, 0.1  # of the LOG penalty within a fit, in scatters: rows of A appear from about 2.4
INDEPENDENT = 25  # how many independent samples of waviness a patch holds, however many points it has
UNEVEN = 1.4  # noise has up to this much more variance in one place than is typical
SHRINKAGE = 2.0  # a block of terms is kept if it explains this many times what chance would
SETTLED = 0.02  # mean change of weight at which the alternation stops

PATCH = np.dtype(
    [
        ("origin", float, 3),
        ("axes", float, (3, 3)),  # u, v and w, as rows
        ("radius", float),  # the unit of u, v and w; 0 for a patch that could not be fitted
        ("terms", float, QUARTIC),
        ("scatter", float),  # the standard deviation of its sound points
        ("error", float),  # the standard error at a chosen point
        ("quartic", float),  # what degree 4 adds there
        ("bend", float),  # the root mean square of degree 2 over its points
        ("warp", float),  # and of the degrees above
    ]
)
Patch = Any
"""One record of `PATCH`."""


class Nodes(NamedTuple):
    """What patches are fitted to."""

    points: Floats
    normals: Floats
    noise: float
    """The part of their scatter that is independent from one to the next."""
    floor: float
    """The least scatter to believe."""


@inner
def local(patch: Patch, points: Floats, i: int) -> tuple[float, float, float]:
    """(u, v, w) of a point, in radii of the patch."""
    x, y, z = points[i, 0] - patch.origin[0], points[i, 1] - patch.origin[1], points[i, 2] - patch.origin[2]
    axes, unit = patch.axes, 1 / patch.radius
    return (
        unit * (x * axes[0, 0] + y * axes[0, 1] + z * axes[0, 2]),
        unit * (x * axes[1, 0] + y * axes[1, 1] + z * axes[1, 2]),
        unit * (x * axes[2, 0] + y * axes[2, 1] + z * axes[2, 2]),
    )


@inner
def height(patch: Patch, u: float, v: float, w: float) -> tuple[float, float, float, float]:
    """Signed distance from the patch, in radii, and its unit normal in (u, v, w)."""
    c = patch.terms
    p0 = c[0] + v * (c[2] + v * (c[5] + v * (c[10] + v * c[15])))
    p1 = c[1] + v * (c[4] + v * (c[9] + v * c[14]))
    p2 = c[3] + v * (c[8] + v * c[13])
    p3 = c[7] + v * c[12]
    q0 = c[2] + v * (2 * c[5] + v * (3 * c[10] + v * 4 * c[15]))
    q1 = c[4] + v * (2 * c[9] + v * 3 * c[14])
    q2 = c[8] + v * 2 * c[13]
    value = p0 + u * (p1 + u * (p2 + u * (p3 + u * c[11])))
    by_u = p1 + u * (2 * p2 + u * (3 * p3 + u * 4 * c[11]))
    by_v = q0 + u * (q1 + u * (q2 + u * c[12]))
    root = np.sqrt(max(1 - 4 * c[GAMMA] * value, 0.01))
    unit = 1 / np.sqrt(by_u * by_u + by_v * by_v + root * root)
    return (w - 2 * value / (1 + root)) * root * unit, -by_u * unit, -by_v * unit, root * unit


@inner
def offset(patch: Patch, points: Floats, i: int) -> tuple[float, float, float, float]:
    """A point's signed distance from the patch, and the patch's unit normal there."""
    u, v, w = local(patch, points, i)
    rise, a, b, c = height(patch, u, v, w)
    axes = patch.axes
    return (
        patch.radius * rise,
        a * axes[0, 0] + b * axes[1, 0] + c * axes[2, 0],
        a * axes[0, 1] + b * axes[1, 1] + c * axes[2, 1],
        a * axes[0, 2] + b * axes[1, 2] + c * axes[2, 2],
    )


@inner
def soundness(residual: float, scatter: float) -> float:
    """A point's weight in a fit: the share of its residual z that its row a of A leaves.

    a comes from three steps of the group LOG threshold on ½(z − a)² + PENALTY · P(a), starting at z.
    """
    size = anomaly = abs(residual) / scatter + 1e-9
    for _ in range(3):
        anomaly = shrunk(size, PENALTY * slope(anomaly, EPSILON))
    return 1 - anomaly / size


@allocating
def scatter_of(residuals: Floats, weights: Floats) -> float:
    """The standard deviation, by the median, of the residuals that have any weight to speak of."""
    sizes, count = np.empty(len(residuals)), 0
    for i in range(len(residuals)):
        sizes[count] = abs(residuals[i])
        count += weights[i] > 0.2
    return MEDIAN_TO_DEVIATION * quantile(sizes[:count], 0.5) if count else 0.0


@allocating
def fit(patch: Patch, nodes: Nodes, ids: Ints, weights: Floats, terms: int, probe: int) -> None:
    """Fit `patch` to the nodes `ids`, alternating least squares with the threshold on residuals.

    `weights` are the starting ones, and end as each node's `soundness`. The errors are those at `probe`.
    """
    (points, normals, noise, floor), count = nodes, len(ids)
    _set_frame(patch, points, normals, ids, weights)
    table, residuals = np.empty((terms + 1, count)), np.empty(count)
    us, vs, ws = np.empty(count), np.empty(count), np.empty(count)
    for n in range(count):
        us[n], vs[n], ws[n] = local(patch, points, ids[n])
    _tabulate(table, us, vs, ws)
    factor, kept, radius, chance = np.zeros((terms + 1, terms + 1)), np.ones(terms), patch.radius, 0.0
    for _ in range(6):
        chance = _solve(patch, table, weights, factor, kept, noise / radius)
        for n in range(count):
            residuals[n] = radius * height(patch, us[n], vs[n], ws[n])[0]
        patch.scatter = max(scatter_of(residuals, weights) * (1 + 0.5 * terms / count), floor)
        change = 0.0
        for n in range(count):
            weight = soundness(residuals[n], patch.scatter)
            change, weights[n] = change + abs(weight - weights[n]), weight
        if change < SETTLED * count:
            break
    us[0], vs[0], _ = local(patch, points, probe)
    ws[0], column = 0.0, np.empty((terms + 1, 1))
    _tabulate(column, us, vs, ws)
    _appraise(patch, column, factor, kept, chance)


@inner
def _appraise(patch: Patch, column: Floats, factor: Floats, kept: Floats, chance: float) -> None:
    """Fill in the errors and sizes, for the point whose terms are `column`. The rest is from `_solve`."""
    terms, radius = len(kept), patch.radius
    leverage = quartic = bend = warp = 0.0
    for a in range(terms):
        for b in range(a):
            column[a, 0] -= factor[a, b] * column[b, 0]
        column[a, 0] /= factor[a, a]
        size = kept[a] * factor[terms, a]
        leverage += (kept[a] * column[a, 0]) ** 2
        quartic += (a >= CUBIC) * size * column[a, 0]
        bend += (BLOCKS[0] <= a < BLOCKS[1]) * size**2
        warp += (a >= BLOCKS[1]) * size**2
    # γ belongs to a sphere or a cylinder as far as it matches a curvature. Beyond that it rounds off an edge.
    c = patch.terms
    mean, half = (c[3] + c[5]) / 2, np.hypot(c[3] - c[5], c[4]) / 2
    unmatched = c[GAMMA] - min(max(c[GAMMA], min(mean - half, 0.0)), max(mean + half, 0.0))
    patch.error = radius * np.sqrt(chance * leverage)
    patch.quartic = radius * (abs(quartic) + 10 * abs(unmatched) * bend / factor[0, 0] ** 2)
    patch.bend, patch.warp = radius * np.sqrt(bend) / factor[0, 0], radius * np.sqrt(warp) / factor[0, 0]


@inner
def _set_frame(patch: Patch, points: Floats, normals: Floats, ids: Ints, weights: Floats) -> None:
    """Origin at the weighted centroid, w along the mean normal, and the radius of a disc of equal spread."""
    total = square = x = y = z = a = b = c = 0.0
    for n, i in enumerate(ids):
        weight = weights[n] + 1e-9
        total += weight
        x, y, z = x + weight * points[i, 0], y + weight * points[i, 1], z + weight * points[i, 2]
        a, b, c = a + weight * normals[i, 0], b + weight * normals[i, 1], c + weight * normals[i, 2]
    x, y, z, length = x / total, y / total, z / total, np.sqrt(a * a + b * b + c * c) + 1e-30
    for n, i in enumerate(ids):
        square += (weights[n] + 1e-9) * (
            (points[i, 0] - x) ** 2 + (points[i, 1] - y) ** 2 + (points[i, 2] - z) ** 2
        )
    patch.origin[0], patch.origin[1], patch.origin[2] = x, y, z
    patch.axes[2, 0], patch.axes[2, 1], patch.axes[2, 2] = a / length, b / length, c / length
    patch.radius = np.sqrt(2 * square / total) + 1e-12
    tangents(a, b, c, patch.axes)


@inner
def _tabulate(table: Floats, us: Floats, vs: Floats, ws: Floats) -> None:
    """A row per term, in rising degree, and w in the last."""
    for n in range(table.shape[1]):
        u, v, w = us[n], vs[n], ws[n]
        table[0, n], table[1, n], table[2, n] = 1.0, u, v
        table[3, n], table[4, n], table[5, n], table[GAMMA, n] = u * u, u * v, v * v, w * w
        table[7, n], table[8, n], table[9, n], table[10, n] = u * u * u, u * u * v, u * v * v, v * v * v
        if len(table) > QUARTIC:
            for power in range(4):
                table[11 + power, n] = u * table[7 + power, n]
            table[15, n] = v * table[10, n]
        table[-1, n] = w


@allocating
def _solve(
    patch: Patch,
    table: Floats,
    weights: Floats,
    factor: Floats,
    kept: Floats,
    noise: float,
) -> float:
    """Weighted least squares, with each degree shrunk by how little it explains beyond the lower ones.

    With BᵀWB = LLᵀ and c = L⁻¹BᵀWw, a block of c is scaled by

        max(0, 1 − SHRINKAGE · d s² / ‖c‖²),

    where d is its size and s² the variance that chance gives one c. Returns s².
    """
    terms, count = len(table) - 1, table.shape[1]
    weighted = np.empty((terms + 1, count))
    for a in range(terms + 1):
        for n in range(count):
            weighted[a, n] = weights[n] * table[a, n]
    np.dot(weighted, table.T, factor)
    total_weight = factor[0, 0] + 1e-9
    # w² could fit the noise that it is made of, unless γ costs more than that gains.
    factor[GAMMA, GAMMA] += total_weight * noise**2 + 1e-4 * factor[terms, terms]
    for a in range(terms + 1):
        for b in range(a + 1):
            rest = factor[a, b]
            for n in range(b):
                rest -= factor[a, n] * factor[b, n]
            least = 1e-9 * total_weight if a < terms else 0.0
            factor[a, b] = rest / factor[b, b] if b < a else np.sqrt(max(rest, least))
    variance = factor[terms, terms] ** 2 / max(total_weight - terms, 1.0)
    waviness = max(variance - UNEVEN * noise**2, 0.0)
    chance = variance + waviness * max(total_weight / INDEPENDENT - 1, 0.0)
    for block in range(1, len(BLOCKS)):
        first, last, explained = BLOCKS[block - 1], min(BLOCKS[block], terms), 1e-100
        for a in range(first, last):
            explained += factor[terms, a] ** 2
        for a in range(first, last):
            kept[a] = max(0.0, 1 - SHRINKAGE * (last - first) * chance / explained)
    for a in range(QUARTIC - 1, -1, -1):
        value = 0.0
        if a < terms:
            value = kept[a] * factor[terms, a]
            for b in range(a + 1, terms):
                value -= factor[b, a] * patch.terms[b]
            value /= factor[a, a]
        patch.terms[a] = value
    return float(chance)
