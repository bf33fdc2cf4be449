"""What stands out from the surface around it, and yet is in no defect."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rakelight.core.defects.defect import Suspect
from rakelight.core.estimates.estimate import NOTABLE
from rakelight.core.estimates.regions import members_of
from rakelight.core.marks.reasons import REASONS, Doubt
from rakelight.core.marks.reference import Reference
from rakelight.core.support.arrays import Bools, Ints
from rakelight.core.surface.links import components, widened
from rakelight.core.surface.surface import EDGE, Surface

GROUPED = dict.fromkeys((Doubt.MACHINED, Doubt.SWEPT), 1.15)
GROUPED |= dict.fromkeys((Doubt.SHARED, Doubt.HOLE, Doubt.BLOWS, Doubt.ABSENT), 1.15)
GROUPED |= dict.fromkeys((Doubt.FRAGMENT, Doubt.ELSEWHERE), np.inf)
"""The doubts whose suspects are one decision, each with the ratio within which their heights are alike."""
REST = 0.5  # of a region's depth: what is left beside labelled surface is its skirt, unless it is this deep


def _zones(surface: Surface, reference: Reference, standing: Bools) -> Ints:
    """A number per region, which those share that touch, or that are alike and have a `GROUPED` doubt."""
    regions, doubts, at = reference.regions, reference.doubts, np.flatnonzero(standing)
    near = components(surface.links, widened(surface.links, standing).astype(np.int32))
    pairs = [np.c_[regions.number[at], len(doubts) + near[at]]]
    for doubt, ratio in GROUPED.items():
        alike, first = np.flatnonzero((doubts == doubt) & (regions.share(standing) > 0)), 0
        for each in alike[np.argsort(regions.depth[alike], kind="stable")].tolist():
            first = first if first and regions.depth[each] / ratio < regions.depth[first] else each
            pairs.append(np.array([[first, each]]))
    ends = np.concatenate(pairs)
    graph = coo_array((np.ones(len(ends)), ends.T), (len(doubts) + near.max() + 1,) * 2)
    zones: Ints = connected_components(graph, directed=False)[1]
    return zones


def suspects_of(surface: Surface, reference: Reference, settled: Bools) -> tuple[Suspect, ...]:
    """The marks whose evidence is notable, but for their `settled` points. Deepest first."""
    regions, doubts = reference.regions, reference.doubts
    height = np.abs(regions.level) * (regions.significance > NOTABLE)[regions.number]
    height *= reference.suspect | (height > reference.points.outline)
    seen = np.zeros(len(height) + 1, bool)
    seen[surface.site_of[settled]] = True
    left, deepest = height * ~widened(surface.links, seen[:-1]), np.zeros(len(doubts))
    np.maximum.at(deepest, regions.number, left)
    untouched = regions.share(seen[:-1]) == 0
    kept = (deepest > REST * regions.depth) | untouched | ((doubts > 0) & (regions.share(left > 0) > 1 / 2))
    standing = kept[regions.number] & (height > 0)
    if not standing.any():
        return ()
    left = np.where(
        untouched[regions.number], height * (regions.depth / (deepest + 1e-30))[regions.number], left
    )
    left = np.minimum(left, np.maximum(regions.depth[regions.number], height))
    number = surface.from_sites(_zones(surface, reference, standing)[regions.number] * standing) * ~settled
    found, edge = [], surface.turning(reference.estimate.normal, 1) > EDGE
    for indices in (each for each in members_of(number, number.max() + 1) if len(each)):
        sites = surface.site_of[indices]
        peak = sites[np.argmax(left[sites])]
        doubt = Doubt(doubts[regions.number[peak]])
        # A bead runs out at a border as deep as it is elsewhere, but the wall of a pit still falls there.
        ends = height[sites[surface.borders[sites]]]
        cut = len(ends) > 0 and np.median(ends) > np.quantile(height[sites], 0.7)
        depth, position = (
            surface.frame.depth_scale * float(left[peak]),
            surface.frame.outward(surface.sites[peak]),
        )
        at_least, on_edge = (
            bool(cut or doubt in (Doubt.ABSENT, Doubt.MOVED)),
            bool(edge[peak] and doubt not in GROUPED),
        )
        found.append(Suspect(depth, position, indices, REASONS[doubt], at_least, on_edge))
    return tuple(sorted(found, key=lambda each: -each.depth))
