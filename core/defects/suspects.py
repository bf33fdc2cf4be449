"""What stands out from the surface around it, and yet is in no defect."""

import numpy as np

from rakelight.core.defects.defect import Suspect
from rakelight.core.pipeline.stages import Reference, Stages
from rakelight.core.support.arrays import Bools

SETTLED = 0.1  # share of a region's sites: with a label in so many, it is in a defect or a person has seen it


def suspects_of(stages: Stages, reference: Reference, settled: Bools) -> tuple[Suspect, ...]:
    """The clear candidates, and regions set aside as form, whose points are not `settled`."""
    surface = stages.surface
    seen = np.zeros(len(surface.sites), bool)
    seen[stages.located(settled)[2]] = True
    clear = [each.region for each in reference.candidates if each.clear]
    regions = [region for region in clear + reference.set_aside if seen[region.core].mean() < SETTLED]
    found, site = [], stages.from_sites(np.arange(1, len(seen) + 1)) - 1
    for region in regions:
        depth = surface.frame.depth_scale * max(region.depth, region.shared_depth)
        position = surface.frame.outward(surface.sites[region.core[0]])
        indices = np.flatnonzero(np.isin(site, region.core))
        found.append(Suspect(depth, position, indices, "It may be the part's own form."))
    return tuple(sorted(found, key=lambda each: -each.depth))
