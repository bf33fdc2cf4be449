"""The plane that the rest of a scan stands on: a table, or a face of the part."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull, KDTree, QhullError

from rakelight.core.geometry.forms import largest_plane
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Floats

SAMPLE_SIZE = 5_000
PLANES = 4
"""The largest planes that are tried, since faces of the part may be larger than the table."""
SEARCH_BAND = 0.004
"""Half the thickness of a plane until its scatter is known, as a share of the scan's size."""
NEIGHBOURS = 8
"""The distance to the last of these tells how much surface a point stands for."""
LEAST_SHARE = 0.05
"""Of the scan, for the table and for the part."""
MOST_BELOW = 0.1
"""Points under the table, such as the floor or reflections, for each point of the part."""
LEAST_HEIGHT = 0.01
"""Of the part, as a share of the scan's size: anything lower is a mark on a flat sheet."""
MOST_JUST_ABOVE = 0.15
"""The area within one thickness above the table, as a share of its own. A part's foot has little. A curved
face leaves its tangent plane gradually, and has at least √2 − 1, less what its borders cut off."""
LEAST_AROUND = 0.25
"""Of the table, seen beside the part. A part's own flat underside has none."""
MOST_OVERHANG = 0.8
"""Of the part, beyond the table's edge. A cap's wall, seen from one side, lies all beyond its flat top."""
REACH = 2
"""In radii of the table. What lies further out, such as a wall, says nothing about it."""
FOOT = 10
"""The percentile of the part's heights that stands for its lowest, whatever strays there are."""


class Support(NamedTuple):
    """up · x = level, within `band` to either side."""

    up: Floats
    level: float
    band: float


def support_of(scan: Scan, searched: int = SAMPLE_SIZE) -> Support | None:
    """A large plane that has the part close on one side, and reaches out around it.

    It is sought among so many `searched` points. Few are enough if the part does not run into it.
    """
    rng = np.random.default_rng(0)
    points = scan.points[rng.choice(len(scan), min(len(scan), SAMPLE_SIZE), replace=False)]
    left, tables = points, list[Support]()
    for _ in range(PLANES):
        if len(left) < max(3, LEAST_SHARE * len(points)):
            break
        size = float(np.linalg.norm(np.ptp(np.percentile(points, [1, 99], axis=0), axis=0)))
        plane, band = largest_plane(left[:searched], SEARCH_BAND * size, rng)
        origin, axes = plane.centre, np.r_[np.linalg.svd(plane.axis[None])[2][1:], plane.axis[None]]
        local = _around((points - origin) @ axes.T, band)
        if np.count_nonzero(local[:, 2] < -band) > np.count_nonzero(local[:, 2] > band):
            axes, local = -axes, -local
        another = all(abs(each.up @ axes[2]) < np.sqrt(0.5) for each in tables)
        if another and _carries_a_part(local, band, size) and _faces_scanner(scan, origin, axes[2]):
            tables.append(Support(axes[2], origin @ axes[2], band))
        left = left[np.abs((left - origin) @ axes[2]) > band]
    if not tables:
        return None
    # A wall may pass for a table too. The part is what is clear of them all, and it comes nearest to its own.
    heights = np.array([points @ up - level - band for up, level, band in tables])
    part = heights[:, (heights > 0).all(axis=0)]
    return tables[int(np.percentile(part, FOOT, axis=1).argmin()) if part.size else 0]


def _around(local: Floats, band: float) -> Floats:
    """The points over and under the plane z = 0, without the room far beyond its edges."""
    on_plane = np.abs(local[:, 2]) <= band
    if not on_plane.any():
        return local
    radii = np.linalg.norm(local[:, :2] - np.median(local[on_plane, :2], axis=0), axis=1)
    return np.asarray(local[radii <= REACH * np.percentile(radii[on_plane], 90)])


def _carries_a_part(local: Floats, band: float, size: float) -> bool:
    """Whether the plane z = 0 of the points `local` is a table."""
    heights = local[:, 2]
    table, part = local[np.abs(heights) <= band], local[heights > band]
    if len(table) < LEAST_SHARE * len(local) or len(part) < max(3, LEAST_SHARE * len(local)):
        return False
    if np.count_nonzero(heights < -band) > MOST_BELOW * len(part):
        return False
    if np.median(part[:, 2]) < max(LEAST_HEIGHT * size, 2 * band):
        return False
    if np.percentile(part[:, 2], FOOT) > np.linalg.norm(np.ptp(part, axis=0)):
        return False  # It is further from the plane than its own size, and so does not stand on it.
    if _share_beside(table, part) < LEAST_AROUND or _share_beside(part, table) > MOST_OVERHANG:
        return False
    tree, foot, last = KDTree(local), part[part[:, 2] <= 3 * band], [min(NEIGHBOURS, len(local))]
    just_above, own = (np.sum(tree.query(each, last)[0] ** 2) for each in (foot, table))
    return bool(just_above <= MOST_JUST_ABOVE * own)


def _share_beside(points: Floats, others: Floats) -> float:
    """Of `points`, outside the convex outline of `others` as seen along z."""
    try:
        sides = ConvexHull(others[:, :2]).equations
    except QhullError:  # A sheet on its edge covers nothing.
        return 1
    return float((points[:, :2] @ sides[:, :2].T + sides[:, 2] > 0).any(axis=1).mean())


def _faces_scanner(scan: Scan, origin: Floats, up: Floats) -> bool:
    """False where the supposed part is a hollow behind the plane."""
    return scan.viewpoint is None or bool((scan.viewpoint[:3] - scan.viewpoint[3] * origin) @ up > 0)
