"""What stands out from the surface around it, and yet is in no defect."""

import numpy as np

from rakelight.core.defects.defect import Suspect
from rakelight.core.references.estimate import REASONS, Doubt
from rakelight.core.references.reference import Reference
from rakelight.core.support.arrays import Bools
from rakelight.core.surface.links import components, spread
from rakelight.core.surface.surface import Surface

REST = 0.5  # of a region's depth: what is left beside labelled surface is its skirt, unless it is this deep


def suspects_of(surface: Surface, reference: Reference, settled: Bools) -> tuple[Suspect, ...]:
    """The doubted regions, and the clear ones, as far as their points are not `settled`. Deepest first."""
    regions, count = reference.regions, len(surface.sites)
    clear = regions.clear[regions.number] & (np.abs(regions.level) > reference.points.outline)
    zone = components(surface.links, (clear | (reference.suspect > 0)).astype(np.int32))
    height = np.where(reference.suspect > 0, reference.height, np.abs(regions.level)) * (zone > 0)
    seen = np.zeros(count + 1, np.int32)
    seen[surface.site_of[settled]] = 1
    left = height * (spread(surface.links, seen[:-1], 1) == 0)
    peaks = np.maximum(height, regions.depth[regions.number] * clear)
    whole, depth = np.zeros((2, zone.max() + 1))
    np.maximum.at(whole, zone, np.where(reference.suspect > 0, height, peaks))
    np.maximum.at(depth, zone, left)
    doubted = np.bincount(zone, (reference.suspect > 0) & (left > 0)) > np.bincount(zone) / 2
    untouched = regions.share(seen[:-1] > 0)[regions.number] == 0
    kept = (depth > REST * whole) | doubted | (np.bincount(zone, untouched & clear) > 0)
    number = surface.from_sites(zone * kept[zone]) * ~settled
    rows = np.flatnonzero(number)
    rows = rows[np.argsort(number[rows], kind="stable")]
    found = []
    for indices in np.split(rows, np.flatnonzero(np.diff(number[rows])) + 1) if len(rows) else ():
        peak = surface.site_of[indices[np.argmax(left[surface.site_of[indices]])]]
        size = max(left[peak], regions.depth[regions.number[peak]] * untouched[peak])
        position, reason = surface.frame.outward(surface.sites[peak]), REASONS[Doubt(reference.suspect[peak])]
        sites = surface.site_of[indices]
        # A bead runs out at a border as deep as it is elsewhere, but the wall of a pit still falls there.
        ends = height[sites[surface.borders[sites] & clear[sites]]]
        cut = len(ends) > 0 and np.median(ends) > np.quantile(height[sites], 0.7)
        found.append(Suspect(surface.frame.depth_scale * float(size), position, indices, reason, bool(cut)))
    return tuple(sorted(found, key=lambda each: -each.depth))
