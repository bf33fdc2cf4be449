"""Seeds for the sites, as far apart as the budget and the scanner's pattern require at each place."""

import numpy as np

from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import in_chunks, kernel
from rakelight.core.support.statistics import quantile
from rakelight.core.surface.links import NEIGHBOURS, gap_squared, quick_tree
from rakelight.core.surface.normals import tangent_planes
from rakelight.core.surface.thinning import spread_out

BASE_SITES, POINTS_PER_EXTRA_SITE = 30_000, 20  # sites grow more slowly than points
MOST_SITES = 500_000  # a finely featured surface gets four times as many, up to this
PACKING = 0.72  # in spacings: the radius that a greedy packing keeps free
ROUGH = 0.015  # thickness over pitch that a smooth surface's curvature does not reach
BLOCK = 128  # points along the curve that share one estimate of the spacing
NEAR = 32  # points around a probe: enough to reach across scan lines
LINE, BLOB = 0.08, 0.12  # ratios of principal variances beyond which a neighbourhood is no sheet
PROBES = 400  # neighbourhoods that are asked whether they are sheets


def seeds_of(points: Floats) -> tuple[Floats, float]:
    """The seeds, and the typical spacing of the `points`, which must lie along a space-filling curve.

    Places that are denser than is typical get closer seeds, and far sparser ones get wider.
    """
    spacings = np.empty(-(-len(points) // BLOCK))
    in_chunks(_spacings, len(spacings), points, spacings)
    spacing = float(np.median(spacings))
    budget = min(4 * len(points), BASE_SITES + len(points) / POINTS_PER_EXTRA_SITE)
    radius = PACKING * spacing * np.sqrt(len(points) / budget)
    half_octaves = np.trunc(2 * np.log2(spacings / spacing))
    half_octaves = (half_octaves - np.clip(half_octaves, 0, 2)).astype(np.int8)
    # Uneven density needs more sites than the typical spacing suggests, which only a small scan can afford.
    expected = budget * np.mean(np.minimum((spacings / spacing) ** 2 / 2.0**half_octaves, 4))
    radius *= np.sqrt(max(expected / max(budget, 2 * BASE_SITES), 1)) if len(points) > 2 * BASE_SITES else 1
    seeds = _graded(points, radius, half_octaves)
    if len(points) > 4 * len(seeds) and 4 * len(seeds) < MOST_SITES and _is_too_coarse(points, seeds):
        seeds = _graded(points, radius / 2, half_octaves)
    return seeds, spacing


def _is_too_coarse(points: Floats, seeds: Floats) -> bool:
    """Whether a quarter of the surface is rough from seed to seed, but smooth from point to point."""
    seeds = seeds.astype(np.float64)
    distances, neighbours = quick_tree(seeds).query(seeds[:: 1 + len(seeds) // PROBES], NEIGHBOURS + 1)
    runs = np.linspace(0, len(points) - NEAR, PROBES).astype(int)[:, None] + np.arange(NEAR)
    rows = np.arange(runs.size).reshape(runs.shape)
    least, middle, most = tangent_planes(points[runs.ravel()].astype(np.float64), rows)[1].T
    fine = np.sqrt(np.median(np.where(middle > LINE * most, least, most)))
    coarse = np.sqrt(np.quantile(tangent_planes(seeds, neighbours)[1][:, 0], 0.75))
    return bool(coarse > max(3 * fine, ROUGH * np.median(distances[:, 1])))


def _graded(points: Floats, radius: float, half_octaves: Ints) -> Floats:
    """Seeds that are `radius` apart, times √2 for each of a block's `half_octaves`."""
    grades, grade = np.unique(half_octaves), np.repeat(half_octaves, BLOCK)[: len(points)]
    taken = []
    for each in grades:
        rows = np.flatnonzero(grade == each)
        taken.append(rows[_sheet(points.take(rows, axis=0), radius * 2 ** (each / 2))])
    return points[np.sort(np.concatenate(taken))]


def _sheet(points: Floats, radius: float) -> Ints:
    """Thin at `radius` or more, until neighbourhoods are sheets, and not scan lines or noise.

    Thinning flattens noise. What it makes thicker is fine shape, such as a thread, and that must be kept.
    """
    before: tuple[Ints, float] | None = None
    while len(taken := spread_out(points, radius)) >= PROBES:
        seeds = points[taken].astype(np.float64)
        neighbours = quick_tree(seeds).query(seeds[:: len(seeds) // PROBES], NEIGHBOURS + 1)[1]
        least, middle, most = tangent_planes(seeds, neighbours)[1].T
        if np.mean(middle < LINE * most) < 0.03:
            thickness = float(np.median(least / (middle + 1e-30)))
            if thickness < BLOB:
                break
            if before and thickness > 1.1 * before[1]:
                return before[0]
            before = before or ((taken, thickness) if thickness < 2 * BLOB else None)
        radius *= 1.4
    return taken


@kernel
def _spacings(first: int, last: int, points: Floats, spacings: Floats) -> None:
    """Per block, the least of three probes: the curve's jumps hide some of a probe's neighbours."""
    gaps = np.empty(min(2 * BLOCK, len(points)))
    for block in range(first, last):
        least = np.inf
        for third in range(3):
            probe = min(block * BLOCK + (2 * third + 1) * BLOCK // 6, len(points) - 1)
            start = max(0, min(probe - BLOCK, len(points) - len(gaps)))
            for n in range(len(gaps)):
                gaps[n] = gap_squared(points, probe, points, start + n)
            least = min(least, quantile(gaps, NEAR / len(gaps)))
        spacings[block] = np.sqrt(np.pi * least / NEAR) + 1e-12
