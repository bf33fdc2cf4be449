"""Surface that drifts gently off a form which most of the scan keeps exactly, as a worn band does."""

import numpy as np

from rakelight.core.estimates.estimate import AGREED, SIGNIFICANT
from rakelight.core.support.arrays import Bools, Floats, evenly
from rakelight.core.support.statistics import quantiles
from rakelight.core.surface.links import components, widened
from rakelight.core.surface.surface import Surface

NODES, PROBED = 3000, 400  # that are judged, and that a form is sought on, at most
STARTS = 8  # places: a form is grown from each, and from each pair of them
START_SHARE = 0.08  # share of the probed nodes that a place begins with
ROUNDS = 4  # of fitting a form again to the nodes that agree with it
LEAST_ON_FORM = 0.55  # share of the scan that must keep the form
LEAST_DEPARTING = 0.03  # share of the scan in a departure: spans find what is smaller
GENTLE = 0.99  # cosine of 8°: what leaves the form more steeply is a face or a feature


def departures(surface: Surface, normals: Floats, featured: Bools, noise: float) -> Floats:
    """Per site: how far it lies off the quadric that most of the scan keeps, if it departs from it; or 0.

    `normals` are those of small patches.
    """
    level = next(each for each in surface.levels if len(each.sites) <= NODES)
    points, plain = surface.sites[level.sites], ~featured[level.sites]
    if plain.mean() < LEAST_ON_FORM:
        return np.zeros(len(featured))
    rows = evenly(np.flatnonzero(plain), PROBED)
    gaps = np.linalg.norm(points[rows] - points[evenly(rows, STARTS + 2)[1:-1], None], axis=2)
    near, (first, second) = (
        gaps <= np.quantile(gaps, START_SHARE, axis=1, keepdims=True),
        np.triu_indices(len(gaps)),
    )
    probed, whole, kept = Quadrics(points[rows]), Quadrics(points), near[first] | near[second]
    for _ in range(ROUNDS):
        forms = probed.fitted(kept)
        kept = np.abs(offsets := probed.measured(forms)[0]) < AGREED * noise
    form = forms[[np.sum(np.abs(offsets) < 2 * noise, axis=1).argmax()]]
    form = whole.fitted(plain & (np.abs(whole.measured(form)[0]) < AGREED * noise))
    offsets, slopes = (each[0] for each in whole.measured(form))
    if np.mean(np.abs(offsets) < 2 * noise) <= LEAST_ON_FORM:
        return np.zeros(len(featured))
    region = components(level.links, (np.sign(offsets) * (np.abs(offsets) > AGREED * noise)).astype(np.int32))
    sizes, count = np.bincount(region), region.max() + 1
    depths = quantiles(np.abs(offsets), region, count, 0.9)
    gentle = quantiles(np.abs(np.vecdot(slopes, normals[level.sites])), region, count, 0.05) > GENTLE
    foot = widened(level.links, region == 0)
    gentle &= np.bincount(region, foot & ~plain) < 0.15 * np.bincount(region, foot)
    found = gentle & (depths > SIGNIFICANT * noise) & (sizes > LEAST_DEPARTING * len(points))
    heights: Floats = np.abs(offsets) * found[region] * (region > 0) * (np.abs(offsets) > depths[region] / 3)
    return heights[level.cell]


class Quadrics:
    """Surfaces f = 0 of degree 2 through some points. Each is a row of ten coefficients."""

    def __init__(self, points: Floats) -> None:
        (i, j), eye = np.triu_indices(3), np.eye(3)
        self._terms = np.c_[points, points[:, i] * points[:, j]]
        curved = eye[:, i] * points[:, None, j] + eye[:, j] * points[:, None, i]
        self._slopes = np.concatenate([np.broadcast_to(eye, (len(points), 3, 3)), curved], axis=2)

    def fitted(self, kept: Bools) -> Floats:
        """For each row of `kept`: the f that minimises Σ f² / Σ ‖∇f‖² over those points."""
        weights = kept / np.maximum(kept.sum(axis=1, keepdims=True), 1)
        mean = weights @ self._terms
        centred = self._terms - mean[:, None]
        steepness = np.tensordot(weights, self._slopes.mT @ self._slopes, 1) + 1e-9 * np.eye(9)
        whitening = np.linalg.inv(np.linalg.cholesky(steepness))
        least = np.linalg.eigh(whitening @ (centred.mT * weights[:, None]) @ centred @ whitening.mT)[1]
        forms = (whitening.mT @ least)[:, :, 0]
        return np.c_[forms, -np.vecdot(forms, mean)]  # type: ignore[no-any-return]

    def measured(self, forms: Floats) -> tuple[Floats, Floats]:
        """A row per form: each point's distance f / ‖∇f‖, and the normal there."""
        gradients = np.tensordot(forms[:, :9], self._slopes, (1, 2))
        lengths = np.sqrt(np.vecdot(gradients, gradients)) + 1e-30
        return (forms[:, :9] @ self._terms.T + forms[:, 9:]) / lengths, gradients / lengths[..., None]
