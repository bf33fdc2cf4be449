"""A cut across a defect."""

from dataclasses import dataclass

import numpy as np

from rakelight.core.defects.defect import Section
from rakelight.core.references.estimate import Estimate
from rakelight.core.references.matching import compare_all
from rakelight.core.references.repeats.part import Part
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.surface.surface import Surface

STEPS = 160  # of a section, at most


@dataclass(frozen=True)
class Cut:
    """The plane through `origin` that holds `up` and `across`."""

    surface: Surface
    origin: Floats
    up: Floats
    across: Floats

    def section(
        self, estimate: Estimate, sign: float, sites: Ints, twins: Floats, part: Part | None
    ) -> Section:
        """Along a strip of `sites`: the scan, the estimate, and what each motion of `twins` meets."""
        surface, along = self.surface, np.cross(self.up, self.across)
        way = np.cross(along, self.up)
        step = max(surface.spacing, np.ptp(surface.sites[sites] @ way) / STEPS)
        sites = sites[np.abs((surface.sites[sites] - self.origin) @ along) <= step + 2 * surface.pitch[sites]]
        points = surface.points[surface.points_of(sites)]
        own = np.repeat(np.arange(len(sites)), surface.counts[sites].astype(int))
        aside = np.abs((points - self.origin) @ along)
        strip = aside <= max(step, aside.min())
        points, own = points[strip], own[strip]
        rise = np.vecdot(points - surface.sites[sites[own]], estimate.normal[sites[own]])
        along_cut = (points - self.origin) @ way
        steps = np.unique(np.round(along_cut / step), return_inverse=True)[1]

        def mean(values: Floats) -> Floats:
            return np.bincount(steps, values) / np.bincount(steps)

        offsets: Floats = estimate.offset[sites][None]
        if part and len(twins):
            offsets = np.r_[offsets, compare_all(part.target, part.movers, twins, sites).offset]
        scan, distance = mean((points - self.origin) @ self.up), mean(along_cut)
        levels = np.array([scan - mean(sign * (offset[own] + rise)) for offset in offsets])
        zero, tall = levels[0, np.argmin(np.abs(distance))], surface.frame.depth_scale
        reference, *others = tall * (levels - zero)
        return Section(surface.frame.scale * distance, tall * (scan - zero), reference, tuple(others))
