"""Long, fine scratches. One matches itself all along and fades in places, so its line is traced."""

import numpy as np

from rakelight.core.estimates.estimate import SIGNIFICANT, Estimate
from rakelight.core.marks.table import Kind, Proposal
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.statistics import quantiles
from rakelight.core.surface.links import as_matrix, quick_tree
from rakelight.core.surface.surface import Surface

MARKED = 4.0  # in scatters: noise goes so far too, but not along a line
NEAR, REACH = 24, 10.0  # marked sites that show a line's direction, and how many pitches away they may lie
THIN = 2.0  # in pitches: how far a site may lie beside the line of another
MOST_LINES = 60  # lines that are followed
ALIGNED = 0.9  # cosine between the directions of one scratch
SHORTEST = 30.0  # in pitches: spans find what is shorter
WHOLE = 0.9  # share of a line: with so much of it in one region, spans have found it
CROWDED = 0.2  # share of the plain sites: with more of them marked, the marks are the surface's texture


def scratches(
    surface: Surface, patches: Estimate, deviation: Floats, outward: Floats, plain: Bools, spanned: Ints
) -> Proposal:
    """Among the `plain` sites. Their level is how far each one's deepest point lies off the `patches`.

    A scratch is sunk where `outward` says which way that is.
    """
    number = np.zeros(len(plain), np.int32)
    # The scatter of a wide neighbourhood, which the scratch does not raise.
    # The edge of a noisier area is a line too, so the noisiest of the cells around counts.
    _, cell, links = surface.level(4)
    typical = quantiles(patches.scatter, cell, cell.max() + 1, 0.5)
    around = as_matrix(links).multiply(typical).max(axis=1).toarray().ravel()
    noise = np.maximum(np.maximum(typical, around)[cell], np.median(patches.scatter))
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
                and np.quantile(np.abs(extremes[sites]), 0.75) > SIGNIFICANT
                and extremes[sites] @ outward[sites] <= 0
            ):
                number[sites], level[sites] = number.max() + 1, (extremes * noise)[sites]
    return Proposal.of_heights(
        Kind.LINE, _unspanned(number, spanned), level, np.abs(level) / noise
    ).measured_from(patches)


def _unspanned(scratch: Ints, found: Ints) -> Ints:
    """The scratches that spans have not found whole, and those that cross them, numbered anew.

    `found` numbers the spans' regions, which measure a scratch better than its single points do.
    """
    at = np.flatnonzero(scratch)
    regions, region = np.unique(found[at], return_inverse=True)
    shared = np.zeros((scratch.max() + 1, len(regions)), int)
    np.add.at(shared, (scratch[at], region), 1)
    touched = shared[:, regions > 0]
    kept = touched.max(axis=1, initial=0) < WHOLE * shared.sum(axis=1)
    kept |= (touched[:, touched[kept].any(axis=0)] > 0).any(axis=1)
    numbers: Ints = (np.cumsum(kept) * kept).astype(np.int32)[scratch]
    return numbers


def _lines(places: Floats) -> list[Ints]:
    """The rows of `places`, which are in pitches, that lie along each long line."""
    ways, support = _directions(places)
    free, untried, lines = np.ones(len(places), bool), support > 0, []
    for _ in range(MOST_LINES):
        if not untried.any():
            break
        seed = int(np.argmax(support * untried))
        line = _followed(places, ways, free & (support > 0), free, seed)
        untried[line] = untried[seed] = False
        if len(np.unique(np.floor(places[line] @ ways[seed] / 2))) > SHORTEST / 2:
            lines.append(line)
            free[line] = False
    return lines


def _directions(places: Floats) -> tuple[Floats, Floats]:
    """Per place: the way of the line through it, and how well its neighbours keep to that; or 0."""
    gaps, near = quick_tree(places).query(places, NEAR, distance_upper_bound=REACH)
    there = np.isfinite(gaps)
    steps = places[np.where(there, near, np.arange(len(places))[:, None])] - places[:, None]
    gaps = np.where(there, gaps, 0)
    # Of the ways to its neighbours, that beside which most of the others lie.
    beside = gaps[:, None] ** 2 - (steps / (gaps[..., None] + 1e-9) @ steps.mT) ** 2 < THIN**2
    along = beside[np.arange(len(places)), np.vecdot(beside, gaps[:, None]).argmax(axis=1)] & there
    lined = along.sum(axis=1) > np.maximum(0.7 * there.sum(axis=1), NEAR / 6)
    return np.linalg.eigh((steps * along[..., None]).mT @ steps)[1][:, :, 2], lined * np.vecdot(along, gaps)


def _followed(places: Floats, ways: Floats, lined: Bools, free: Bools, seed: int) -> Ints:
    """The `free` places on a curve that is refitted to the `lined` ones, ever farther from the seed.

    A scratch that fades, or crosses a crater, returns on the same curve within its own length.
    """
    t = (places - places[seed]) @ ways[seed]
    curve, ends = places[seed] + t[:, None] * ways[seed], np.zeros(2)
    lined = lined & (np.abs(ways @ ways[seed]) > ALIGNED)
    while True:
        reach, aside = max(np.ptp(ends), REACH), np.linalg.norm(places - curve, axis=1)
        beyond = np.maximum(np.maximum(ends[0] - t, t - ends[1]), 0)
        on = lined & (beyond < reach) & (aside < THIN + beyond / 20)
        if on.sum() < NEAR / 6 or np.ptp(t[on]) < np.ptp(ends) + 1:
            return np.flatnonzero(free & (beyond == 0) & (aside < THIN))
        ends = np.array([t[on].min(), t[on].max()])
        terms = np.vander(t / np.ptp(ends), 3 if np.ptp(ends) > SHORTEST else 2)
        curve = terms @ np.linalg.lstsq(terms[on], places[on])[0]
