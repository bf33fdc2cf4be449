"""A defect's section, laid out for the report's template to draw as SVG."""

import math
from dataclasses import dataclass

import numpy as np

from rakelight.core.defects.defect import Section
from rakelight.core.support.arrays import Floats

LEFT, RIGHT, TOP, BOTTOM = 52, 432, 8, 146
"""The plot's area inside the template's view box."""
MOST_VERTICES = 400
"""About one for each unit of the plot's width."""


@dataclass(frozen=True)
class Plot:
    """Lines as SVG `points`, and ticks as a position and a label."""

    scan: str
    reference: str
    between: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    box: tuple[int, int, int, int] = (LEFT, RIGHT, TOP, BOTTOM)


def round_step(least: float) -> float:
    """The smallest 1, 2 or 5 times a power of ten that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def section_plot(section: Section, factor: float = 1) -> Plot | None:
    """With lengths multiplied by `factor`. None for a section of too few points to draw."""
    known = np.flatnonzero(np.isfinite(section.scan) & np.isfinite(section.reference))
    known = known[:: 1 + len(known) // MOST_VERTICES]
    if len(known) < 2:
        return None
    x, x_ticks = _axis(factor * section.distance[known], (LEFT, RIGHT), ticks=8, padding=0)
    heights = factor * np.array([section.scan[known], section.reference[known]])
    (scan, reference), y_ticks = _axis(heights, (BOTTOM, TOP), ticks=6, padding=0.08)
    between = f"{_line(x, scan)} {_line(x[::-1], reference[::-1])}"
    return Plot(_line(x, scan), _line(x, reference), between, x_ticks, y_ticks)


def _axis(
    values: Floats, ends: tuple[int, int], ticks: int, padding: float
) -> tuple[Floats, list[tuple[float, str]]]:
    """Where `values` fall between `ends`, and at most about `ticks` round values among them."""
    span = float(np.ptp(values))
    margin = padding * span if span else 1
    limits = values.min() - margin, values.max() + margin
    step = round_step((limits[1] - limits[0]) / ticks)
    marks = [step * count for count in range(math.ceil(limits[0] / step), math.floor(limits[1] / step) + 1)]
    placed = [
        (round(float(np.interp(mark, limits, ends)), 1), f"{mark:g}".replace("-", "−")) for mark in marks
    ]
    return np.interp(values, limits, ends), placed


def _line(x: Floats, y: Floats) -> str:
    return " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(x, y, strict=True))
