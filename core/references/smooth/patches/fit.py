"""One smooth patch, fitted with the anomalies taken out.

In a frame (u, v, w) about its points, a patch is the surface

    w = P(u, v) + γ w²

with P a cubic or a quartic. The term in γ makes spheres and cylinders exact. A patch is stored as one
row of floats, so that kernels can keep many in an array.
"""

import numpy as np

from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import kernel
from rakelight.core.support.penalty import shrunk, slope

# The layout of a row.
ORIGIN, AXES, RADIUS, COEFFICIENTS = 0, 3, 12, 13
SCATTER = 29  # the standard deviation of its sound points
DOUBT, QUARTIC_PART = 30, 31  # at a chosen point: its standard error, and what degree 4 adds there
BEND, WARP = 32, 33  # the root mean square, over its points, of degree 2 and of the degrees above
ROW = 34
CUBIC, QUARTIC = 11, 16  # numbers of terms
GAMMA = 6  # the index of the term in w²
BLOCKS = (3, 7, CUBIC, QUARTIC)  # where the terms of degree 1, 2, 3 and 4 end

PENALTY, EPSILON = 2.0, 0.1  # of the LOG penalty within a fit, in scatters: rows of A appear from about 2.4
INDEPENDENT = 25  # how many independent samples of waviness a patch holds, however many points it has
UNEVEN = 1.4  # noise has up to this much more variance in one place than is typical
SHRINKAGE = 2.0  # a block of terms is kept if it explains this many times what chance would
SETTLED = 0.02  # mean change of weight at which the alternation stops


@kernel
def local(patch: Floats, points: Floats, i: int) -> tuple[float, float, float]:
    """(u, v, w) of a point, in radii of the patch."""
    x, y, z = points[i, 0] - patch[ORIGIN], points[i, 1] - patch[ORIGIN + 1], points[i, 2] - patch[ORIGIN + 2]
    return (
        x * patch[AXES] + y * patch[AXES + 1] + z * patch[AXES + 2],
        x * patch[AXES + 3] + y * patch[AXES + 4] + z * patch[AXES + 5],
        x * patch[AXES + 6] + y * patch[AXES + 7] + z * patch[AXES + 8],
    )


@kernel
def _height(patch: Floats, u: float, v: float, w: float) -> tuple[float, float, float, float]:
    """Signed distance from the patch, in radii, and its unit normal in (u, v, w)."""
    c = COEFFICIENTS
    p0 = patch[c] + v * (patch[c + 2] + v * (patch[c + 5] + v * (patch[c + 10] + v * patch[c + 15])))
    p1 = patch[c + 1] + v * (patch[c + 4] + v * (patch[c + 9] + v * patch[c + 14]))
    p2 = patch[c + 3] + v * (patch[c + 8] + v * patch[c + 13])
    p3 = patch[c + 7] + v * patch[c + 12]
    q0 = patch[c + 2] + v * (2 * patch[c + 5] + v * (3 * patch[c + 10] + v * 4 * patch[c + 15]))
    q1 = patch[c + 4] + v * (2 * patch[c + 9] + v * 3 * patch[c + 14])
    q2 = patch[c + 8] + v * 2 * patch[c + 13]
    value = p0 + u * (p1 + u * (p2 + u * (p3 + u * patch[c + 11])))
    by_u = p1 + u * (2 * p2 + u * (3 * p3 + u * 4 * patch[c + 11]))
    by_v = q0 + u * (q1 + u * (q2 + u * patch[c + 12]))
    root = np.sqrt(max(1 - 4 * patch[c + GAMMA] * value, 0.01))
    unit = 1 / np.sqrt(by_u * by_u + by_v * by_v + root * root)
    return (w - 2 * value / (1 + root)) * root * unit, -by_u * unit, -by_v * unit, root * unit


@kernel
def offset(patch: Floats, points: Floats, i: int) -> tuple[float, float, float, float]:
    """A point's signed distance from the patch, and the patch's unit normal there."""
    u, v, w = local(patch, points, i)
    height, a, b, c = _height(patch, u, v, w)
    radius = patch[RADIUS]
    return (
        radius * height,
        radius * (a * patch[AXES] + b * patch[AXES + 3] + c * patch[AXES + 6]),
        radius * (a * patch[AXES + 1] + b * patch[AXES + 4] + c * patch[AXES + 7]),
        radius * (a * patch[AXES + 2] + b * patch[AXES + 5] + c * patch[AXES + 8]),
    )


@kernel
def offsets(patch: Floats, points: Floats, ids: Ints) -> Floats:
    """The signed distances of `points[ids]` from the patch."""
    distances = np.empty(len(ids))
    for n, i in enumerate(ids):
        distances[n] = offset(patch, points, i)[0]
    return distances


@kernel
def soundness(residual: float, scatter: float) -> float:
    """A point's weight in a fit: the share of its residual z that its row a of A leaves.

    a comes from three steps of the group LOG threshold on ½(z − a)² + PENALTY · P(a), starting at z.
    """
    size = anomaly = abs(residual) / scatter + 1e-9
    for _ in range(3):
        anomaly = shrunk(size, PENALTY * slope(anomaly, EPSILON))
    return 1 - anomaly / size


