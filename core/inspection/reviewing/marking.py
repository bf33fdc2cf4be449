"""Turning what a person marked on one scan into regions of its nominal, which then hold for every scan."""

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.inspection.findings import Findings
from rakelight.core.inspection.nominal_source import MarkedZone
from rakelight.core.nominal.zones import balls_around
from rakelight.core.support.arrays import Bools, Floats, evenly

SIDES, SECTORS = 72, 12
"""Of the outline around a kept region, and of the circle in which excluded surface must surround it."""
FLAT = 100
"""The radius, in sizes of that region, of a ball whose surface serves as one flat side."""
PROBED = 20_000
"""Excluded points that show whether they surround it."""


def excluded_zones(places: Floats, excluded: Bools, spacing: float) -> tuple[MarkedZone, ...]:
    """`places` are a scan's points in the nominal's coordinates."""
    return (_zone("excluded", places[excluded], spacing),) if excluded.any() else ()


def surroundings(kept: Floats, excluded: Floats, margin: float) -> tuple[MarkedZone, ...]:
    """All that lies beyond the outline of a region, if `excluded` points surround it, as a carrier does.

    A carrier is in other places when the next part is turned on it. The outline is convex, is seen square
    to the carrier and has no depth, so no dent can leave it. A bump on its side shows up to the `margin`.
    """
    if len(excluded) < SIDES:
        return ()
    middle, turns = kept.mean(axis=0), np.linspace(0, 2 * np.pi, SIDES, endpoint=False)
    axes = np.linalg.eigh(np.cov(excluded.T))[1].T[1:]
    ways = np.c_[np.cos(turns), np.sin(turns)] @ axes
    reach = np.array([((kept - middle) @ way).max() for way in ways]) + margin
    offsets = evenly(excluded, PROBED) - middle
    beyond = offsets[(offsets @ ways.T > reach).any(axis=1)] @ axes.T
    sectors = np.histogram(np.arctan2(*beyond.T), SECTORS, (-np.pi, np.pi))[0]
    if np.count_nonzero(sectors) < SECTORS - 1:
        return ()
    radius = FLAT * float(reach.max())
    centres = (middle + ways * (reach + radius)[:, None]).round(3 - int(np.floor(np.log10(margin))))
    return (MarkedZone(kind="excluded", radius=radius, centres=centres.tolist()),)


def zones_of(points: Floats, findings: Findings, table: Bools) -> tuple[MarkedZone, ...]:
    """What is excluded, apart from the `table`; and what was dismissed, as design of that depth."""
    result = findings.result
    if findings.sampled and result.sampled:
        return zones_of(result.sampled.scan.points, findings.sampled, table[result.sampled.owner])
    if result.fit is None or result.fit.pose is None:
        raise RakelightError("Regions are kept on the first good part, which this scan does not fit.")
    turn, shift = result.fit.pose[:3, :3], result.fit.pose[:3, 3]
    places, unit = points @ turn.T + shift, float(np.linalg.norm(turn[0]))
    spacing = unit * result.facts.spacing
    design = (
        _zone(
            "design",
            places[item.indices],
            spacing,
            unit * float(np.abs(result.measured[item.indices]).max()),
        )
        for item in findings.items
        if item.state == "dismissed"
    )
    return *excluded_zones(places, findings.edits.excluded.mask(len(points)) & ~table, spacing), *design


def _zone(kind: str, places: Floats, spacing: float, depth: float = 0.0) -> MarkedZone:
    centres, radius = balls_around(places, spacing)
    digits = 2 - int(np.floor(np.log10(spacing)))
    values = {
        "radius": round(radius, digits),
        "depth": float(f"{depth:.3g}"),
        "centres": centres.round(digits).tolist(),
    }
    return MarkedZone.model_validate({"kind": kind, **values})
