"""What stands out from the surface around it, and yet is in no defect."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rakelight.core.defects.defect import Suspect
from rakelight.core.references.estimate import NOTABLE, REASONS, Doubt
from rakelight.core.references.reference import Reference
from rakelight.core.support.arrays import Bools, Ints
from rakelight.core.surface.links import components, spread, widened
from rakelight.core.surface.surface import EDGE, Surface

GROUPED = dict.fromkeys((Doubt.MACHINED, Doubt.PART, Doubt.SWEPT, Doubt.OPEN), 1.15)
GROUPED |= dict.fromkeys((Doubt.SHARED, Doubt.HOLE, Doubt.BLOWS, Doubt.ABSENT), 1.15)
GROUPED |= dict.fromkeys((Doubt.FRAGMENT, Doubt.ELSEWHERE), np.inf)
"""The doubts whose suspects are one decision, each with the ratio within which their heights are alike."""
REST = 0.5  # of a region's depth: what is left beside labelled surface is its skirt, unless it is this deep


def _zones(surface: Surface, reference: Reference, standing: Bools) -> Ints:
    """A number per suspect, for its sites. Pieces of one region are one, and so are like `GROUPED` ones."""
    near = components(surface.links, widened(surface.links, standing).astype(np.int32)) * standing
    at, count = np.flatnonzero(standing), near.max() + 1
    regions = reference.regions
    region = regions.numbers_of(regions.significance > NOTABLE)[at]
    pairs = [np.c_[near[at], count + region][region > 0]]
    top = np.zeros(count, int)
    order = at[np.argsort(reference.height[at] * (reference.suspect[at] > 0), kind="stable")]
    top[near[order]] = order
    heights = reference.height[top]
    for doubt, ratio in GROUPED.items():
        alike, first = np.flatnonzero(reference.suspect[top[1:]] == doubt) + 1, 0
        for each in alike[np.argsort(heights[alike], kind="stable")].tolist():
            first = first if first and heights[each] / ratio < heights[first] else each
            pairs.append(np.array([[first, each]]))
    ends = np.concatenate(pairs)
    graph = coo_array((np.ones(len(ends)), ends.T), (count + len(regions.size),) * 2)
    zones: Ints = connected_components(graph, directed=False)[1][near]
    return zones


def suspects_of(surface: Surface, reference: Reference, settled: Bools) -> tuple[Suspect, ...]:
    """The doubted regions, and the significant ones, but for their `settled` points. Deepest first."""
    regions, count = reference.regions, len(surface.sites)
    significant = regions.significant[regions.number] & (np.abs(regions.level) > reference.points.outline)
    zone = _zones(surface, reference, significant | (reference.suspect > 0))
    height = np.where(reference.suspect > 0, reference.height, np.abs(regions.level)) * (zone > 0)
    seen = np.zeros(count + 1, np.int32)
    seen[surface.site_of[settled]] = 1
    left = height * (spread(surface.links, seen[:-1], 1) == 0)
    peaks = np.maximum(height, regions.depth[regions.number] * significant)
    whole, depth = np.zeros((2, zone.max() + 1))
    np.maximum.at(whole, zone, np.where(reference.suspect > 0, height, peaks))
    np.maximum.at(depth, zone, left)
    doubted = np.bincount(zone, (reference.suspect > 0) & (left > 0)) > np.bincount(zone) / 2
    untouched = regions.share(seen[:-1] > 0)[regions.number] == 0
    kept = (depth > REST * whole) | doubted | (np.bincount(zone, untouched & significant) > 0)
    number = surface.from_sites(zone * kept[zone]) * ~settled
    rows = np.flatnonzero(number)
    rows = rows[np.argsort(number[rows], kind="stable")]
    found, edge = [], surface.turning(reference.estimate.normal, 1) > EDGE if len(rows) else significant
    for indices in np.split(rows, np.flatnonzero(np.diff(number[rows])) + 1) if len(rows) else ():
        peak = surface.site_of[indices[np.argmax(left[surface.site_of[indices]])]]
        size = max(left[peak], regions.depth[regions.number[peak]] * untouched[peak])
        position, reason = surface.frame.outward(surface.sites[peak]), REASONS[Doubt(reference.suspect[peak])]
        sites = surface.site_of[indices]
        # A bead runs out at a border as deep as it is elsewhere, but the wall of a pit still falls there.
        ends = height[sites[surface.borders[sites] & significant[sites]]]
        cut = len(ends) > 0 and np.median(ends) > np.quantile(height[sites], 0.7)
        at_least = bool(cut or reference.suspect[peak] == Doubt.ABSENT)
        on_edge = bool(edge[peak] and reference.suspect[peak] not in GROUPED)
        found.append(
            Suspect(surface.frame.depth_scale * float(size), position, indices, reason, at_least, on_edge)
        )
    return tuple(sorted(found, key=lambda each: -each.depth))
