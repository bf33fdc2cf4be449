"""What a verdict covers: how much of the surface, from what depth and between what widths."""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from rakelight.core.result import Result
from rakelight.core.settings import Checked
from rakelight.core.support.arrays import Bools, Floats, evenly

FOUND = np.log([0.3, 0.6, 1, 2]), (0, 0.5, 0.9, 1)
"""The share of dents that show, against the logarithm of their depth over the detectable one."""
ASKED = 20_000
"""Points whose detectable depths stand for those of all."""
SAME_CLAIM = 0.01
"""A test holds while the detectable depth stays within this share of what it was then."""


class Tested(Checked):
    """What "Test this scan" measured, in the scan's unit. It takes the place of the modelled depths."""

    depth: float | None = Field(gt=0)
    """From which nine in ten dents of every width were found, with 95% confidence; None if none sufficed."""
    modelled: float
    """The result's `facts.detectable_depth` at that time."""


@dataclass(frozen=True)
class Scope:
    """Lengths are in the scan's unit. Shares are of the points that are neither excluded nor stray."""

    assessed: float
    """The share that is sound, or in a defect or a suspect."""
    covered: float
    """The share of the dents that just fail the part which would have shown, at their hardest width."""
    adequate: bool
    """Whether that is as much as the tolerances need."""
    depth: float
    """The smallest limit on depth for which enough is covered, or 0 if there is none."""
    narrowest: float
    width: float
    """Anything wider is taken as the part's form. Both are 0 if the framework does not say."""
    tested: bool = False
    """Whether `covered` and `depth` were measured with virtual defects."""


def scope_of(
    result: Result,
    excluded: Bools,
    deciding_depth: float | None,
    needed: float,
    areas: Floats | None = None,
    tested: Tested | None = None,
) -> Scope:
    """`deciding_depth` is the least that could fail the part, and `needed` the share that must be covered.

    `areas` weigh the points.
    """
    facts, counted = result.facts, ~(excluded | result.strays)
    total = float(np.count_nonzero(counted) if areas is None else areas[counted].sum()) or 1

    def share(chosen: Bools) -> float:
        return float(np.count_nonzero(chosen) if areas is None else areas[chosen].sum()) / total

    listed = result.labels.copy()
    for suspect in result.suspects:  # Each is measured, and holds the verdict back itself if it is too deep.
        listed[suspect.indices] = True
    sound, flagged = result.assessed & counted & ~listed, share(listed & counted)
    rows, open_share = evenly(np.flatnonzero(sound), ASKED), share(sound)
    depths = np.array(
        [result.detectable_at(width)[rows] for width in facts.widths] or [result.detectable[rows]]
    )
    if tested and not math.isclose(tested.modelled, facts.detectable_depth, rel_tol=SAME_CLAIM):
        tested = None
    if tested:
        depths = np.full_like(depths, tested.depth or np.inf)
    logs, weights = np.log(depths + 1e-30), None if areas is None else areas[rows]

    def covered(depth: float) -> float:
        if not len(rows):
            return flagged
        shown = np.average(np.interp(math.log(depth) - logs, *FOUND), axis=1, weights=weights)
        return flagged + open_share * float(shown.min())

    finite = depths[np.isfinite(depths)]
    ample = 2 * float(finite.max(initial=0)) + 1e-20
    limits = _round_lengths(float(finite.min(initial=ample)) / 4 + 1e-20, ample)
    least, shown = needed - 1e-9, covered(deciding_depth or ample)
    first = bisect_left(limits, least, key=covered)
    return Scope(
        assessed=share((result.assessed | listed) & counted),
        covered=shown,
        adequate=shown >= least,
        depth=limits[first] if len(finite) and first < len(limits) else 0.0,
        narrowest=min(facts.widths, default=0),
        width=float(facts.widest),
        tested=tested is not None,
    )


def _round_lengths(low: float, high: float) -> list[float]:
    """Every number of two digits between them, and some beyond: a limit can be typed as it is stated."""
    decades = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 2)
    return [float(f"{digits}e{decade - 1}") for decade in decades for digits in range(10, 100)]
