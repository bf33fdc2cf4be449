"""Long, fine scratches. One is like itself all along and fades in places, so only its line tells it."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rakelight.core.references.estimate import CLEAR, Estimate
from rakelight.core.references.points import deviations
from rakelight.core.references.regions import members_of
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.statistics import quantiles
from rakelight.core.surface.density import quick_tree
from rakelight.core.surface.links import widened
from rakelight.core.surface.surface import EDGE, Surface

MARKED = 4.0  # in scatters: noise goes so far too, but not along a line
NEAR, REACH = 24, 10.0  # marked sites that show a line's direction, and how many pitches away they may lie
THIN = 2.0  # in pitches: how far a site may lie beside the line of another
ALIGNED = 0.97  # cosine between the directions of one scratch
SHORTEST = 30.0  # in pitches: spans find what is shorter
CROWDED = 0.2  # share of the plain sites: with more of them marked, the marks are the surface's texture


def scratches(surface: Surface, patches: Estimate, outward: Floats, taken: Bools) -> tuple[Ints, Floats]:
    """Per site: the number of its scratch, or 0; and how far its deepest point lies off the `patches`.

    A scratch is sunk where `outward` says which way that is, and avoids the sites that are `taken`.
    """
    plain = (
        patches.known
        & ~taken
        & ~widened(surface.links, surface.borders | (surface.turning(patches.normal, 2) > EDGE / 3), 2)
    )
    deviation, number = deviations(surface, patches), np.zeros(len(plain), np.int32)
    # The scatter of a wide neighbourhood, which the scratch does not raise.
    cell = surface.level(4).cell
    noise = np.maximum(
        quantiles(patches.scatter, cell, cell.max() + 1, 0.5)[cell], np.median(patches.scatter)
    )
    low, high = (each.reduceat(deviation, surface.start[:-1]) / noise for each in (np.minimum, np.maximum))
    at, level = np.flatnonzero(plain & (np.maximum(-low, high) > MARKED)), np.zeros(len(plain))
    if SHORTEST / 2 < len(at) < CROWDED * plain.sum():
        for line in _lines(surface.sites[at] / surface.site_spacing):
            # It throws up lips, so it is on the side to which it reaches farthest.
            sites = at[line]
            extremes = low if np.sum(low[sites] ** 3 + high[sites] ** 3) < 0 else high
            sites = sites[np.abs(extremes[sites]) > MARKED]
            if (
                len(sites)
                and np.quantile(np.abs(extremes[sites]), 0.75) > CLEAR
                and extremes[sites] @ outward[sites] <= 0
            ):
                number[sites], level[sites] = number.max() + 1, (extremes * noise)[sites]
    return number, level


def _lines(places: Floats) -> list[Ints]:
    """The rows of `places`, which are in pitches, that lie along each long line."""
    gaps, near = quick_tree(places).query(places, NEAR, distance_upper_bound=REACH)
    there = np.isfinite(gaps)
    near = np.where(there, near, np.arange(len(places))[:, None])
    steps = places[near] - places[:, None]
    # Each takes the direction, of those to its neighbours, beside which most of the others lie.
    gaps = np.where(there, gaps, 0)
    beside = gaps[:, None] ** 2 - (steps / (gaps[..., None] + 1e-9) @ steps.mT) ** 2 < THIN**2
    along = beside[np.arange(len(places)), np.vecdot(beside, gaps[:, None]).argmax(axis=1)] & there
    way = np.linalg.eigh((steps * along[..., None]).mT @ steps)[1][:, :, 2]
    lined = along.sum(axis=1) > np.maximum(0.6 * there.sum(axis=1), NEAR / 6)
    joined = along & lined[:, None] & lined[near] & (np.abs(np.vecdot(way[near], way[:, None])) > ALIGNED)
    own = np.nonzero(joined)[0]
    piece = _pieces(own, near[joined], len(places))
    pieces = [each for each in members_of(piece + 1, piece.max() + 2) if len(each) > NEAR / 3]
    if not pieces:
        return []
    centres = np.array([places[each].mean(axis=0) for each in pieces])
    axes = np.array(
        [
            np.linalg.svd(places[each] - centre, full_matrices=False)[2][0]
            for each, centre in zip(pieces, centres, strict=True)
        ]
    )
    lengths = np.array([np.ptp(places[each] @ axis) for each, axis in zip(pieces, axes, strict=True)])
    # A scratch that fades, or crosses a crater, returns on the same line, and within its own length.
    steps = centres[:, None] - centres
    apart = np.linalg.norm(steps, axis=2)
    aside = np.linalg.norm(np.cross(steps, axes[:, None]), axis=2)
    same = (np.abs(axes @ axes.T) > ALIGNED) & (aside < 2 * THIN + apart / 20) & (lengths[:, None] >= lengths)
    line = _pieces(*np.nonzero(same & (apart < 1.5 * (lengths[:, None] + lengths))), len(pieces))
    return [
        np.concatenate([pieces[n] for n in np.flatnonzero(line == each)])
        for each in np.flatnonzero(np.bincount(line, lengths) > SHORTEST)
    ]


def _pieces(first: Ints, second: Ints, count: int) -> Ints:
    pieces: Ints = connected_components(
        coo_array((np.ones(len(first)), (first, second)), (count, count)), directed=False
    )[1]
    return pieces
