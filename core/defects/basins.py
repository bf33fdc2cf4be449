"""Which labelled sites make one defect. Touching dents are told apart at the saddle between them."""

import numpy as np

from rakelight.core.estimates.estimate import NOTABLE, SIGNIFICANT
from rakelight.core.marks.reference import Reference
from rakelight.core.marks.table import SLENDER, Kind
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.kernels import inner, kernel
from rakelight.core.surface.links import Links
from rakelight.core.surface.surface import Surface

SADDLE = 0.6  # of the shallower peak: dents that meet above this depth are two
LEAST_DENT_SITES = 6  # sites in a dent of its own
ROUND = (
    1.25  # spread of a basin's sites over that of a disc: a longer one is a stretch of a scratch or crease
)


def basins(surface: Surface, reference: Reference, labelled: Bools) -> Ints:
    """A number per site, of which those of the `labelled` sites count."""
    regions, region = reference.regions, reference.points.region
    at = np.flatnonzero(labelled)
    found = np.where(regions.significance[region] > SIGNIFICANT / 2, region, 0)
    side = reference.points.side * (found > 0)
    depth = np.maximum(side * regions.level, 0)
    order = at[np.argsort(-depth[at], kind="stable")]
    basin = _flood(
        surface.links, surface.sites, surface.area, side, depth, SIGNIFICANT * reference.estimate.sigma, order
    )
    # What is too shallow to be a dent of its own belongs to the deepest in its region, linked or not.
    peaks = order[basin[order] == order]
    numbers, first = np.unique(found[peaks], return_index=True)
    deepest = np.zeros(len(regions.size), int)
    deepest[numbers] = peaks[first]
    small = np.bincount(basin[at], minlength=len(basin))[peaks] < LEAST_DENT_SITES
    slight = peaks[
        (found[peaks] > 0) & (small | (depth[peaks] < SIGNIFICANT * reference.estimate.sigma[peaks]))
    ]
    owner = np.arange(len(basin))
    owner[slight] = deepest[found[slight]]
    # A scratch is one defect even where it breaks off, and so is material that moved both ways.
    whole = (
        (reference.marks.kind > Kind.TWINS)
        & (reference.marks.kind != Kind.NOMINAL)
        & (regions.significance > NOTABLE)
    )
    merged: Ints = np.where(whole[region], len(basin) + region, owner[basin])
    # So is the rest of a scratch, where it bends away from the line that was traced.
    traced, lined = np.zeros(len(basin), int), at[reference.marks.kind[region[at]] == Kind.LINE]
    traced[owner[basin[lined]]] = merged[lined]
    rest = at[(traced[owner[basin[at]]] > 0) & (reference.marks.slenderness[region[at]] > SLENDER)]
    merged[rest] = traced[merged[rest]]
    return merged


@kernel
def _flood(
    links: Links, sites: Floats, area: Floats, side: Floats, depth: Floats, least_depth: Floats, order: Ints
) -> Ints:
    """Drain the sites from the deepest up, merging basins as they meet. Returns each site's deepest one."""
    parent, sums = np.full(len(sites), -1), np.zeros((len(sites), 5))
    for i in order:
        parent[i], lowest = i, i
        for j in links.to[links.start[i] : links.start[i + 1]]:
            if parent[j] >= 0 and side[i] * side[j] >= 0 and (lowest == i or depth[j] > depth[lowest]):
                lowest = j
        parent[i] = own = _root(parent, lowest)
        for a in range(3):
            sums[own, a] += area[i] * sites[i, a]
            sums[own, 3] += area[i] * sites[i, a] ** 2
        sums[own, 4] += area[i]
        for j in links.to[links.start[i] : links.start[i + 1]]:
            if parent[j] >= 0 and side[i] * side[j] >= 0:
                a, b = _root(parent, i), _root(parent, j)
                a, b = (a, b) if depth[a] >= depth[b] else (b, a)
                apart = depth[i] < SADDLE * depth[b] and depth[b] - depth[i] > least_depth[b] / 2
                if a != b and not (apart and _is_round(sums, b)):
                    parent[b] = a
                    for n in range(5):
                        sums[a, n] += sums[b, n]
    for i in order:
        parent[i] = _root(parent, i)
    return parent


@inner
def _root(parent: Ints, node: int) -> int:
    while parent[node] != node:
        parent[node] = node = parent[parent[node]]
    return node


@inner
def _is_round(sums: Floats, basin: int) -> bool:
    """A disc's mean squared radius is its area over 2π."""
    area = sums[basin, 4]
    spread = (
        sums[basin, 3] / area - (sums[basin, 0] ** 2 + sums[basin, 1] ** 2 + sums[basin, 2] ** 2) / area**2
    )
    return bool(spread < ROUND**2 * area / (2 * np.pi))
