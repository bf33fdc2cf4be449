"""Point feature histograms: PFH, SPFH and FPFH (equations 14 to 20).

A pair has a place on each angle's scale of bins. A place between two bins is shared between them.
"""

import numpy as np

from rakelight.core.frameworks.local.neighbourhoods import Form, Pairs, laid_flat
from rakelight.core.support.arrays import Floats
from rakelight.core.support.kernels import in_chunks, inner, kernel, wide
from rakelight.core.surface.links import dot

SPFH_BINS, PFH_BINS = 11, 5  # per angle, as Rusu et al. have them
EVEN = 3.0  # in median angles: bins are even up to here, and widen beyond
WIDEST = 1.0  # the angle of the outer bins
PFH_REACH = 0.25  # PFH pairs the nearest quarter of a neighbourhood, whose members all neighbour each other


def angles(points: Floats, normals: Floats, pairs: Pairs, form: Form | None = None) -> Floats:
    """α, φ and θ of each pair's Darboux frame, with v of unit length."""
    found = np.empty((len(pairs.to), 3), np.float32)
    in_chunks(_darboux, len(points), points, normals, form or Form.none(len(points)), pairs, found)
    return found


def places(found: Floats, bins: int) -> Floats:
    """On scales fitted to the scan: a dent turns normals by a fraction of one of the usual even bins."""
    even = EVEN * np.median(np.abs(found[:: 1 + len(found) // 20_000]), axis=0) + 1e-6
    scaled: Floats = (np.arcsinh(found / even) / np.arcsinh(WIDEST / even) + 1) * ((bins - 1) / 2)
    return scaled


def spfh(pairs: Pairs, at: Floats, weights: Floats) -> Floats:
    """(nodes, 3, SPFH_BINS): a histogram of each angle over a node's own pairs, summing to 1."""
    histograms = np.zeros((len(pairs.start) - 1, 3, SPFH_BINS), np.float32)
    in_chunks(_separate, len(histograms), pairs, at, pairs.shares(weights), histograms)
    return histograms


def fpfh(pairs: Pairs, at: Floats, weights: Floats) -> Floats:
    """A node's SPFH plus the mean of its neighbours', weighted by 1 / distance²."""
    own = spfh(pairs, at, weights)
    return own + pairs.mean(weights / (pairs.reach + 1e-12), own.reshape(len(own), -1)).reshape(own.shape)


def pfh(pairs: Pairs, at: Floats, weights: Floats) -> Floats:
    """(nodes, PFH_BINS, PFH_BINS, PFH_BINS): the joint histogram over all pairs among a node's neighbours."""
    histograms = np.zeros((len(pairs.start) - 1, PFH_BINS, PFH_BINS, PFH_BINS), np.float32)
    in_chunks(_joint, len(histograms), pairs, at, pairs.shares(weights), histograms)
    histograms /= histograms.sum(axis=(1, 2, 3), keepdims=True) + 1e-30
    return histograms


@kernel
def _darboux(
    first: int, last: int, points: Floats, normals: Floats, form: Form, pairs: Pairs, found: Floats
) -> None:
    far = np.empty((2, 3))
    for i in range(first, last):
        for e in range(pairs.start[i], pairs.start[i + 1]):
            laid_flat(points, normals, form, i, wide(pairs.to[e]), far)
            gap, cosine, volume = np.sqrt(dot(far, 0, far, 0)) + 1e-30, dot(normals, i, far, 1), 0.0
            phi, back = dot(normals, i, far, 0) / gap, -dot(far, 1, far, 0) / gap
            if abs(phi) < abs(back):  # the source is the end whose normal is nearer the line
                phi, back = back, phi
            for a in range(3):  # (pⱼ − pᵢ) · nᵢ × nⱼ, which is the same from either end
                b, c = (a + 1) % 3, (a + 2) % 3
                volume += far[0, a] * (normals[i, b] * far[1, c] - normals[i, c] * far[1, b])
            sine = np.sqrt(max(1 - phi * phi, 1e-12))
            found[e, 0], found[e, 1] = volume / (gap * sine), phi
            found[e, 2] = np.arctan2(-(back + phi * cosine) / sine, cosine)


@inner
def _split(place: float, bins: int) -> tuple[int, float]:
    """The bin below a place, and the share of the one above."""
    place = min(max(place, 0.0), bins - 1.0)
    below = min(int(place), bins - 2)
    return below, place - below


@kernel
def _separate(first: int, last: int, pairs: Pairs, at: Floats, shares: Floats, histograms: Floats) -> None:
    for i in range(first, last):
        for e in range(pairs.start[i], pairs.start[i + 1]):
            for angle in range(3):
                below, above = _split(at[e, angle], SPFH_BINS)
                histograms[i, angle, below] += shares[e] * (1 - above)
                histograms[i, angle, below + 1] += shares[e] * above


@kernel
def _joint(first: int, last: int, pairs: Pairs, at: Floats, shares: Floats, histograms: Floats) -> None:
    start, to, reach, _ = pairs
    member = np.zeros(len(histograms))
    for i in range(first, last):
        for e in range(start[i], start[i + 1]):
            member[to[e]] = shares[e] * max(1 - reach[e] / PFH_REACH, 0.0)
            member[i] = max(member[i], member[to[e]])
        for n in range(start[i] - 1, start[i + 1]):
            j = i if n < start[i] else to[n]
            for e in range(start[j], start[j + 1] if member[j] else 0):
                if to[e] > j and member[to[e]]:
                    (a, x), (b, y) = _split(at[e, 0], PFH_BINS), _split(at[e, 1], PFH_BINS)
                    c, z = _split(at[e, 2], PFH_BINS)
                    for corner in range(8):
                        p, q, r = corner & 1, corner >> 1 & 1, corner >> 2
                        share = abs((1 - p - x) * (1 - q - y) * (1 - r - z))
                        histograms[i, a + p, b + q, c + r] += member[j] * member[to[e]] * share
        for e in range(start[i], start[i + 1]):
            member[to[e]] = member[i] = 0.0
