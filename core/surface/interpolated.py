"""Depth that was measured at a few spots, and interpolated between them."""

import numpy as np

from rakelight.core.support.arrays import Floats, evenly
from rakelight.core.surface.links import quick_tree
from rakelight.core.surface.strays import Clusters

PROBES = 24  # places at which the scatter is measured
NEAREST = 12  # points in the narrowest neighbourhood: twice a quadric's terms
WIDTHS = 5  # doublings of its width: enough for depth that was interpolated sixteenfold
SMOOTH = 4.0  # growth of the scatter from one width to the next: 1 for noise, 2 at a crease, 8 if smooth
LEVEL = 2.0  # less growth shows several independent errors; they differ less from place to place, too
WAVES, MOST = 3, 0.6  # so many waves explain more of a thread or a knurl, and less of a random field
GENTLE = 0.1  # error over the distance between measurements: anything steeper is the part's own shape
TESTED = 1500  # points of a neighbourhood that the waves are fitted to


def hidden_scatter(clusters: Clusters) -> float:
    """The error of the measurements that the points were interpolated from, or 0 if they were not.

    Measured points scatter about a quadric by their noise, however few of them it is fitted to.
    Interpolated ones scatter ever more as it widens, until it spans several measurements. So do the
    features of a part, but those repeat, or are not the same all over it.
    """
    points, start, sites = clusters[:3]
    probes = sites[np.linspace(0, len(sites) - 1, PROBES + 2).astype(int)[1:-1]]
    tree, nearest = quick_tree(sites), []
    for probe, near in zip(probes, tree.query(probes, min(4 * NEAREST, len(sites)))[1], strict=True):
        own = np.concatenate([points[start[site] : start[site + 1]] for site in near])
        nearest.append(own[np.argsort(np.linalg.norm(own - probe, axis=1))[: 4 * NEAREST]])
    narrow, wide = (quadric_scatter(np.array(nearest, float)[:, :k]) for k in (NEAREST, 4 * NEAREST))
    if np.median(wide) <= SMOOTH * np.median(narrow) or np.mean(wide > LEVEL * narrow) < 0.75:
        return 0.0

    def around(width: int) -> Floats:
        return np.asarray(sites[tree.query(probes, min(NEAREST * 4**width, len(sites) // 2))[1]])

    outer = quadric_scatter(around(1))
    for width in range(2, WIDTHS + 1):
        if NEAREST * 4**width > len(sites) / 2:
            break
        inner, outer = outer, quadric_scatter(around(width))
        low, typical, high = np.quantile(outer, (0.1, 0.5, 0.75))
        if typical < LEVEL * np.median(inner):
            wider = _heights(around(width + 1)[::3])
            random = high < LEVEL * low and np.median([_regularity(each) for each in wider]) < MOST
            gentle = typical < GENTLE * np.median(np.linalg.norm(around(width)[:, -1] - probes, axis=1))
            return float(typical) if random and gentle else 0.0
    return 0.0


def _heights(neighbourhoods: Floats) -> Floats:
    """Each point's place along its neighbourhood, from −1 to 1, and its height over that one's quadric."""
    offsets = neighbourhoods - neighbourhoods.mean(axis=1, keepdims=True)
    w, v, u = np.moveaxis(offsets @ np.linalg.eigh(offsets.mT @ offsets)[1], -1, 0)
    u, v = np.array([u, v]) / np.hypot(u, v).max(axis=1, keepdims=True, initial=1e-300)
    terms = np.linalg.qr(np.stack([np.ones_like(u), u, v, u * u, u * v, v * v], axis=-1))[0]
    left = w - (terms @ (terms.mT @ w[..., None]))[..., 0]
    return np.stack([u, v, left * np.sqrt(w.shape[1] / (w.shape[1] - terms.shape[2]))], axis=-1)


def quadric_scatter(neighbourhoods: Floats) -> Floats:
    """Of each of some (n, k, 3) sets of points, about the quadric that fits it."""
    return np.asarray(_heights(neighbourhoods)[..., 2].std(axis=1))


def _regularity(heights: Floats) -> float:
    """The share of one neighbourhood's variance that its strongest few plane waves explain."""
    u, v, left = (heights := evenly(heights, TESTED)).T
    rates = np.pi / 2 * np.arange(-32, 33)
    along, across = np.exp(1j * np.outer(rates, u)), np.exp(1j * np.outer(rates, v))
    for _ in range(WAVES):
        i, j = np.unravel_index(np.abs((along * left) @ across.T).argmax(), (len(rates),) * 2)
        wave = along[i] * across[j]
        terms = np.c_[wave.real, wave.imag]
        left = left - terms @ np.linalg.lstsq(terms, left)[0]
    return float(1 - left.var() / heights[:, 2].var())
