"""Motions that slide, turn or screw a surface along itself."""

import numpy as np

from rakelight.core.estimates.twins.part import Part
from rakelight.core.geometry.slippage import velocities
from rakelight.core.support.arrays import Floats, evenly

STEPS = np.outer((0.3, 0.55, 0.85, 1.2, 1.6), (1, -1)).ravel()  # in root-mean-square radii of what slides
MOST_SLIDES = 3  # independent slides, which a plane and a sphere have
HALVINGS = 12  # of a motion, after which two terms of its series are exact. SciPy's expm loops in Python
SLIPS = 0.1  # typical sine between a slide and the surface, above which it is none
HOLDS = 0.5  # share of the landed sites that a motion must lay on the surface


def motions_of_twists(twists: Floats, centres: Floats) -> Floats:
    """The 4×4 motions of following each (ω, c) about its centre for unit time."""
    generators = np.zeros((*twists.shape[:-1], 4, 4))
    generators[..., :3, :3] = np.cross(np.eye(3), twists[..., None, :3])
    generators[..., :3, 3] = twists[..., 3:] - np.cross(twists[..., :3], centres)
    # Points on one line turn about it at any rate, which the series cannot follow. They stay in place.
    generators[np.linalg.norm(twists[..., :3], axis=-1) > 2**HALVINGS] = 0
    motions: Floats = np.eye(4) + generators / 2**HALVINGS @ (np.eye(4) + generators / 2 ** (HALVINGS + 1))
    for _ in range(HALVINGS):
        motions = motions @ motions
    return motions


def whole_slides(part: Part) -> list[Floats]:
    """Up to two sets of long steps: along the part's weaker slides, and along its best one.

    They are kept apart because a groove all round a tube is like itself under one slide, and not the other.
    """
    surface = part.surface
    rows = evenly(np.arange(len(surface.sites)), 4000)
    centre = surface.sites[rows].mean(axis=0)
    twists, slips = velocities(surface.sites[rows] - centre, surface.normals[rows])
    twists = twists[:MOST_SLIDES][np.median(slips[:MOST_SLIDES], axis=1) < SLIPS]
    if not len(twists):
        return []
    motions = motions_of_twists((twists[:, None] * STEPS[:, None]).reshape(-1, 6), centre)
    best = np.arange(len(motions)) < len(STEPS)
    for count, reach, share in ((200, 4, HOLDS / 2), (800, 0, HOLDS)):
        motions = part.fitted(motions, evenly(rows, count), reach)
        landed, agreed = part.tried(motions, evenly(rows, count + 200))
        good = agreed.sum(axis=1) > share * np.maximum(landed.sum(axis=1), 0.2 * landed.shape[1])
        motions, best = motions[good], best[good]
        if not len(motions):
            break
    return [motions[each] for each in (~best, best) if each.any()]
