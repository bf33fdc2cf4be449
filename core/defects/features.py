"""What is taken as design, in groups of the like."""

import numpy as np

from rakelight.core.defects.defect import Feature
from rakelight.core.estimates.regions import members_of
from rakelight.core.marks.reference import Reference
from rakelight.core.support.arrays import Floats
from rakelight.core.surface.surface import Surface


def features_of(surface: Surface, reference: Reference, signs: Floats) -> tuple[Feature, ...]:
    """The most numerous first. `signs` turn each site's normal outwards."""
    if not (design := reference.design):
        return ()
    members = members_of(surface.from_sites(design.number), len(design.peak))
    present = np.flatnonzero([len(each) for each in members])
    _, family, counts = np.unique(design.family[present], return_inverse=True, return_counts=True)
    groups = np.argsort(np.argsort(-counts, kind="stable"))[family] + 1
    heights = surface.frame.depth_scale * design.height * signs[design.peak]
    found = (
        Feature(
            members[n], float(heights[n]), surface.frame.outward(surface.sites[design.peak[n]]), int(group)
        )
        for n, group in zip(present, groups, strict=True)
    )
    return tuple(sorted(found, key=lambda feature: feature.group))
