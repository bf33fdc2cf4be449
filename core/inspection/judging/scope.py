"""What a verdict covers: how much of the surface, from what depth and up to what width."""

from dataclasses import dataclass

import numpy as np

from rakelight.core.result import Result
from rakelight.core.support.arrays import Bools, Floats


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


def scope_of(
    result: Result, excluded: Bools, deciding_depth: float | None, areas: Floats | None = None
) -> Scope:
    """`deciding_depth` is the least that could fail the part, if one is stated. `areas` weigh the points."""
    counted = ~(excluded | result.strays)
    assessed = result.assessed & counted
    seen = assessed & np.isfinite(result.detectable)
    if deciding_depth is not None:
        seen &= result.detectable <= deciding_depth

    def amount(chosen: Bools) -> float:
        return float(np.count_nonzero(chosen) if areas is None else areas[chosen].sum())

    total = amount(counted) or 1
    return Scope(
        assessed=amount(assessed) / total,
        covered=amount(seen | (result.labels & counted)) / total,
        depth=float(result.detectable.max(where=seen, initial=0)),
        typical_depth=float(result.facts.detectable_depth),
        width=float(result.facts.widest),
    )
