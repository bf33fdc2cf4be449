"""How far the colours of deviation reach, in the window and in the report alike."""

import math

import numpy as np

from rakelight.core.result import Result

LEAST_IN_NOISE = 8
"""The scale is never so tight that noise looks like a defect."""


def colour_range(result: Result, deepest: float = 0) -> float:
    """To the `deepest` defect or, until that is measured, the deepest flagged point. Rounded up."""
    flagged = float(np.abs(result.deviation[result.labels]).max(initial=0))
    reach = max(deepest or flagged, LEAST_IN_NOISE * result.facts.noise) or 1.0
    step = 10.0 ** (math.floor(math.log10(reach)) - 1)
    return float(f"{math.ceil(reach / step) * step:.2g}")
