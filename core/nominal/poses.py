"""Rough poses from anywhere, by voting with point pair features (Drost et al., 2010)."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from rakelight.core.estimates.matching import rigid
from rakelight.core.nominal.model import Samples
from rakelight.core.support.arrays import Floats, Ints
from rakelight.core.support.kernels import in_chunks, inner, kernel
from rakelight.core.surface.links import dot, quick_tree
from rakelight.core.surface.normals import frames_of, tangent_planes
from rakelight.core.surface.thinning import spread_out

KEYS, MOST_KEYS = 900, 3000  # squares that tile the smaller surface, and at most the larger
VOTERS = 60  # key points of the scan that each propose poses
TURNS = 30  # bins of a whole turn; the other angles have bins as wide
LENGTHS = 64  # bins of distance, each as long as the key points are apart
CROWD = 48  # pairs that vote from one bin: a common shape, such as two points of a plane, says little
BROAD = 24  # points, a third of the key spacing apart, under the plane from which a place stands out


class Keys(NamedTuple):
    """Key points, each with axes whose last row is its normal."""

    points: Floats
    axes: Floats


class Landmarks(NamedTuple):
    """What is matched of a surface."""

    even: Keys
    salient: Keys
    """Where it stands out most. On a nearly flat sheet only these tell poses apart."""
    standing: Ints
    """The samples, thinned, from those that stand out most to those that do least."""
    outline: Ints
    """Those at the edge of what was scanned, which alone hold a flat face in place."""


def key_spacing(scan: Samples, model: Samples) -> float:
    small, large = sorted((scan.area, model.area))
    return float(np.sqrt(max(small / KEYS, large / MOST_KEYS)))


def landmarks_of(samples: Samples, spacing: float) -> Landmarks:
    order = np.random.default_rng(0).permutation(len(samples.points))
    fine = order[spread_out(samples.points[order], spacing / 4)]
    points = samples.points[fine]
    near = quick_tree(points).query(points, list(range(1, min(BROAD, len(points)) + 1)))[1]
    normals = tangent_planes(points, near)[0]
    away = points - points[near].mean(axis=1)
    order = np.argsort(-np.abs(np.vecdot(away, normals)), kind="stable")
    outline = fine[np.argsort(-np.vecdot(away, away), kind="stable")[: 1 + len(fine) // 8]]
    top = order[: 1 + len(order) // 8]
    top, even = top[spread_out(points[top], spacing * 0.8)], fine[spread_out(points, spacing * 0.8)]
    return Landmarks(
        Keys(samples.points[even], frames_of(samples.normals[even])),
        Keys(points[top], frames_of(normals[top])),
        fine[order],
        outline,
    )


def voted(scan: Keys, model: Keys, spacing: float) -> Floats:
    """For each voter, either way up: the motion that lays most of its pairs on like pairs of the model."""
    bins, angles = _pairs(model, spacing)
    rows = np.random.default_rng(0).permutation(bins.size).astype(np.int32)
    table = _table(bins.ravel(), angles.ravel(), rows, len(model.points))
    voters = np.unique(np.linspace(0, len(scan.points) - 1, VOTERS).astype(int))
    axes = np.r_[scan.axes[voters], scan.axes[voters] * np.array([[1], [-1], [-1]])]
    voting = Keys(np.tile(scan.points[voters], (2, 1)), axes)
    best = np.empty((len(axes), 2), np.int64)
    in_chunks(_vote, len(axes), voting, scan, table, len(model.points), spacing, best)
    spins = Rotation.from_rotvec(np.outer(2 * np.pi * best[:, 1] / TURNS, (0, 0, 1))).as_matrix()
    return rigid(model.axes[best[:, 0]].mT @ spins @ axes, voting.points, model.points[best[:, 0]])


def principal(scan: Samples, model: Samples) -> Floats:
    """The motions that lay principal axes on each other, which is right if both show the same surface."""
    own, other = (np.linalg.eigh(np.cov(each.points.T))[1] for each in (scan, model))
    turns = other @ Rotation.create_group("O").as_matrix() @ own.T
    turns *= np.linalg.det(turns)[:, None, None]
    return rigid(turns, scan.points.mean(axis=0), model.points.mean(axis=0))


def _pairs(keys: Keys, spacing: float) -> tuple[Ints, Floats]:
    shape = len(keys.points), len(keys.points)
    bins, angles = np.empty(shape, np.int32), np.empty(shape, np.float32)
    in_chunks(_describe, len(bins), keys, spacing, bins, angles)
    return bins, angles


class _Table(NamedTuple):
    """A row per bin: pairs of the model, by their first point and their angle about its normal."""

    size: Ints
    first: Ints
    angle: Floats


@inner
def _pair(own: Keys, i: int, others: Keys, j: int, spacing: float) -> tuple[int, float]:
    """The bin of a pair, whichever way the second normal points, or −1; and its angle, in bins of a turn."""
    axes, points, normal = own.axes[i], others.points, others.axes[j]
    x = dot(axes, 0, points, j) - dot(axes, 0, own.points, i)
    y = dot(axes, 1, points, j) - dot(axes, 1, own.points, i)
    z = dot(axes, 2, points, j) - dot(axes, 2, own.points, i)
    length, unit = np.sqrt(x * x + y * y + z * z), TURNS / (2 * np.pi)
    if not 2 * spacing < length < LENGTHS * spacing:
        return -1, 0.0
    rise = abs(dot(normal, 2, points, j) - dot(normal, 2, own.points, i)) / length
    # Right angles and parallels, which parts are full of, fall in the middle of a bin.
    number = int(length / spacing) * 16 + int(np.arcsin(min(max(z / length, -1.0), 1.0)) * 14 / np.pi + 7.5)
    number = number * 8 + int(np.arcsin(min(rise, 1.0)) * 14 / np.pi + 0.5)
    number = number * 8 + int(np.arccos(min(abs(dot(axes, 2, normal, 2)), 1.0)) * 14 / np.pi + 0.5)
    return number, np.arctan2(y, x) * unit


@kernel
def _describe(first: int, last: int, keys: Keys, spacing: float, bins: Ints, angles: Floats) -> None:
    for i in range(first, last):
        for j in range(len(keys.points)):
            bins[i, j], angles[i, j] = _pair(keys, i, keys, j, spacing)


@kernel
def _table(bins: Ints, angles: Floats, rows: Ints, keys: int) -> _Table:
    size = LENGTHS * 16 * 8 * 8
    table = _Table(
        np.zeros(size, np.int32), np.empty((size, CROWD), np.int32), np.empty((size, CROWD), np.float32)
    )
    for row in rows:
        number = bins[row]
        if number >= 0 and table.size[number] < CROWD:
            table.first[number, table.size[number]] = row // keys
            table.angle[number, table.size[number]] = angles[row]
            table.size[number] += 1
    return table


@kernel
def _vote(
    first: int, last: int, voters: Keys, scan: Keys, table: _Table, keys: int, spacing: float, best: Ints
) -> None:
    for i in range(first, last):
        votes, most = np.zeros((keys, TURNS), np.int32), -1
        best[i, 0] = best[i, 1] = 0
        for j in range(len(scan.points)):
            number, angle = _pair(voters, i, scan, j, spacing)
            for n in range(table.size[number] if number >= 0 else 0):
                key, turn = (
                    table.first[number, n],
                    int(table.angle[number, n] - angle + 2 * TURNS + 0.5) % TURNS,
                )
                votes[key, turn] += 1
                if votes[key, turn] > most:
                    most, best[i, 0], best[i, 1] = votes[key, turn], key, turn
