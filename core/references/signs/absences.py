"""A gap in a regular pattern. A missing rivet leaves plain surface, so only the pattern's steps show it."""

import numpy as np

from rakelight.core.references.estimate import AGREED
from rakelight.core.references.matching import compare_all, moved
from rakelight.core.references.repeats.part import Part
from rakelight.core.support.arrays import Floats, evenly
from rakelight.core.surface.links import components

NODES = 12_000  # that are compared, at most
HOLDS = 0.85  # share of the surface that a step of the pattern lays on itself; of the features, its square
STEP_TOLERANCE = 0.3  # relative difference between what a step forwards and a step back lead to
LEAST_GAP_NODES = 3  # linked nodes in a gap


def absences(part: Part, motions: Floats) -> Floats:
    """How far a site is off, where steps of the pattern lead forwards and back to like surface that it lacks.

    Beyond the end of a row, they do so only one way.
    """
    surface = part.surface
    level = next(each for each in surface.levels[1:] if len(each.sites) <= NODES)
    spots = surface.sites[evenly(level.sites, 20)]
    images = moved(motions, spots)
    lengths, rounds = (
        np.linalg.norm(each, axis=2).mean(axis=1)
        for each in (images - spots, moved(motions @ motions, spots) - spots)
    )
    # A mirror or a half turn leads forwards and back to the same place.
    steps = motions[(rounds > lengths / 2) & (np.linalg.det(motions) > 0)]
    if not len(steps):
        return np.zeros(len(surface.sites))
    there, back = (
        compare_all(part.target, part.movers, each, level.sites).offset
        for each in (steps, np.linalg.inv(steps))
    )
    tolerance, featured = AGREED * part.tolerance[level.sites], part.featured[level.sites]
    landed, agreed = np.isfinite(there), np.abs(there) < tolerance
    holds = agreed.sum(axis=1) > HOLDS * landed.sum(axis=1)
    holds &= (agreed @ (1.0 * featured) > HOLDS**2 * (landed @ (1.0 * featured))) & (
        landed.mean(axis=1) > 0.5
    )
    sizes = np.abs(there + back) / 2
    lacking = (sizes > tolerance) & (np.abs(there - back) < STEP_TOLERANCE * sizes) & holds[:, None]
    absent = lacking.any(axis=0)
    gap = components(level.links, absent.astype(np.int32))
    heights: Floats = np.max(sizes, axis=0, where=lacking, initial=0) * (
        absent & (np.bincount(gap)[gap] >= LEAST_GAP_NODES)
    )
    return heights[level.cell]
