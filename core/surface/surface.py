"""The scan as a surface: evenly spaced sites, linked to their neighbours, that own the points near them.

Every framework works on sites, so that neither the number of points nor the pattern of the scanner
sets its cost or its neighbourhoods. Lengths are in the units of `Surface.frame`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from rakelight.core.errors import RakelightError
from rakelight.core.progress import Progress, silent
from rakelight.core.support.arrays import Array, Floats, Ints
from rakelight.core.support.kernels import THREADS, kernel
from rakelight.core.surface.cloud import Frame, canonical
from rakelight.core.surface.links import Links, as_links, as_matrix
from rakelight.core.surface.normals import oriented, tangent_planes
from rakelight.core.surface.thinning import Level, pyramid, spread_out

FEWEST_POINTS = 200  # two patches' worth: with fewer there is no surrounding surface to judge by
BASE_SITES, POINTS_PER_EXTRA_SITE = 30_000, 20  # sites grow more slowly than points
NEIGHBOURS = 8  # linked to each site
LONGEST_LINK = 4.0  # in neighbourhood radii of either end: longer ones lead to stray points
LINE, BLOB = 0.08, 0.12  # ratios of principal variances beyond which a neighbourhood is no sheet
STAGE = "Finding neighbours"


@dataclass(frozen=True, eq=False)
class Surface:
    """What all frameworks need of one scan, whatever the settings."""

    frame: Frame
    points: Floats
    """(M, 3) float32: the distinct points, site by site."""
    place: Ints
    """Where each input point is in `points`."""
    start: Ints
    """Site s owns `points[start[s]:start[s + 1]]`."""
    sites: Floats
    """(S, 3): the centroid of each site's points."""
    links: Links
    normals: Floats
    """(S, 3): consistent within a piece, leaving its convex side."""
    piece: Ints
    """The connected piece of each site."""
    thickness: Floats
    """The scatter of each site's neighbourhood about its tangent plane."""
    area: Floats
    """The share of the surface that each site stands for."""

    @cached_property
    def counts(self) -> Floats:
        """The number of points that each site owns."""
        return np.diff(self.start).astype(np.float64)

    @cached_property
    def site_spacing(self) -> float:
        """The side of the square that a typical site stands for."""
        return float(np.sqrt(np.median(self.area)))

    @cached_property
    def spacing(self) -> float:
        """The side of the square that a typical point stands for."""
        return self.site_spacing * float(np.sqrt(len(self.sites) / len(self.points)))

    @cached_property
    def levels(self) -> list[Level]:
        """Ever coarser copies of the sites."""
        return pyramid(self.sites, self.links, self.site_spacing)

    def per_point(self, values: Array) -> Array:
        """Each site's value, for every point that it owns."""
        return np.repeat(values, np.diff(self.start), axis=0)

    def points_of(self, sites: Ints) -> Ints:
        """The points that these sites own, in their order."""
        counts = self.start[sites + 1] - self.start[sites]
        points: Ints = np.repeat(self.start[sites + 1] - np.cumsum(counts), counts) + np.arange(counts.sum())
        return points

    def per_site(self, values: Array) -> Floats:
        """The mean of the points' values in each site."""
        means: Floats = np.add.reduceat(values, self.start[:-1], dtype=np.float64) / self.counts
        return means


def build_surface(scan_points: Floats, progress: Progress = silent, stretch: float = 1.0) -> Surface:
    """Thin at the finest affordable spacing at which neighbourhoods are sheets, not scan lines or noise."""
    progress(STAGE, 0.0)
    _require(len(scan_points))
    frame, points, place = canonical(scan_points, stretch)
    _require(len(points))
    radius = _affordable_radius(points)
    while True:
        progress(STAGE, 0.3)
        seeds = points[spread_out(points, radius)]
        if len(seeds) < 2 * FEWEST_POINTS or _is_sheet(seeds):
            break
        radius *= 1.4
    if len(seeds) <= 2 * NEIGHBOURS:
        raise RakelightError("The points lie in a few clumps, so there is no surface to inspect.")
    progress(STAGE, 0.5)
    owner = (
        _tree(seeds).query(points, workers=THREADS)[1] if len(seeds) < len(points) else np.arange(len(points))
    )
    points, moved, start, sites = _by_site(points, owner, len(seeds))
    progress(STAGE, 0.8)
    distances, neighbours = _tree(sites).query(sites, NEIGHBOURS + 1, workers=THREADS)
    normals, variances = tangent_planes(sites, neighbours)
    links = _mutual(neighbours, distances)
    normals, piece = oriented(sites, normals, np.sqrt(variances[:, 0] / (variances[:, 1] + 1e-30)), links)
    area = np.pi * np.mean(distances[:, NEIGHBOURS // 2 :] ** 2, axis=1) / (0.75 * NEIGHBOURS + 0.5)
    return Surface(
        frame, points, moved[place], start, sites, links, normals, piece, np.sqrt(variances[:, 0]), area
    )


def _require(count: int) -> None:
    if count < FEWEST_POINTS:
        raise RakelightError(f"There are only {count} distinct points, and inspection needs {FEWEST_POINTS}.")


def _tree(points: Floats) -> cKDTree:
    return cKDTree(points, balanced_tree=False, compact_nodes=False)


def _probes(points: Floats, count: int = 500) -> Floats:
    return points[:: max(1, len(points) // count)]


def _affordable_radius(points: Floats) -> float:
    """The thinning radius that leaves about the budget of sites."""
    sample, many = _probes(points, 20_000), 64  # enough neighbours to reach across scan lines
    reach = _tree(sample).query(_probes(sample), [many])[0]
    area = np.pi * np.mean(np.minimum(reach, 3 * np.median(reach)) ** 2) / many * len(sample)
    budget = min(4 * len(points), BASE_SITES + len(points) / POINTS_PER_EXTRA_SITE)
    return 0.72 * float(np.sqrt(area / budget))


def _is_sheet(points: Floats) -> bool:
    neighbours = _tree(points).query(_probes(points), NEIGHBOURS + 1)[1]
    least, middle, most = tangent_planes(points.astype(np.float64), neighbours)[1].T
    return bool(np.mean(middle < LINE * most) < 0.03 and np.mean(least > BLOB * middle) < 0.5)


@kernel
def _by_site(points: Floats, owner: Ints, count: int) -> tuple[Floats, Ints, Ints, Floats]:
    """The points sorted by owner, where each went, where each site starts, and the sites' centroids."""
    start = np.zeros(count + 1, np.int32)
    for site in owner:
        start[site + 1] += 1
    for site in range(count):
        start[site + 1] += start[site]
    free, moved = start.copy(), np.empty(len(points), np.int32)
    ordered, sites = np.empty_like(points), np.zeros((count, 3))
    for i, site in enumerate(owner):
        moved[i] = free[site]
        free[site] += 1
        for a in range(3):
            ordered[moved[i], a] = points[i, a]
            sites[site, a] += np.float64(points[i, a]) / (start[site + 1] - start[site])
    return ordered, moved, start, sites


def _mutual(neighbours: Ints, distances: Floats) -> Links:
    reach = distances[:, -1]
    kept = distances <= LONGEST_LINK * reach[neighbours]
    one_way = as_matrix(Links(np.r_[0, np.cumsum(kept.sum(axis=1))], neighbours[kept]))
    return as_links(one_way + one_way.T)
