"""What a verdict covers: how much of the surface, from what depth and up to what width."""

from dataclasses import dataclass

import numpy as np

from rakelight.core.result import Result
from rakelight.core.support.arrays import Bools


@dataclass(frozen=True)
class Scope:
    """Lengths are in the scan's unit. Shares are of the points that are neither excluded nor stray."""

    assessed: float
    """The share that was judged at all."""
    covered: float
    """The share on which a defect that could fail the part would have shown."""
    depth: float
    """From which a defect shows anywhere on the covered surface, or 0 if there is none."""
    typical_depth: float
    """From which one shows on typical surface."""
    width: float
    """Anything wider is taken as the part's form. 0 if the framework does not say."""


def scope_of(result: Result, excluded: Bools, deciding_depth: float | None) -> Scope:
    """`deciding_depth` is the least that could fail the part, if the tolerances state one."""
    counted = ~(excluded | result.strays)
    assessed = result.assessed & counted
    seen = assessed & np.isfinite(result.detectable)
    if deciding_depth is not None:
        seen &= result.detectable <= deciding_depth
    total = max(1, int(np.count_nonzero(counted)))
    return Scope(
        assessed=int(np.count_nonzero(assessed)) / total,
        covered=int(np.count_nonzero(seen | (result.labels & counted))) / total,
        depth=float(result.detectable.max(where=seen, initial=0)),
        typical_depth=float(result.facts.detectable_depth),
        width=float(result.facts.widest),
    )
