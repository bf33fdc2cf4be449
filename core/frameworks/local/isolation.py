"""Which rare places are marks on one face. An edge, a thread or a rim is rare too, but runs on."""

from typing import NamedTuple

import numpy as np

from rakelight.core.estimates.regions import divides_surroundings, members_of
from rakelight.core.frameworks.widths import LINKED, pooled
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.surface.links import around, components, widened
from rakelight.core.surface.surface import EDGE, Surface

RING = 2  # a mark and the ring around it hold this many times its sites
ROW = 3  # like marks that may be a design: two may be one blow of a forked tool
LARGEST_SHARE = 0.1  # share of the scan from which a place is a kind of surface, and no mark
AREA_TOLERANCE = 0.1  # the logarithm of the ratio of areas within which marks are copies of one design
ONE_FACE = 0.9  # the cosine within which the normals of a mark and its ring agree


class Faces(NamedTuple):
    """Per site."""

    normals: Floats
    """Smoothed, so that texture hardly turns them."""
    ends: Bools
    """Whether its face ends there, at an edge or a border."""


def faces_of(surface: Surface) -> Faces:
    """From the scan alone."""
    normals = np.stack([pooled(surface, each, surface.counts, 4 * LINKED) for each in surface.normals.T], 1)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30
    return Faces(normals, surface.borders | (surface.turning(normals, 1) > EDGE / 2))


def isolated(surface: Surface, faces: Faces, rare: Bools, barred: Bools, fewest: float) -> Ints:
    """Per site: the number of its mark, which is a connected set of at least `fewest` `rare` sites; or 0.

    Neither a mark nor its ring may hold a `barred` site or the end of a face. A row of like marks is design.
    """
    number, normals = components(surface.links, rare.astype(np.int32)), faces.normals
    sizes, seen, barred = np.bincount(number), np.zeros(len(number), bool), barred | faces.ends
    kept = (sizes >= fewest) & (sizes < LARGEST_SHARE * len(number)) & (np.bincount(number, barred) == 0)
    # A crease that is only just rare makes thin marks, which break off where it runs on.
    kept &= np.bincount(number, ~widened(surface.links, number == 0, 2)) > 0
    kept[0] = False
    members = members_of(number * kept[number], len(sizes))
    for n in np.flatnonzero(kept):
        sites = around(surface.links, members[n], RING * sizes[n], seen)
        mean = normals[sites].mean(axis=0)
        kept[n] = not barred[sites].any() and (normals[sites] @ mean).min() > ONE_FACE * np.linalg.norm(mean)
    found = np.flatnonzero(kept)
    kept[found] = np.sum(np.abs(np.log(sizes[found, None] / sizes[found])) < AREA_TOLERANCE, axis=1) < ROW
    if kept.any():
        kept &= ~divides_surroundings(surface, number * kept[number], len(sizes))
    marked: Ints = number * kept[number]
    return marked
