"""The chance of finding a defect against its depth, from hits and misses."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, log_expit, logit

from rakelight.core.support.arrays import Bools, Floats

SHARE = 0.9
DROP = 1.353
"""Of the log likelihood at a one-sided 95% bound: half the 90% point of χ² with one degree of freedom."""
SLOPES = np.geomspace(0.3, 20, 40)
"""Per e-fold of depth. At the steepest, the chance goes from 10% to 90% within a quarter more depth."""
BEYOND, STEPS = 3.0, 400
"""How many e-folds outside the tried depths the 90% depth is sought, and in how many steps."""


@dataclass(frozen=True)
class HitMiss:
    """logit P(found) = logit 0.9 + slope · ln(depth / depth_90), by maximum likelihood."""

    depth_90: float
    bound: float
    """The upper 95% confidence bound of `depth_90`, by the likelihood ratio."""
    slope: float

    @classmethod
    def fit(cls, depths: Floats, found: Bools) -> Self:
        """On a grid, which gives a bound too where every hit is deeper than every miss."""
        logs = np.log(depths)
        grid = np.linspace(logs.min() - BEYOND, logs.max() + BEYOND, STEPS)
        odds = logit(SHARE) + SLOPES[:, None, None] * (logs - grid[:, None])
        likelihood = log_expit(np.where(found, odds, -odds)).sum(axis=2)
        profile = likelihood.max(axis=0)
        best, plausible = profile.argmax(), grid[profile >= profile.max() - DROP]
        slope = SLOPES[likelihood[:, best].argmax()]
        return cls(float(np.exp(grid[best])), float(np.exp(plausible.max())), float(slope))

    def share_at(self, depths: Floats) -> Floats:
        return np.asarray(expit(logit(SHARE) + self.slope * np.log(depths / self.depth_90)))

    def depth_at(self, share: float) -> float:
        return self.depth_90 * float(np.exp((logit(share) - logit(SHARE)) / self.slope))
