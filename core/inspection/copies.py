"""Telling a copy of a scan from another scan of a like part.

Two scans never share their noise. So if every point of one lies on a point of the other, more closely than
the noise would allow, they are one scan, whatever their format, order, rounding or pose.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.spatial import KDTree

from rakelight.core.scan import MILLIMETRES_PER_UNIT, Scan
from rakelight.core.support.arrays import Floats

PROBES = 1000
"""Points that must all coincide. Within the noise, two scans on one grid agree at half of theirs."""
FEWEST_POINTS = 100
"""Fewer may be the corners of a drawn model, which a scan can happen to hit."""
PATCHES, PATCH_POINTS = 100, 16
"""To measure the noise on."""
TIES = 8
"""The points of a symmetric part, such as the corners of a box, that are equally far from its middle."""


def copies_among(parts: Sequence[Scan], scan: Scan) -> list[bool]:
    """Which are the scan again. One that was cropped or thinned is known only if it has not been moved."""
    if len(scan) < FEWEST_POINTS:
        return [False] * len(parts)
    reach = _reach(scan.points)
    return [_is_copy(scan.points, part.points * _scale(part, scan), reach) for part in parts]


def _scale(part: Scan, scan: Scan) -> float:
    return MILLIMETRES_PER_UNIT[part.unit] / MILLIMETRES_PER_UNIT[scan.unit] if part.unit and scan.unit else 1


def _reach(points: Floats) -> float:
    """How near is the same point: the noise about local quadrics, but well below the spacing."""
    tree = KDTree(points, balanced_tree=False, compact_nodes=False)
    distances, rows = tree.query(_some(points, PATCHES), PATCH_POINTS)
    noise = []
    for patch in points[rows] - points[rows].mean(axis=1, keepdims=True):
        u, v, height = np.linalg.svd(patch, full_matrices=False)[2] @ patch.T
        basis = np.column_stack([np.ones_like(u), u, v, u * u, u * v, v * v])
        noise.append(np.linalg.norm(height - basis @ np.linalg.lstsq(basis, height)[0]))
    typical = np.median(noise) / np.sqrt(PATCH_POINTS - 6)
    rounding = 4 * np.finfo(np.float32).eps * np.abs(points).max()
    return float(min(max(typical, rounding), np.median(distances[:, -1]) / 10))


def _is_copy(first: Floats, second: Floats, reach: float) -> bool:
    fewer, more = sorted((first, second), key=len)
    if len(fewer) < FEWEST_POINTS:
        return False
    probes = _some(fewer, PROBES)
    if _lie_on(probes, more, reach):
        return True
    if len(fewer) != len(more):
        return False
    middle, more = fewer.mean(axis=0), more - more.mean(axis=0)
    axes = next(_frames(fewer - middle, 0), np.eye(3))
    return any(_lie_on((probes - middle) @ axes.T @ each, more, reach) for each in _frames(more, 2 * reach))


def _lie_on(probes: Floats, points: Floats, reach: float) -> bool:
    """It needs no tree, since the first few probes tell nearly every scan that is no copy."""
    near = (points[np.abs(points[:, 0] - probe[0]) <= reach] - probe for probe in probes)
    return all((np.linalg.norm(offsets, axis=1) <= reach).any() for offsets in near)


def _frames(points: Floats, slack: float) -> Iterator[Floats]:
    """Axes that move with centred points: towards the farthest, and towards the farthest from that axis."""
    for first in _farthest(points, slack):
        for second in _farthest(points - np.outer(points @ first, first), slack):
            yield np.array([first, second, np.cross(first, second)])


def _farthest(points: Floats, slack: float) -> Floats:
    """The directions of those that may be the farthest, once rounded."""
    lengths = np.linalg.norm(points, axis=1)
    rows = np.flatnonzero((lengths >= lengths.max() - slack) & (lengths > 0))
    rows = rows[np.argsort(-lengths[rows])[:TIES]]
    directions: Floats = points[rows] / lengths[rows, None]
    return directions


def _some(points: Floats, count: int) -> Floats:
    return points[np.random.default_rng(0).choice(len(points), min(count, len(points)), replace=False)]