@kernel
def quantile(values: Floats, share: float) -> float:
    """The value that `share` of them lie below. Reorders them; NumPy's takes seconds to compile."""
    rank, low, high = min(int(share * len(values)), len(values) - 1), 0, len(values) - 1
    while low < high:
        pivot, below, level = values[(low + high) // 2], low, low
        for i in range(low, high + 1):
            values[i], values[below] = values[below], values[i]
            below += values[below] < pivot
        level = below
        if rank >= below:
            for i in range(below, high + 1):
                values[i], values[level] = values[level], values[i]
                level += not values[level] > pivot
            if rank < level:
                break
            low = level
        else:
            high = below - 1
    return float(values[rank])


@kernel
def scatter_of(residuals: Floats, weights: Floats) -> float:
    """The standard deviation, by the median, of the residuals that have any weight to speak of."""
    sizes, count = np.empty(len(residuals)), 0
    for i in range(len(residuals)):
        sizes[count] = abs(residuals[i])
        count += weights[i] > 0.2
    return 1.4826 * quantile(sizes[:count], 0.5) if count else 0.0


@kernel
def fit(
    patch: Floats,
    points: Floats,
    normals: Floats,
    ids: Ints,
    weights: Floats,
    terms: int,
    stiffness: float,
    noise: float,
    floor: float,
    probe: int,
) -> None:
    """Fit `patch` to `points[ids]`, alternating least squares with the threshold on residuals.

    `weights` are the starting ones, and end as each point's `soundness`. `noise` is the part of the
    scatter that is independent from point to point, and `floor` the least scatter to believe.
    """
    count = len(ids)
    _set_frame(patch, points, normals, ids, weights)
    table, residuals = np.empty((terms + 1, count)), np.empty(count)
    us, vs, ws = np.empty(count), np.empty(count), np.empty(count)
    for n in range(count):
        us[n], vs[n], ws[n] = local(patch, points, ids[n])
    _tabulate(table, us, vs, ws)
    factor, kept, radius, chance = np.zeros((terms + 1, terms + 1)), np.ones(terms), patch[RADIUS], 0.0
    for _ in range(6):
        chance = _solve(patch, table, weights, factor, kept, stiffness, noise / radius)
        for n in range(count):
            residuals[n] = radius * _height(patch, us[n], vs[n], ws[n])[0]
        patch[SCATTER] = max(scatter_of(residuals, weights) * (1 + 0.5 * terms / count), floor)
        change = 0.0
        for n in range(count):
            weight = soundness(residuals[n], patch[SCATTER])
            change, weights[n] = change + abs(weight - weights[n]), weight
        if change < SETTLED * count:
            break
    us[0], vs[0], _ = local(patch, points, probe)
    ws[0], column = 0.0, np.empty((terms + 1, 1))
    _tabulate(column, us, vs, ws)
    _appraise(patch, column, factor, kept, chance)


@kernel
def _appraise(patch: Floats, column: Floats, factor: Floats, kept: Floats, chance: float) -> None:
    """Fill in the end of the row, for the point whose terms are `column`. The rest is as `_solve` left it."""
    terms, radius = len(kept), patch[RADIUS]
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
    patch[DOUBT], patch[QUARTIC_PART] = radius * np.sqrt(chance * leverage), radius * abs(quartic)
    patch[BEND], patch[WARP] = radius * np.sqrt(bend) / factor[0, 0], radius * np.sqrt(warp) / factor[0, 0]


@kernel
def _set_frame(patch: Floats, points: Floats, normals: Floats, ids: Ints, weights: Floats) -> None:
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
    radius, a, b, c = np.sqrt(2 * square / total) + 1e-12, a / length, b / length, c / length
    side = 1.0 if c >= 0 else -1.0  # a branch-free orthonormal basis about (a, b, c)
    f = -1 / (side + c)
    axes = (1 + side * a * a * f, side * a * b * f, -side * a, a * b * f, side + b * b * f, -b, a, b, c)
    patch[ORIGIN], patch[ORIGIN + 1], patch[ORIGIN + 2], patch[RADIUS] = x, y, z, radius
    for n in range(9):
        patch[AXES + n] = axes[n] / radius


@kernel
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


@kernel
def _solve(
    patch: Floats,
    table: Floats,
    weights: Floats,
    factor: Floats,
    kept: Floats,
    stiffness: float,
    noise: float,
) -> float:
    """Weighted least squares, with each degree shrunk by how little it explains beyond the lower ones.

    With BᵀWB = LLᵀ and c = L⁻¹BᵀWw, a block of c is scaled by

        max(0, 1 − stiffness · SHRINKAGE · d s² / ‖c‖²),

    where d is its size and s² the variance that chance gives one c. Returns s².
    """
    terms, count = len(table) - 1, table.shape[1]
    weighted = np.empty(count)
    for a in range(terms + 1):
        for n in range(count):
            weighted[n] = weights[n] * table[a, n]
        for b in range(a + 1):
            total = 0.0
            for n in range(count):
                total += weighted[n] * table[b, n]
            factor[a, b] = total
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
            kept[a] = max(0.0, 1 - stiffness * SHRINKAGE * (last - first) * chance / explained)
    for a in range(QUARTIC - 1, -1, -1):
        value = 0.0
        if a < terms:
            value = kept[a] * factor[terms, a]
            for b in range(a + 1, terms):
                value -= factor[b, a] * patch[COEFFICIENTS + b]
            value /= factor[a, a]
        patch[COEFFICIENTS + a] = value
    return float(chance)
