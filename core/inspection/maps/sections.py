"""Sections as they are shown."""

import numpy as np

from rakelight.core.defects.defect import Section
from rakelight.core.defects.plane_section import PlaneSection
from rakelight.core.support.arrays import Floats

DOUBLING_BACK = 1.05
"""The way that a line travels along the cut, over its width, from which it is seen to run back."""
STEEP = 0.3
"""The height of the reference over the cut's width, from which the form swamps a defect."""
WALL = 0.05
"""The same for the stretches of the reference that rise more than they run."""


def curves(section: Section) -> Floats:
    """(2 + twins, n, 2): the scan, the reference and each twin, as lines in the section's plane."""
    heights = np.array([section.scan, section.reference, *section.twins])
    lines = np.stack([np.broadcast_to(section.distance, heights.shape), heights], axis=-1)
    if isinstance(section, PlaneSection):
        lines[1:, :, 0] -= section.offsets * section.outwards[:, 0]
    return lines


def turns_a_corner(section: Section) -> bool:
    """Whether a line of it runs back or up a wall, which exaggerated heights would make a scribble."""
    for line in curves(section)[:2]:
        along = line[np.isfinite(line).all(axis=1), 0]
        if len(along) > 1 and np.abs(np.diff(along)).sum() > DOUBLING_BACK * np.ptp(along):
            return True
    reference = curves(section)[1]
    if len(form := reference[np.isfinite(reference).all(axis=1)]) < 2:
        return False
    (width, height), (run, rise) = np.ptp(form, axis=0), np.abs(np.diff(form, axis=0)).T
    return bool(height > STEEP * width or rise[rise > run].sum() > WALL * width)


def without_form(section: Section) -> Section:
    """Distances from the reference, along it, so that the shape of the part does not swamp them."""
    distance, offsets = section.distance, section.scan - np.array([section.reference, *section.twins])
    if isinstance(section, PlaneSection) and (known := np.isfinite(distance)).any():
        scan, reference = curves(section)[:2, known]
        steps = np.linalg.norm(np.diff(np.where(np.isnan(reference), scan, reference), axis=0), axis=1)
        travelled, distance, offsets = np.r_[0, np.cumsum(steps)], distance.copy(), section.offsets
        distance[known] = travelled - travelled[np.linalg.norm(scan, axis=1).argmin()]
    return Section(distance, offsets[0], 0 * offsets[0], tuple(offsets[0] - offsets[1:]))
