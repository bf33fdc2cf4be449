"""A section, laid out for the report's template to draw as SVG."""

import math
from dataclasses import dataclass

import numpy as np

from rakelight.core.defects.defect import Section
from rakelight.core.support.arrays import Floats, Ints

LEFT, RIGHT, TOP, BOTTOM = 52, 432, 8, 146
"""The plot's area inside the template's view box."""
MOST_VERTICES = 400
"""About one for each unit of the plot's width."""


Ticks = list[tuple[float, str]]
"""Each a position and a label."""


@dataclass(frozen=True)
class Plot:
    """Lines as SVG `points`."""

    stretches: list[tuple[str, str, str]]
    """Between the gaps in the scan: the area between both lines, the reference, and the scan."""
    twins: list[str]
    x_ticks: Ticks
    y_ticks: Ticks
    box: tuple[int, int, int, int] = (LEFT, RIGHT, TOP, BOTTOM)


def round_step(least: float) -> float:
    """The smallest 1, 2 or 5 times a power of ten that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def section_plot(section: Section, factor: float = 1) -> Plot | None:
    """With lengths multiplied by `factor`. None for a section of too few points to draw."""
    step = 1 + len(section.distance) // MOST_VERTICES
    heights = factor * np.array([section.scan, section.reference, *section.twins])
    if np.isfinite(heights[0]).sum() < 2:
        return None
    # Each vertex is the one of its few that is furthest from the reference, so that no crack is passed over.
    gaps = np.nan_to_num(np.abs(heights[0] - heights[1]), nan=-1)
    kept = [start + int(gaps[start : start + step].argmax()) for start in range(0, len(gaps), step)]
    x, x_ticks = axis(factor * section.distance[kept], (LEFT, RIGHT), ticks=8)
    (scan, reference, *twins), y_ticks = axis(heights[:, kept], (BOTTOM, TOP), ticks=6, padding=0.08)
    stretches = []
    for run in _runs(scan):
        both = run[np.isfinite(reference[run])]
        between = f"{_line(x[both], scan[both])} {_line(x[both][::-1], reference[both][::-1])}"
        stretches.append((between, _line(x[both], reference[both]), _line(x[run], scan[run])))
    return Plot(stretches, [_line(x[run], y[run]) for y in twins for run in _runs(y)], x_ticks, y_ticks)


def _runs(values: Floats) -> list[Ints]:
    known = np.flatnonzero(np.isfinite(values))
    return np.split(known, np.flatnonzero(np.diff(known) > 1) + 1)


def axis(values: Floats, ends: tuple[float, float], ticks: float, padding: float = 0) -> tuple[Floats, Ticks]:
    """Where `values` fall between `ends`, and at most about `ticks` round values among them."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    margin = padding * (high - low) if high > low else 1
    limits = low - margin, high + margin
    step = round_step((limits[1] - limits[0]) / ticks)
    marks = [step * count for count in range(math.ceil(limits[0] / step), math.floor(limits[1] / step) + 1)]
    placed = [
        (round(float(np.interp(mark, limits, ends)), 1), f"{mark:g}".replace("-", "−")) for mark in marks
    ]
    return np.interp(values, limits, ends), placed


def _line(x: Floats, y: Floats) -> str:
    return " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(x, y, strict=True))
