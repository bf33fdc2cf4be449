"""A section, laid out for the report's template to draw as SVG."""

import math
from dataclasses import dataclass

import numpy as np

from rakelight.core.defects.defect import Section
from rakelight.core.inspection.maps.sections import curves
from rakelight.core.inspection.numbers import plain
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

    scans: list[str]
    """One for each stretch between gaps."""
    references: list[str]
    between: list[str]
    """The areas between both."""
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
    lines = factor * curves(section)
    if np.isfinite(lines[0, :, 1]).sum() < 2:
        return None
    # Each vertex is the one of its few that is furthest from the reference, so that no crack is passed over.
    gaps = np.nan_to_num(np.linalg.norm(lines[0] - lines[1], axis=1), nan=-1)
    gaps[np.isnan(lines[0, :, 1])] = np.inf
    lines = lines[
        :, [start + int(gaps[start : start + step].argmax()) for start in range(0, len(gaps), step)]
    ]
    if np.isnan(lines[0, :, 1]).all():
        return None
    x, x_ticks = axis(lines[..., 0], (LEFT, RIGHT), ticks=7)
    y, y_ticks = axis(lines[..., 1], (BOTTOM, TOP), ticks=6, padding=0.08)
    scan, reference, *twins = np.stack([x, y], axis=-1)
    between = [_line(np.r_[scan[run], reference[run][::-1]]) for run in _runs(scan + reference)]
    scans, references, *others = (
        [_line(each[run]) for run in _runs(each)] for each in (scan, reference, *twins)
    )
    return Plot(scans, references, between, [line for twin in others for line in twin], x_ticks, y_ticks)


def _runs(places: Floats) -> list[Ints]:
    known = np.flatnonzero(np.isfinite(places).all(axis=1))
    return np.split(known, np.flatnonzero(np.diff(known) > 1) + 1) if len(known) else []


def axis(values: Floats, ends: tuple[float, float], ticks: float, padding: float = 0) -> tuple[Floats, Ticks]:
    """Where `values` fall between `ends`, and at most about `ticks` round values among them."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    margin = padding * (high - low) if high > low else 1
    limits = low - margin, high + margin
    step = round_step((limits[1] - limits[0]) / ticks)
    marks = [step * count for count in range(math.ceil(limits[0] / step), math.floor(limits[1] / step) + 1)]
    placed = [
        (round(float(np.interp(mark, limits, ends)), 1), plain(mark, 6).replace("-", "−")) for mark in marks
    ]
    return np.interp(values, limits, ends), placed


def _line(places: Floats) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in places)
