"""A scan from one side: all of its surface faces the scanner."""

import numpy as np

from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.surface.links import as_matrix, components, quick_tree
from rakelight.core.surface.pieces import PARALLEL
from rakelight.core.surface.surface import Surface

PROBES = 2000  # sites that are asked whether other surface lies on their ray
BEHIND = 4.0  # in pitches along a ray: farther surface is another layer
LAYERED = 0.08  # share of the sites that may have such a neighbour at the outlines of one view
GRAZING = 0.3  # cosine to the ray below which a noisy normal may point away from the scanner


def _sightlines(surface: Surface, scan: Scan) -> Floats | None:
    """Per site, the unit vector towards the scanner, if no ray of it meets the surface twice.

    A file that does not say where the scanner was is tried along its z axis.
    """
    frame, view = surface.frame, np.array([0, 0, 1.0, 0]) if scan.viewpoint is None else scan.viewpoint
    towards = frame.inward(view[:3] / view[3]) - surface.sites if view[3] else view[None, :3] @ frame.axes
    ranges = np.linalg.norm(towards, axis=1, keepdims=True) + 1e-30
    rays = np.broadcast_to(towards / ranges, surface.sites.shape)
    along = ranges[:, 0] if view[3] else np.vecdot(surface.sites, rays)
    image = rays if view[3] else surface.sites - along[:, None] * rays
    some = np.arange(0, len(along), 1 + len(along) // PROBES)
    near = quick_tree(image).query(image[some], 4)[1]
    layered = np.abs(along[near] - along[some, None]).max(axis=1) > BEHIND * surface.pitch[some]
    return rays if layered.mean() < LAYERED else None


def facing(surface: Surface, scan: Scan) -> Surface:
    """With all normals of one view to one side, also on faces that a shadow parts from the rest.

    Samples of a mesh also bring the errors of its facets.
    """
    surface = surface if scan.facet_errors is None else surface.faceted(scan.facet_errors)
    rays = _sightlines(surface, scan)
    if rays is None:
        return surface
    cosines = np.vecdot(surface.normals, rays)
    cosines *= np.where(np.bincount(surface.piece, cosines) < 0, -1, 1)[surface.piece]
    away = (cosines < -GRAZING) | ((cosines < 0) & (surface.smoothed(cosines, 2) < 0))
    return surface.turned(np.where(away & ~_continuing(surface, away), -1.0, 1.0))


def _continuing(surface: Surface, away: Bools) -> Bools:
    """Per site: whether its stretch of those facing `away` goes on smoothly from the rest.

    Then its side is right, and the view is wrong: a scan may have been turned since it was taken.
    """
    if not away.any():
        return away
    stretch, at = components(surface.links, away.astype(np.int32)), np.flatnonzero(away)
    rows, others = as_matrix(surface.links)[at].nonzero()
    own, others = at[rows][~away[others]], others[~away[others]]
    smooth = np.vecdot(surface.normals[own], surface.normals[others]) > PARALLEL
    continuing: Bools = (np.bincount(stretch[own], smooth - 1 / 2, stretch.max() + 1) > 0)[stretch]
    return continuing
