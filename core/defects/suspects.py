"""What stands out from the surface around it, and yet is in no defect."""

import numpy as np

from rakelight.core.defects.defect import Suspect
from rakelight.core.pipeline.stages import Reference, Stages
from rakelight.core.support.arrays import Bools

SETTLED = 0.1  # share of a region's sites: with a label in so many, it is in a defect or a person has seen it


def deepest_suspect(stages: Stages, reference: Reference, settled: Bools) -> Suspect | None:
    """The deepest clear candidate, or region set aside as form, whose points are not `settled`."""
    surface = stages.surface
    seen = np.zeros(len(surface.sites), bool)
    seen[stages.located(settled)[2]] = True
    clear = [each.region for each in reference.candidates if each.clear]
    regions = [region for region in clear + reference.set_aside if seen[region.core].mean() < SETTLED]
    if not regions:
        return None
    depths = [max(region.depth, region.shared_depth) for region in regions]
    peak = regions[np.argmax(depths)].core[0]
    return Suspect(surface.frame.depth_scale * max(depths), surface.frame.outward(surface.sites[peak]))
