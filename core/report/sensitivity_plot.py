"""The share of virtual defects that was found, against their depth, on a logarithmic axis."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from rakelight.core.evaluation.hit_miss import SHARE
from rakelight.core.inspection.numbers import plain, shown_unit, with_unit
from rakelight.core.report.sensitivity import title
from rakelight.core.support.arrays import Floats

if TYPE_CHECKING:
    from rakelight.core.evaluation.sensitivity import Sensitivity

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
"""From Okabe and Ito's set for colour-blind readers."""
VERTICES = 60
MARGIN = 0.05
"""Beside the tried depths, in decades."""
MOST_TICKS = 10
KEY = "Dots are the shares found. A diamond is the 90% depth; its bar ends at the 95% confidence bound."


@dataclass(frozen=True)
class Series:
    """Each array holds rows of log₁₀ of the depth in the shown unit, and the percentage found."""

    name: str
    colour: str
    dots: Floats
    line: Floats
    bar: Floats
    """The 90% depth and its bound, as far as the trials give them."""


@dataclass(frozen=True)
class SensitivityPlot:
    """What the window and the report both draw."""

    series: list[Series]
    span: tuple[float, float]
    ticks: list[tuple[float, str]]
    titles: tuple[str, str]

    @classmethod
    def of(cls, sensitivity: "Sensitivity", unit: str | None) -> Self:
        symbol, factor = shown_unit(unit)

        def placed(depths: Floats, shares: Floats) -> Floats:
            return np.column_stack([np.log10(factor * depths), 100 * shares])

        series, tried = [], np.log10(factor * np.concatenate([each.depths for each in sensitivity.curves]))
        for curve, colour in zip(sensitivity.curves, COLOURS, strict=False):
            if curve.fit:
                depths = np.geomspace(curve.depths.min(), curve.depths.max(), VERTICES)
                line, ends = placed(depths, curve.fit.share_at(depths)), (curve.depth_90, curve.bound)
                bar = np.array([each for each in ends if each])
                name = f"{title(curve)}, {with_unit(curve.width, unit)} wide"
                series.append(
                    Series(name, colour, placed(*curve.shares()), line, placed(bar, 0 * bar + SHARE))
                )
        low, high = float(tried.min()) - MARGIN, float(tried.max()) + MARGIN
        steps = (1, 2, 5) if 3 * (high - low) <= MOST_TICKS else (1,)
        marks = (step * 10.0**power for power in range(math.floor(low), math.ceil(high)) for step in steps)
        ticks = [(math.log10(mark), plain(mark, 6)) for mark in marks if low <= math.log10(mark) <= high]
        return cls(series, (low, high), ticks, (f"Depth in {symbol}", "Found, in %"))
