"""Reading the gauges that a person has laid on the part."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from rakelight.core.defects.defect import Section
from rakelight.core.defects.plane_section import PlaneSection
from rakelight.core.geometry.plane_cut import GAP
from rakelight.core.inspection.measuring.gauge import Gauge
from rakelight.core.inspection.measuring.profiles import Profile, profile
from rakelight.core.inspection.numbers import as_limit, figure, measured, shown_unit, with_unit
from rakelight.core.result import Result
from rakelight.core.scan import MILLIMETRES_PER_UNIT
from rakelight.core.support.arrays import Floats

READS = {"straightedge": "gap", "section": "deviation", "distance": "distance", "pin": "deviation"}
TOUCHING = 3
"""Noise deviations by which surface must rise into a straightedge to lift it."""
STATIONS = 25
"""Along a gauge, at which the surface says which way is up."""
SURE = 3
"""Noise deviations in a reading's uncertainty: two, of the difference between two heights."""


@dataclass(frozen=True, eq=False)
class Reading:
    """Lengths are in the scan's unit."""

    gauge: Gauge
    ends: Floats
    """(2, 3): the picked points."""
    value: float | None
    """The distance, the greatest gap, a section's greatest deviation, or a pin's with its sign, if known."""
    section: Section | None = None
    """For a straightedge, the reference is its edge, between the two places on which it rests."""
    at: Floats | None = None
    """The place of the greatest gap or deviation."""
    at_least: bool = False
    """It crosses a gap in the scan, or a section crosses surface that was not assessed."""
    uncertainty: float = 0.0
    """From the scan's noise."""
    rests: Floats | None = None
    """(2, 3): where a straightedge touches the part."""

    @property
    def span(self) -> float:
        return float(np.linalg.norm(self.ends[1] - self.ends[0]))

    def figure(self, unit: str | None) -> str:
        if self.value is None:
            return "no reading"
        symbol, factor = shown_unit(unit)
        value = measured(factor * self.value, factor * self.uncertainty)
        if self.at_least:
            value = figure(factor * max(abs(self.value) - self.uncertainty, 0), 2)
        if self.gauge.kind == "distance" and (self.gauge.has_limit or self.gauge.nominal_mm):
            value = figure(factor * self.value, 5)  # Three digits would not show its side of a limit.
        sign = "+" if self.gauge.kind == "pin" and self.value > 0 else ""
        return f"{'≥ ' if self.at_least else sign}{value} {symbol}"

    def words(self, unit: str | None) -> str:
        if self.value is not None and unit and (nominal := self.gauge.nominal_mm) is not None:
            off = self.value - nominal / MILLIMETRES_PER_UNIT[unit]
            sense = "under the nominal" if off < 0 else "over the nominal"
            return f"{self.figure(unit)}, {with_unit(abs(off), unit)} {sense} {as_limit(nominal, unit)}"
        if self.gauge.kind in ("distance", "pin") or self.value is None:
            return self.figure(unit)
        return f"{READS[self.gauge.kind]} {self.figure(unit)} over {with_unit(self.span, unit, 3)}"


def read_gauge(gauge: Gauge, points: Floats, result: Result) -> Reading:
    """The result only says which way is out, and gives a section its reference."""
    rows, spacing = [gauge.start, gauge.end], result.facts.spacing
    reading = Reading(gauge, points[rows], None)
    if gauge.kind == "distance":
        return replace(reading, value=reading.span)
    if gauge.kind == "pin" and result.assessed[gauge.start]:
        return replace(reading, value=float(result.measured[gauge.start]), uncertainty=2 * result.facts.noise)
    if not reading.span:
        return reading
    if result.sampled:
        rows = result.sampled.stand_ins().sample[rows].clip(0).tolist()
    points, result = result.in_detail(points)
    line = profile(points, result, reading.ends[0], reading.ends[1], _upwards(points, result, rows))
    cut = line.section
    scanned = np.flatnonzero(np.isfinite(cut.scan))
    if len(scanned) < 2:
        return reading
    # A wall that was not scanned hides no depth, but a stretch along the line may.
    unseen = np.abs(np.diff(np.r_[0, cut.distance[scanned], reading.span])).max() > GAP * spacing
    if gauge.kind == "straightedge":
        cut, rests = _straightedge(line)
        gaps, reading = -cut.offsets[0], replace(reading, rests=rests)
    else:
        gaps = np.abs(cut.offsets[0])
        unseen |= np.isnan(gaps[scanned]).any()
    if np.isnan(gaps).all():
        return replace(reading, section=cut)
    widest = np.nanargmax(gaps)
    return replace(
        reading,
        value=max(float(gaps[widest]), 0),
        section=cut,
        at=line.place(cut.distance[widest], cut.scan[widest]),
        at_least=bool(unseen),
        uncertainty=SURE * line.noise,
    )


def _upwards(points: Floats, result: Result, ends: list[int]) -> Floats:
    """The usual normal of the surface nearest to the line. An end alone may lie on a rim or a wall."""
    way, at_ends = points[ends[1]] - points[ends[0]], result.normals[ends].sum(axis=0, dtype=float)
    share = (points @ way - points[ends[0]] @ way) / (way @ way)
    rows = np.flatnonzero((share >= 0) & (share < 1) & ~result.strays)
    aside = np.linalg.norm(points[rows] - points[ends[0]] - share[rows, None] * way, axis=1)
    stations, nearest = (STATIONS * share[rows]).astype(int), np.full(STATIONS, np.inf)
    np.minimum.at(nearest, stations, aside)
    normals = result.normals[rows[aside == nearest[stations]]].astype(float)
    normals *= np.where(normals @ at_ends < 0, -1, 1)[:, None]  # A thin wall's far side may be the nearer.
    return np.asarray(np.median(np.r_[normals, result.normals[ends]], axis=0))


def _straightedge(line: Profile) -> tuple[PlaneSection, Floats]:
    """The cut against the edge, and where that rests: on the ends or on high spots, over the widest gap."""
    places = np.c_[line.section.distance, line.section.scan]
    scanned = np.flatnonzero(np.isfinite(places[:, 0]))
    lowered = places - (0, TOUCHING * line.noise)
    lowered[scanned[[0, -1]]] = places[scanned[[0, -1]]]
    rests = scanned[_upper_hull(lowered[scanned])]
    widest, normal, offsets, pair = (
        -np.inf,
        np.array([0.0, 1]),
        np.full(len(places), np.nan),
        scanned[[0, -1]],
    )
    for a, b in pairwise(rests):
        dx, dy = lowered[b] - lowered[a]
        under = slice(min(a, b), max(a, b) + 1)
        if dx > 0:
            up = np.array([-dy, dx]) / np.hypot(dx, dy)
            heights = (places[under] - lowered[a]) @ up
            if -np.nanmin(heights) > widest:
                widest, normal, pair = -np.nanmin(heights), up, np.array([a, b])
                offsets[:], offsets[under] = np.nan, heights
    cut = PlaneSection.of(places, np.tile(normal, (len(places), 1)), offsets[None])
    return cut, np.array([line.place(*lowered[end]) for end in pair])


def _upper_hull(places: Floats) -> list[int]:
    """Its corners, from left to right."""
    (x, y), corners = places.T.tolist(), list[int]()
    for new in np.lexsort(places.T[::-1]).tolist():
        while len(corners) > 1:
            a, b = corners[-2:]
            if (y[b] - y[a]) * (x[new] - x[a]) > (y[new] - y[a]) * (x[b] - x[a]):
                break
            corners.pop()
        corners.append(new)
    return corners
