"""Steps, turns and mirrors that lay the part's features on each other.

One look-alike proves nothing, since hail has many. A motion counts only if features all over the part agree.
"""

import numpy as np

from rakelight.core.estimates.matching import compare_all, moved, rigid
from rakelight.core.estimates.twins.part import Part
from rakelight.core.support.arrays import Bools, Floats, Ints, evenly
from rakelight.core.surface.links import averaged, widened
from rakelight.core.surface.normals import frames_of

PROBES = 6  # featured places whose twins are searched for
SIMILAR_PLACES = 160  # places with the most similar shape, that each is laid on
ANGLES = 36  # turns about the normal at which it is, each also mirrored
SHORTLIST = 24  # of those, that are fitted
AROUND = 150  # featured nodes that make up a probe's surroundings
LEAST_AGREEING = 4  # separate features: two marks can always be swapped, and a third may lie between
SPECK = 2  # featured nodes in a cell that are no feature yet
MOST_OF_A_FEATURE = 0.75  # the share of it that must agree, for it to vouch for a motion
SHARE = 0.3  # of the features that land on the scan
WHOLE = 0.8  # with this share of all the surface agreeing, fewer will do: the others are damage
MOST_MOTIONS = 24  # motions that are kept


def proposals(part: Part) -> Floats:
    """4×4 motions that may be symmetries."""
    nodes = _nodes(part)
    if len(nodes) < AROUND / 2:
        return np.zeros((0, 4, 4))
    return np.concatenate([_mirrors(part), _searched(part, nodes)])


def symmetries(part: Part, proposed: Floats, marks: Ints) -> Floats:
    """Those that hold, and their products. `marks` numbers each region that stands out, with its margin."""
    nodes = _nodes(part)
    _, feature, sizes = np.unique(_features(part, marks, nodes), return_inverse=True, return_counts=True)
    counted = (sizes[feature] > SPECK) | (marks[nodes] > 0)
    nodes = nodes[counted]
    if not len(proposed) or len(np.unique(feature[counted])) < LEAST_AGREEING:
        return np.zeros((0, 4, 4))
    judge = _Judge(part, marks, evenly(nodes, 1500))
    found = judge.best(proposed, np.zeros((0, 4, 4)))
    for _ in range(2 * bool(len(found))):
        some = np.concatenate([found[:4], np.linalg.inv(found[:4])])
        products = np.concatenate([np.linalg.inv(found), (some[:, None] @ found[:8]).reshape(-1, 4, 4)])
        found = judge.best(products, found)
    return found


def _nodes(part: Part) -> Ints:
    nodes = part.surface.level(1).sites
    return nodes[part.telling[nodes]]


def _features(part: Part, marks: Ints, sites: Ints) -> Ints:
    """A number for the feature that each site is in: its mark, or else a small cell of the surface."""
    return np.where(marks[sites] > 0, -marks[sites], part.surface.level(3).cell[sites])


class _Judge:
    """Fits motions to the whole part, and keeps those that its features vouch for."""

    def __init__(self, part: Part, marks: Ints, rows: Ints) -> None:
        self._part, self._rows = part, rows
        self._featured = widened(part.surface.links, part.telling) | (marks > 0)
        feature = np.unique(_features(part, marks, rows), return_inverse=True)[1]
        self._members = np.eye(feature.max() + 1, dtype=np.float32)[feature]
        # Damage may hold most of the featured surface, but it is few of the features.
        self._fit = np.r_[
            evenly(rows[np.unique(feature, return_index=True)[1]], 200),
            evenly(rows, 150),
            evenly(np.arange(len(marks)), 50),
        ]
        self._everywhere = evenly(np.arange(len(marks)), 200)

    def best(self, proposed: Floats, known: Floats) -> Floats:
        """The `known` motions and the good ones of those `proposed`, best first."""
        proposed = distinct(self._part, proposed, known, self._rows)
        if len(proposed):
            proposed = distinct(self._part, self._part.fitted(proposed, self._fit), known, self._rows)
        motions = np.concatenate([known, proposed])
        offset, twin = compare_all(self._part.target, self._part.movers, motions, self._rows)
        # A speck of texture agrees with plain surface by chance, but seldom lands on another speck.
        alike = (np.abs(offset) < self._part.tolerance[self._rows]) & self._featured[twin]
        landed, agreed = np.isfinite(offset) @ self._members, alike @ self._members
        there = landed > self._members.sum(axis=0) / 2
        votes = np.sum(there & (agreed > MOST_OF_A_FEATURE * landed), axis=1)
        whole = self._part.tried(motions, self._everywhere)[1].mean(axis=1) > WHOLE
        good = (votes >= max(LEAST_AGREEING, there.shape[1] / 10)) & (
            whole | (votes > SHARE * there.sum(axis=1))
        )
        merit = votes / np.sqrt(np.maximum(there.sum(axis=1), 1))
        kept: Floats = motions[good][np.argsort(-merit[good], kind="stable")[:MOST_MOTIONS]]
        return kept


