"""The look-alikes' sigma, from how far their predictions miss at comparable places of this scan."""

import numpy as np
from scipy.optimize import nnls

from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.surface.surface import Surface

SAMPLE = 4000  # misses that a fit reads, at most
WILD = 3.0  # in sigmas: a miss counts for no more, so that defects do not raise their own sigma
ROUNDS = 5  # of reweighting


def fitted_sigma(misses: Floats, causes: list[Floats], sound: Bools, floor: float) -> Floats:
    """Per site: σ = √(floor² + b₀ + Σ bₖ causeₖ²), with the b ≥ 0 that make the `sound` misses likeliest."""
    table = np.stack([np.ones(len(misses)), *causes], axis=1) ** 2
    rows = np.flatnonzero(sound)
    rows = rows[:: 1 + len(rows) // SAMPLE]
    if not len(rows):
        return np.full(len(misses), floor)
    table /= table[rows].mean(axis=0) + 1e-30
    squares = (misses[rows] / floor) ** 2
    variance = np.full(len(rows), 1 + squares.mean())
    for _ in range(ROUNDS):
        shares = nnls(table[rows] / variance[:, None], np.minimum(squares / variance, WILD**2))[0]
        variance = 1 + table[rows] @ shares
    sigma: Floats = floor * np.sqrt(1 + table @ shares)
    return sigma


def scanner_causes(surface: Surface) -> list[Floats]:
    """Where scanners err: at rims, and where the points thin out."""
    sparse = np.maximum(surface.pitch / surface.site_spacing - 1, 0)
    return [surface.lopsidedness, surface.smoothed(surface.borders, 3), sparse]
