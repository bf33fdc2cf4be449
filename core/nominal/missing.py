"""Material that the model has and the scan lacks, where the scanner could have seen it.

Files seldom say where the scanner stood. It may have stood in any direction from which nearly all that shows
of the model was scanned, and surface is missed only if it shows from every such direction that it faces.
"""

import numpy as np
from scipy.spatial import ConvexHull

from rakelight.core.nominal.coverage import Cover
from rakelight.core.nominal.model import Model
from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.support.kernels import THREADS, in_chunks, kernel
from rakelight.core.surface.borders import tangents
from rakelight.core.surface.links import dot, groups, quick_tree, widened
from rakelight.core.surface.surface import Surface

NEAR, WIDE = 1.5, 3.0  # in pitches: surface so near a site was scanned, and a gap must reach so far from any
VIEWS = 120  # directions, about 19° apart
SQUARE, GRAZING = 0.6, 0.3  # cosines at which any scanner gets a return, and at which none does
HEAD_ON = 0.87  # the cosine at which that still holds if the view is some way from the true one
MARGIN = 0.05  # of what shows: a direction with so much more unscanned than the best is no view
SAME_VIEW_COSINE = 0.89  # the cosine between normals that a scanner sees alike
PARTIAL = 0.2  # with more than this of what shows unscanned, the scan is of a part of the model
PIXEL = 2.0  # in pitches of the samples, so that a surface hides what is behind it
LEAST_GAP_SAMPLES = 5  # samples in a gap


def missing_of(surface: Surface, cover: Cover, model: Model, excluded: Floats) -> tuple[Floats, bool]:
    """Per site: the width of the missing material that it borders, or 0. And whether the scan is partial.

    `excluded` points were scanned too.
    """
    placed, width = cover.placed, np.zeros(len(surface.sites))
    points, normals = placed.back(model.samples.points), model.samples.normals @ placed.motion[:3, :3]
    pitch = model.samples.pitch / placed.zoom
    own = np.flatnonzero(cover.covered)
    feet = surface.sites[own] - cover.offset[own, None] * cover.normal[own]
    tree = quick_tree(feet)
    gap, site = tree.query(
        points, distance_upper_bound=2 * WIDE * np.quantile(surface.pitch, 0.99), workers=THREADS
    )
    unit = np.r_[np.maximum(surface.pitch[own], surface.site_spacing), surface.site_spacing][site]
    if len(unjudged := np.r_[excluded, surface.sites[cover.seam]]):
        bound = WIDE * unit.max()
        gap = np.minimum(
            gap, quick_tree(unjudged).query(points, distance_upper_bound=bound, workers=THREADS)[0]
        )
    scanned, lacking = gap < NEAR * unit, gap > WIDE * unit
    if lacking.sum() < LEAST_GAP_SAMPLES:
        return width, False

    views = _directions()
    screens = np.r_[points, surface.sites[~cover.covered], excluded]
    hidden = np.empty((VIEWS, len(points)), bool)
    in_chunks(_hide, VIEWS, views, screens, normals, PIXEL * pitch, hidden)
    cosine = np.abs(views.astype(np.float32) @ normals.T.astype(np.float32))
    shows = ~hidden & (cosine > SQUARE)
    seen = (cosine * (shows & scanned)).sum(axis=1)
    unscanned = (shows & ~scanned).sum(axis=1) / np.maximum(shows.sum(axis=1), 1)
    # From some directions next to nothing shows, and all of that by chance is scanned.
    main = seen.argmax()
    likely = (unscanned <= unscanned[main] + MARGIN) & (seen > seen[main] / 3)
    exposed = (shows & (cosine > HEAD_ON))[likely].any(axis=0) | shows[likely].all(axis=0)
    # An open surface has no inside, so each sample is judged from the side on which it shows.
    sides = np.sign(views[likely] @ normals.T)
    side = np.sign((sides * shows[likely]).sum(axis=0) + 0.5)
    exposed &= ~(hidden[likely] & (cosine[likely] > GRAZING) & (sides == side)).any(axis=0)
    lacking &= exposed & _seen_alike(normals * side[:, None], scanned, views)

    partial = bool(unscanned[main] > PARTIAL)
    rows = np.flatnonzero(lacking)
    if partial and len(rows):
        # Only a gap within the scan's outline is no mere end of it.
        across = np.linalg.svd(views[[main]])[2][1:].T
        sides = ConvexHull(feet @ across, qhull_options="QJ").equations
        outside = (points[rows] @ across @ sides[:, :2].T + sides[:, 2]).max(axis=1) > 0
    else:
        outside = np.zeros(len(rows), bool)
    pairs = quick_tree(points[rows]).query_pairs(2.5 * pitch, output_type="ndarray")
    number = groups(len(rows), *pairs.T)
    sizes = np.bincount(number)
    for each in np.flatnonzero((sizes >= LEAST_GAP_SAMPLES) & (np.bincount(number, outside) == 0)):
        gaps, rim = tree.query(points[rows[number == each]])
        np.maximum.at(width, own[rim], 2 * gaps.max())
    for _ in range(2):
        for size in np.unique(width[width > 0]):
            width[widened(surface.links, width == size) & (width == 0)] = size
    return width, partial


def _directions() -> Floats:
    """Spread evenly, on a Fibonacci spiral."""
    z = (2 * np.arange(VIEWS) + 1) / VIEWS - 1
    turn = np.pi * (3 - np.sqrt(5)) * np.arange(VIEWS)
    return np.c_[np.sqrt(1 - z * z) * np.cos(turn), np.sqrt(1 - z * z) * np.sin(turn), z]  # type: ignore[no-any-return]


def _seen_alike(normals: Floats, scanned: Bools, views: Floats) -> Bools:
    """Per sample: whether the scanner saw surface that faces as it does, or faces to every side of that."""
    nearest = (normals @ views.T).argmax(axis=1)
    alike = views @ views.T > SAME_VIEW_COSINE
    there, seen = (np.bincount(nearest, each, VIEWS) for each in (None, scanned))
    return ((seen > there / 3) & (alike @ seen > alike @ there / 2))[nearest]  # type: ignore[no-any-return]


@kernel
def _hide(
    first: int, last: int, views: Floats, points: Floats, normals: Floats, pixel: float, hidden: Bools
) -> None:
    """By a depth buffer of all `points`, of which the first have `normals`. A slope does not hide itself."""
    axes, places = np.empty((2, 3)), np.empty((len(points), 2), np.int64)
    for v in range(first, last):
        tangents(views[v, 0], views[v, 1], views[v, 2], axes)
        left = bottom = 1 << 40
        right = top = -left
        for i in range(len(points)):
            x, y = (
                int(np.floor(dot(axes, 0, points, i) / pixel)),
                int(np.floor(dot(axes, 1, points, i) / pixel)),
            )
            places[i, 0], places[i, 1] = x, y
            if i < len(normals):
                left, right, bottom, top = min(left, x), max(right, x), min(bottom, y), max(top, y)
        front = np.full((right - left + 1, top - bottom + 1), -np.inf)
        for i in range(len(points)):
            x, y = places[i, 0], places[i, 1]
            if left <= x <= right and bottom <= y <= top:
                front[x - left, y - bottom] = max(front[x - left, y - bottom], dot(views, v, points, i))
        for i in range(len(normals)):
            cosine = max(abs(dot(views, v, normals, i)), GRAZING)
            rise = front[places[i, 0] - left, places[i, 1] - bottom] - dot(views, v, points, i)
            hidden[v, i] = rise > pixel * (0.5 + 1.5 * np.sqrt(max(1 - cosine**2, 0.0)) / cosine)
