"""Surface that drifts gently off a form which most of the scan keeps exactly, as a worn band does."""

import numpy as np
from scipy.linalg import eigh

from rakelight.core.references.estimate import AGREED, CLEAR
from rakelight.core.support.arrays import Bools, Floats, evenly
from rakelight.core.support.statistics import quantiles
from rakelight.core.surface.links import components, widened
from rakelight.core.surface.surface import Surface

NODES = 3000  # that a form is fitted to, at most
STARTS, FIRST = 5, 0.15  # places from which a form is grown, and the share of the scan that it starts with
ROUNDS = 4
MOST = 0.55  # share of the scan that must keep the form
GENTLE = 0.99  # cosine of 8°: what leaves the form more steeply is a face or a feature


def departures(surface: Surface, normals: Floats, featured: Bools, noise: float) -> Floats:
    """How far the region that a site is in lies off that quadric. `normals` are those of small patches."""
    level = next(each for each in surface.levels if len(each.sites) <= NODES)
    points, plain, best = surface.sites[level.sites], ~featured[level.sites], None
    if plain.mean() < MOST:
        return np.zeros(len(featured))
    most = MOST * len(points)
    for start in evenly(points[plain], STARTS + 2)[1:-1]:
        gaps = np.linalg.norm(points - start, axis=1)
        kept = plain & (gaps < np.quantile(gaps, FIRST))
        for _ in range(ROUNDS):
            offsets, slopes = _from_quadric(points, kept)
            kept = plain & (np.abs(offsets) < AGREED * noise)
        if np.count_nonzero(np.abs(offsets) < 2 * noise) > most:
            most, best = float(np.count_nonzero(np.abs(offsets) < 2 * noise)), (offsets, slopes)
    if best is None:
        return np.zeros(len(featured))
    offsets, slopes = best
    region = components(level.links, (np.sign(offsets) * (np.abs(offsets) > AGREED * noise)).astype(np.int32))
    sizes, count = np.bincount(region), region.max() + 1
    depths = quantiles(np.abs(offsets), region, count, 0.9)
    gentle = quantiles(np.abs(np.vecdot(slopes, normals[level.sites])), region, count, 0.05) > GENTLE
    foot = widened(level.links, region == 0)
    gentle &= np.bincount(region, foot & ~plain) < 0.15 * np.bincount(region, foot)
    found = gentle & (depths > CLEAR * noise) & (sizes > FIRST / 5 * len(points))
    heights: Floats = (depths * found)[region] * (region > 0) * (np.abs(offsets) > depths[region] / 3)
    return heights[level.cell]


def _from_quadric(points: Floats, kept: Bools) -> tuple[Floats, Floats]:
    """Each point's distance f / ‖∇f‖ and normal, for the f that minimises Σ f² / Σ ‖∇f‖² where `kept`."""
    i, j = np.triu_indices(3)
    terms, eye = np.c_[points, points[:, i] * points[:, j]], np.eye(3)
    slopes = np.concatenate(
        [
            np.broadcast_to(eye, (len(points), 3, 3)),
            eye[:, i] * points[:, None, j] + eye[:, j] * points[:, None, i],
        ],
        axis=2,
    )
    terms -= terms[kept].sum(axis=0) / max(kept.sum(), 1)
    flat = slopes[kept].reshape(-1, 9)
    form = eigh(terms[kept].T @ terms[kept], flat.T @ flat + 1e-9 * np.eye(9) * (1 + len(flat)))[1][:, 0]
    gradients = slopes @ form
    lengths = np.linalg.norm(gradients, axis=1) + 1e-30
    return terms @ form / lengths, gradients / lengths[:, None]
