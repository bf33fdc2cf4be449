"""Telling a table from a face of the part. Where the scan cannot tell, it is a face, and is inspected."""

import numpy as np
from scipy.spatial import cKDTree

from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.kernels import THREADS
from rakelight.core.surface.intake import FEWEST_POINTS, PROBED
from rakelight.core.surface.interpolated import NEAREST, quadric_scatter
from rakelight.core.surface.links import quick_tree
from rakelight.core.surface.noise import FINEST
from rakelight.core.surface.normals import tangent_planes
from rakelight.core.surface.strays import ALONE
from rakelight.core.surface.supports import support_of

SEARCHED = 1000  # points among which the plane is sought: every scan pays for them
NOISIER = 3.0  # times the part's noise: the faces of one part differ by less
TILTED, STEEP = 10, 45  # degrees from the plane that a tenth of the part reaches


def table_of(scan: Scan) -> Bools:
    """Per point: whether it is on or under a table that is separate from the part.

    A plane that the rest runs into is a face of the part. So may one be that it does not: the top of a
    boss and the floor of a pit float just like a part, if their walls gave no returns. A table must also
    show that it is another body. Either it is far noisier than a part that is steep or stands clear of
    it, or it goes on beneath a part that is not merely a layer parallel to it.
    """
    nothing = np.zeros(len(scan), bool)
    if (support := support_of(scan, SEARCHED)) is None:
        return nothing
    heights = scan.points @ support.up - support.level
    plane, above = np.flatnonzero(np.abs(heights) <= support.band), np.flatnonzero(heights > support.band)
    if min(len(plane), len(above)) < FEWEST_POINTS:
        return nothing
    on_plane, on_part = quick_tree(scan.points[plane]), quick_tree(scan.points[above])
    (pitch, roughness, _), (spacing, noise, tilt) = (
        _probed(scan, rows, tree, support.up) for rows, tree in ((plane, on_plane), (above, on_part))
    )

    # What lies just over the plane is the tail of its noise, unless much of the part goes on from there.
    reach = support.band + ALONE * max(pitch, spacing)
    low = above[heights[above] < support.band + reach]
    low = low[np.isfinite(_distances(on_plane, scan.points[low], reach))]
    table = heights <= support.band
    table[low] = True
    part = np.flatnonzero(~table)
    foot = scan.points[part[heights[part] < support.band + 2 * reach]]
    joined = np.isfinite(_distances(quick_tree(scan.points[low]), foot, ALONE * spacing)).sum()
    if len(part) < FEWEST_POINTS or joined > np.sqrt(len(part)) / 2:
        return nothing

    some = _some(part)
    gaps = _distances(on_plane, scan.points[some] - np.outer(heights[some], support.up), reach)
    beneath, clear = np.mean(gaps < pitch) > 0.5, np.mean(gaps < ALONE * pitch) < 1 / np.sqrt(len(part))
    noisier = roughness > NOISIER * noise
    return (
        table if (noisier and (tilt > STEEP or clear or beneath)) or (beneath and tilt > TILTED) else nothing
    )


def _some(rows: Ints) -> Ints:
    return np.random.default_rng(0).choice(rows, min(len(rows), PROBED), replace=False)


def _distances(tree: cKDTree, points: Floats, most: float) -> Floats:
    return np.asarray(tree.query(points, distance_upper_bound=most, workers=THREADS)[0])


def _probed(scan: Scan, rows: Ints, tree: cKDTree, up: Floats) -> tuple[float, float, float]:
    """The spacing of the points in `tree`, their noise, and the angle to the plane that a tenth reach."""
    distances, near = tree.query(scan.points[_some(rows)], NEAREST + 1)
    spacing = float(np.median(distances[:, -1]) * np.sqrt(np.pi / NEAREST))
    errors = quadric_scatter(tree.data[near]) if scan.facet_errors is None else scan.facet_errors[rows]
    cosines = np.abs(tangent_planes(tree.data, near)[0] @ up).clip(0, 1)
    noise = max(float(np.median(errors)), FINEST * spacing)
    return spacing, noise, float(np.degrees(np.arccos(np.quantile(cosines, 0.1))))