def distinct(part: Part, motions: Floats, known: Floats, rows: Ints) -> Floats:
    """Those that differ, at the `rows`, from the known ones, from each other and from staying in place."""
    spots = part.surface.sites[evenly(rows, 8)]
    images = moved(np.concatenate([np.eye(4)[None], known, motions]), spots).reshape(-1, spots.size)
    gaps = np.linalg.norm(images[:, None] - images, axis=2) / np.sqrt(len(spots))
    repeated = np.tril(gaps < 3 * part.surface.site_spacing, -1).any(axis=1)
    new: Floats = motions[~repeated[1 + len(known) :]]
    return new


def _mirrors(part: Part) -> Floats:
    """In the principal planes of the sites, and the half turns about their axes."""
    sites, area = part.surface.sites, np.minimum(part.surface.area, 4 * part.surface.site_spacing**2)
    centre, axes = np.average(sites, axis=0, weights=area), np.linalg.eigh(np.cov(sites.T, aweights=area))[1]
    signs = np.r_[1 - 2 * np.eye(3), 2 * np.eye(3) - 1]
    rows = evenly(np.arange(len(sites)), 400)
    return part.fitted(rigid(axes * signs[:, None] @ axes.T, centre, centre), rows, reach=6)


def _searched(part: Part, nodes: Ints) -> Floats:
    """For a few of the featured `nodes`, the motions that lay their surroundings on other places."""
    sites, pitch = part.surface.sites, part.surface.site_spacing
    shapes, normals = _shapes(part)
    turns = np.linspace(0, 2 * np.pi, ANGLES, endpoint=False)
    spins = np.zeros((2, ANGLES, 3, 3))
    spins[:, :, 0, :2], spins[:, :, 1, :2] = (
        np.c_[np.cos(turns), -np.sin(turns)],
        np.c_[np.sin(turns), np.cos(turns)],
    )
    spins[:, :, 2, 2], spins[1, :, :, 0] = 1, -spins[1, :, :, 0]
    found, rows = [], []
    for probe in nodes[np.linspace(0, len(nodes), 2 * PROBES + 1).astype(int)[1::2]]:
        gaps = np.linalg.norm(sites[nodes] - sites[probe], axis=1)
        order = np.argsort(gaps)
        around, unlike = nodes[order[:AROUND]], np.linalg.norm(shapes[nodes] - shapes[probe], axis=1)
        alike = nodes[np.argsort(np.where(gaps > 4 * pitch, unlike, np.inf))[:SIMILAR_PLACES]]
        turned = frames_of(normals[alike])[:, None].mT @ (
            spins.reshape(-1, 3, 3) @ frames_of(normals[[probe]])
        )
        motions = rigid(turned, sites[probe], sites[alike, None]).reshape(-1, 4, 4)
        for count, kept in ((5, len(motions) // 12), (32, 4 * SHORTLIST)):
            motions = motions[np.argsort(_misfit(part, motions, evenly(around[::-1], count)))[:kept]]
        near = evenly(around, 48)
        motions = part.fitted(motions, near)
        landed, agreed = part.tried(motions, evenly(nodes[order[: 4 * AROUND]], 96))
        share = agreed.sum(axis=1) / (landed.sum(axis=1) + 20)
        found.append(
            motions[np.argsort(-share, kind="stable")[:SHORTLIST][: np.count_nonzero(share > SHARE)]]
        )
        rows.append(np.tile(np.resize(evenly(nodes[order[: 4 * AROUND]], 96), 96), (len(found[-1]), 1)))
    motions = np.concatenate(found)
    return part.fitted(motions, np.concatenate(rows), reach=0.5) if len(motions) else motions


def _misfit(part: Part, motions: Floats, rows: Ints) -> Floats:
    """Of motions that may be a pitch off: by distance, by normal, and by landing on features."""
    offset, twin = compare_all(part.target, part.movers, motions, rows)
    plain: Bools = ~part.telling[twin]
    normals = part.surface.normals
    cosines = np.vecdot(normals[rows] @ motions[:, :3, :3].mT, normals[twin])
    cost = np.abs(offset) / part.surface.site_spacing + np.sqrt(np.abs(1 - cosines)) + plain / 3
    costs: Floats = np.fmin(cost, 1).sum(axis=1)
    return costs


def _shapes(part: Part) -> tuple[Floats, Floats]:
    """Per site: how the surface around it rises and spreads at three widths; and its smoothed normal."""
    level, surface = part.surface.level(1), part.surface
    points, normals = surface.sites[level.sites], surface.normals[level.sites]
    columns, shapes, ones = np.c_[points, normals], [], np.ones(len(points))
    for width, rounds in enumerate((1, 3, 8)):
        columns = averaged(level.links, columns, ones, rounds)
        shift, mean = columns[:, :3] - points, columns[:, 3:]
        if not width:
            smooth = mean / (np.linalg.norm(mean, axis=1, keepdims=True) + 1e-30)
        shapes += [np.vecdot(shift, smooth), np.linalg.norm(mean, axis=1), np.vecdot(mean, normals)]
    table = np.stack(shapes, axis=1)
    table /= table[part.telling[level.sites]].std(axis=0) + 1e-30
    return table[level.cell], smooth[level.cell]
