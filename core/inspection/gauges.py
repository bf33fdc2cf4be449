"""Reading the gauges that a person has laid on the part."""

from dataclasses import dataclass

import numpy as np

from rakelight.core.defects.defect import Section
from rakelight.core.inspection.numbers import with_unit
from rakelight.core.inspection.profiles import Profile, profile
from rakelight.core.inspection.record import Gauge
from rakelight.core.result import Result
from rakelight.core.support.arrays import Floats

TOUCHING = 3
"""Noise deviations by which surface must rise into a straightedge to lift it."""


@dataclass(frozen=True, eq=False)
class Reading:
    """Lengths are in the scan's unit."""

    gauge: Gauge
    ends: Floats
    """(2, 3): the picked points."""
    value: float | None
    """The distance, the greatest gap, or a section's greatest deviation. None if nothing lies under it."""
    section: Section | None = None
    """For a straightedge, the reference is its edge."""
    at: Floats | None = None
    """The place of the greatest gap or deviation."""
    at_least: bool = False
    """It crosses a gap in the scan, or a section crosses surface that was not assessed."""

    @property
    def span(self) -> float:
        return float(np.linalg.norm(self.ends[1] - self.ends[0]))

    def figure(self, unit: str | None) -> str:
        if self.value is None:
            return "no reading"
        return f"{'≥ ' if self.at_least else ''}{with_unit(self.value, unit, 3)}"

    def words(self, unit: str | None) -> str:
        if self.gauge.kind == "distance" or self.value is None:
            return self.figure(unit)
        what = "gap" if self.gauge.kind == "straightedge" else "deviation"
        return f"{what} {self.figure(unit)} over {with_unit(self.span, unit, 3)}"


def read_gauge(gauge: Gauge, points: Floats, result: Result) -> Reading:
    """The result only says which way is out, and gives a section its reference."""
    rows = [gauge.start, gauge.end]
    ends = points[rows]
    span = float(np.linalg.norm(ends[1] - ends[0]))
    if gauge.kind == "distance" or not span:
        return Reading(gauge, ends, span if gauge.kind == "distance" else None)
    line = profile(points, result, ends[0], ends[1], result.normals[rows].sum(axis=0, dtype=float))
    cut = line.section
    if gauge.kind == "straightedge":
        cut = Section(cut.distance, cut.scan, _straightedge(line))
    gaps = cut.reference - cut.scan if gauge.kind == "straightedge" else np.abs(cut.reference - cut.scan)
    if np.isnan(gaps).all():
        return Reading(gauge, ends, None, cut)
    widest = np.nanargmax(gaps)
    at = line.place(cut.distance[widest], cut.scan[widest])
    return Reading(gauge, ends, max(float(gaps[widest]), 0), cut, at, bool(np.isnan(gaps).any()))


def _straightedge(line: Profile) -> Floats:
    """The height of its edge, which rests on both ends or, where surface rises between, on high spots."""
    distance, scan = line.section.distance, line.section.scan
    known = np.flatnonzero(np.isfinite(scan))
    if len(known) < 2:
        return np.full(len(scan), np.nan)
    x, y = distance[known], scan[known] - TOUCHING * line.noise
    y[[0, -1]] = scan[known[[0, -1]]]
    rests: list[int] = []  # the upper convex hull
    for new in range(len(x)):
        while len(rests) > 1:
            a, b = rests[-2:]
            if (y[b] - y[a]) * (x[new] - x[a]) > (y[new] - y[a]) * (x[b] - x[a]):
                break
            rests.pop()
        rests.append(new)
    return np.asarray(np.interp(distance, x[rests], y[rests]))
