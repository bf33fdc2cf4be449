"""What stands out from the surface around it, and yet is in no defect."""

from dataclasses import replace

import numpy as np

from rakelight.core.defects.defect import Suspect
from rakelight.core.defects.measuring import Gauge
from rakelight.core.estimates.estimate import NOTABLE, SIGNIFICANT
from rakelight.core.estimates.regions import members_of
from rakelight.core.marks.reasons import REASONS, Doubt
from rakelight.core.marks.reference import Reference
from rakelight.core.marks.table import Kind
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.surface.links import components, groups, spread, widened
from rakelight.core.surface.surface import Surface

GROUPED = dict.fromkeys((Doubt.MACHINED, Doubt.SWEPT), 1.15)
GROUPED |= dict.fromkeys((Doubt.SHARED, Doubt.HOLE, Doubt.BLOWS, Doubt.ABSENT), 1.15)
GROUPED |= {Doubt.FRAGMENT: 2.0, Doubt.ELSEWHERE: np.inf}
"""The doubts whose suspects are one decision, each with the ratio within which their heights are alike."""
ROUTINE = (Doubt.MOVED, Doubt.ELSEWHERE)  # people dismiss these on every part, so no other may join them
WITHOUT_DEPTH = (
    Doubt.HOLE,
    Doubt.MISSING,
    Doubt.MOVED,
    Doubt.UNMATCHED,
)  # their heights are widths or distances
SUNK = 5.0  # the share by which a suspect's depth may read too low, over the share of the scan that it takes
REST = 0.5  # of a region's depth: what is left beside labelled surface is its skirt, unless it is this deep


def _zones(surface: Surface, reference: Reference, standing: Bools) -> Ints:
    """A number per region, which those share that touch, or that are alike and have a `GROUPED` doubt."""
    regions, doubts, at = reference.regions, reference.doubts, np.flatnonzero(standing)
    routine = np.isin(doubts, ROUTINE)[regions.number]
    near = components(surface.links, spread(surface.links, (standing * (1 + routine)).astype(np.int32), 1))
    pairs = [np.c_[regions.number[at], len(doubts) + near[at]]]
    for doubt, ratio in GROUPED.items():
        alike, first = np.flatnonzero((doubts == doubt) & (regions.share(standing) > 0)), 0
        for each in alike[np.argsort(regions.depth[alike], kind="stable")].tolist():
            first = first if first and regions.depth[each] / ratio < regions.depth[first] else each
            pairs.append(np.array([[first, each]]))
    return groups(len(doubts) + near.max() + 1, *np.concatenate(pairs).T)


def suspects_of(surface: Surface, reference: Reference, signs: Floats, settled: Bools) -> tuple[Suspect, ...]:
    """The marks whose evidence is notable, but for their `settled` points. The farthest reaching first."""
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
    found = []
    gauge, tall = Gauge(surface, reference, signs, standing), surface.frame.depth_scale
    thinnest = tall * float(np.ptp(surface.sites, axis=0).min())
    for indices in (each for each in members_of(number, number.max() + 1) if len(each)):
        sites = surface.site_of[indices]
        peak = sites[np.argmax(left[sites])]
        doubt, kind = Doubt(doubts[regions.number[peak]]), reference.marks.kind[regions.number[peak]]
        own = regions.number[sites] == regions.number[peak]
        outlined = own & (reference.points.depth[surface.place[indices]] > reference.points.outline[sites])
        measures = gauge.measure(indices[outlined if outlined.any() else own])
        depth, reach, uncertainty = tall * float(left[peak]), 0.0, 2 * tall * reference.noise
        if doubt in WITHOUT_DEPTH:
            depth, reach = min(measures.depth, depth), depth
            uncertainty = depth
            measures = measures if doubt == Doubt.MOVED else replace(measures, length=reach, width=reach)
            reach = np.inf if doubt == Doubt.MOVED else reach
        elif kind < Kind.ABSENT:
            depth, uncertainty = max(measures.depth, depth), measures.uncertainty
        # Estimates sink into a mark that takes up much of the scan.
        uncertainty = max(
            uncertainty, depth * min(SUNK * regions.size[regions.number[peak]] / len(left), 1 / 2)
        )
        # A bead runs out at a border as deep as it is elsewhere, but the wall of a pit still falls there.
        ends = height[sites[surface.borders[sites]]]
        at_least = len(ends) > 0 and np.median(ends) > np.quantile(height[sites], 0.7)
        # Of a mark that barely stands out, no slope can be told.
        at_least = at_least and reference.marks.significance[regions.number[peak]] > SIGNIFICANT
        # An estimate that lies farther off than the scan is thick has met another face.
        if depth > thinnest and not reference.fit:
            depth, at_least = thinnest, True
        at_least = bool(at_least or reach or doubt == Doubt.ABSENT)
        on_edge = bool(gauge.edge[peak] and doubt not in GROUPED)
        position = surface.frame.outward(surface.sites[peak])
        measures = replace(measures, depth=depth, uncertainty=min(uncertainty, depth), at_least=at_least)
        found.append(Suspect(depth, position, indices, REASONS[doubt], at_least, on_edge, measures, reach))
    return tuple(sorted(found, key=lambda each: -(each.reach or each.depth)))
