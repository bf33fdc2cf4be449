"""The nominal source: every point against a form, a CAD model or the nearest of some good parts."""

from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from rakelight.core.errors import NoFit
from rakelight.core.fit import Fit
from rakelight.core.progress import Progress, portion
from rakelight.core.references.estimate import CLEAR, Doubt, Estimate, Source
from rakelight.core.references.nominal.carriers import moved_by
from rakelight.core.references.nominal.coverage import Cover
from rakelight.core.references.nominal.forms import Ideal
from rakelight.core.references.nominal.missing import missing_of
from rakelight.core.references.nominal.model import Model, Placed
from rakelight.core.references.nominal.nominal import STRETCHED, Nominal
from rakelight.core.references.nominal.placing import Placer
from rakelight.core.references.nominal.sides import stated_outside
from rakelight.core.references.nominal.variation import Choice, chosen, local_ripple, ripple_of, sigma_of
from rakelight.core.references.nominal.zones import within
from rakelight.core.references.regions import regions_of
from rakelight.core.scan import Scan
from rakelight.core.settings import FormName
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.statistics import deviation_of
from rakelight.core.surface.links import widened
from rakelight.core.surface.surface import Surface

STAGE = "Comparing with the nominal"
BLOCK = 50_000  # sites whose points are compared at once
FOOT = 5  # links: so much of a thing that is joined on stands for it
ROUNDING = 0.4  # in point spacings: how much a scanner's spot takes off a square edge
SQUARE = 1 - np.sqrt(0.5)  # what the mean normal loses in length across such an edge
QUIET = 1.5  # in what points scatter about their neighbours: that leaves out the noise which they share
SMEAR = 1.5  # times the usual ripple: less of a rise is the chance of measuring it on fewer sites
LEEWAY = 1.5  # times the depth that was accepted as design
PARTIAL = "The scan shows only a part of the nominal, so material missing beyond its outline cannot be told."
MOVED = (
    "The part lies otherwise on its table or carrier than the good one, and each was aligned alone. "
    "If they are one part, it is put together wrongly. If not, exclude the table or carrier from both."
)


@dataclass(frozen=True, eq=False)
class Comparison:
    """All that the nominal says of a surface."""

    estimate: Estimate
    deviation: Floats
    """Per point of the surface, where its site is known: measured on its own, and not by its site's plane."""
    suspect: Ints
    """Per site: the `Doubt` for material that is missing or should not be there, or 0."""
    height: Floats
    outward: Floats
    """Per site: 1 or −1 if a solid says that the estimate's normal points out or in; else 0."""
    seam: Bools
    """Per site: whether it is left to no source."""
    accepted: Floats
    """Per site: the deviation that is marked as design there, or 0."""
    loose: Bools
    """Per site: whether it is on something beside the part, which a solid shows to be none of it."""
    fit: Fit


class Measured(NamedTuple):
    estimate: Estimate
    deviation: Floats
    """Per point."""
    excused: Floats
    """Per site: its depth, if it would be a defect but that edges like it differ as much; or 0."""


def with_form(surface: Surface, name: FormName, sound: Bools | None) -> Comparison:
    """Fitted to the `sound` points of the scan, or to all."""
    placer = _placer(surface, None, np.zeros(len(surface.sites)))
    cover = placer.form(name, sound)
    ideal, none = cover.placed.shape, np.zeros(len(surface.sites))
    assert isinstance(ideal, Ideal)
    estimate, deviation, excused = _measured(placer, [cover])
    feet = (surface.sites - cover.offset[:, None] * cover.normal)[cover.covered]
    fit = _fit(surface, estimate, deviation, f"the best {name}", feet)
    if name != "plane":
        fit = fit._replace(diameter=2 * surface.frame.scale * ideal.form.radius)
    suspect = np.where(excused > 0, Doubt.IMPRECISE, Doubt.NONE).astype(np.int8)
    return Comparison(estimate, deviation, suspect, excused, none, cover.seam, none, none > 0, fit)


def with_parts(surface: Surface, scan: Scan, nominal: Nominal, flip: bool, progress: Progress) -> Comparison:
    """With `flip`, the outside is not the side that the scan states but the other."""
    placer = _placer(surface, scan.unit, stated_outside(surface, scan, flip))
    numbered = placer.parts(nominal, portion(progress, 0, 0.6))
    covers, first = list(numbered.values()), next(iter(numbered))
    pose = pose_of(surface, covers[0].placed)
    progress(STAGE, 0.6)
    accepted, places = (
        np.zeros(len(surface.sites)),
        surface.frame.outward(surface.sites) @ pose[:3, :3].T + pose[:3, 3],
    )
    unit = surface.frame.scale * float(np.linalg.norm(pose[0, :3]))
    for zone in (each for each in nominal.zones if each.kind == "design"):
        accepted = np.maximum(accepted, within(zone, places) * LEEWAY * zone.depth / unit)
    estimate, deviation, excused = _measured(placer, covers)
    # The carrier is measured apart, so that its noise is not taken for the part's.
    if carriers := [each.carrier for each in covers if each.carrier]:
        theirs = _measured(placer, carriers)
        estimate = estimate.with_rows_of(theirs.estimate, rest := theirs.estimate.known & ~estimate.known)
        deviation = np.where(surface.per_point(rest), theirs.deviation, deviation)
    progress(STAGE, 0.85)

    # A gap, or a thing that is joined on, counts only if every part that shows the place disagrees with it.
    left_out = surface.place < 0
    left_out[surface.strays] = False
    excluded = surface.frame.inward(scan.points[left_out][:: 1 + int(left_out.sum()) // 100_000])
    missing, notices = np.full(len(accepted), np.inf), []
    for cover in covers:
        assert isinstance(cover.placed.shape, Model)
        unjudged = excluded
        if carrier := cover.carrier:
            unjudged = np.r_[excluded, cover.placed.back(carrier.placed.onto(surface.sites[carrier.covered]))]
        width, only_part = missing_of(surface, cover, cover.placed.shape, unjudged)
        missing = np.where(cover.covered, np.minimum(missing, width), missing)
        if only_part and cover is covers[0]:
            notices.append(PARTIAL)
        if not missing.any():
            break
    missing[np.isinf(missing)] = 0
    extra = np.max([each.extra for each in covers], axis=0) * ~estimate.known
    extra *= widened(surface.links, estimate.known, FOOT)
    moved = moved_by(surface, covers[0]) * (len(carriers) == len(covers))
    heights = {Doubt.PART: moved, Doubt.MISSING: missing, Doubt.EXTRA: extra, Doubt.IMPRECISE: excused}
    raised = [each > 0 for each in heights.values()]
    suspect, height = (
        np.select(raised, list(heights)).astype(np.int8),
        np.select(raised, list(heights.values())),
    )
    if moved.any():
        notices.append(MOVED)

    if unused := [nominal.name_of(n) for n in range(len(nominal.parts)) if n not in numbered]:
        notices.append(f"The scan does not fit these good parts, which were left out: {', '.join(unused)}.")
    title = nominal.name_of(first) if len(covers) == 1 else f"{len(covers)} good parts"
    model = nominal.models()[first]
    fit = _fit(surface, estimate, deviation, title, covers[0].placed.back(model.samples.points))
    seam = reduce(np.logical_or, (each.seam for each in covers))
    outward = covers[0].side * covers[0].covered * (model.solid and len(covers) == 1)
    fit = fit._replace(pose=pose if first == 0 else None, notices=tuple(notices))
    loose = np.all([each.surroundings.loose & each.placed.shape.solid for each in covers], axis=0)
    return Comparison(estimate, deviation, suspect, height, outward, seam, accepted, loose, fit)


def excluded_by(surface: Surface, scan: Scan, nominal: Nominal, flip: bool) -> Bools:
    """Per point of the scan: whether it is in one of the nominal's excluded zones."""
    first = _placer(surface, scan.unit, stated_outside(surface, scan, flip)).part(nominal, 0)
    pose = pose_of(surface, first.placed)
    places = scan.points @ pose[:3, :3].T + pose[:3, 3]
    return reduce(np.logical_or, (within(zone, places) for zone in nominal.zones if zone.kind == "excluded"))


def pose_of(surface: Surface, placed: Placed) -> Floats:
    """4×4: from the scan's coordinates to the model's, with any change of unit."""
    assert isinstance(placed.shape, Model)
    own, other, pose = surface.frame, placed.shape.frame, np.eye(4)
    pose[:3, :3] = other.axes @ placed.motion[:3, :3] @ own.axes.T * (placed.zoom * other.scale / own.scale)
    pose[:3, 3] = other.outward(placed.motion[:3, 3]) - pose[:3, :3] @ own.origin
    return pose


def _placer(surface: Surface, unit: str | None, outward: Floats) -> Placer:
    if surface.frame.stretch != 1:
        raise NoFit(f"The scan's {STRETCHED}")
    return Placer(surface, unit, outward)


def _measured(placer: Placer, covers: list[Cover]) -> Measured:
    surface = placer.surface
    noises = np.array([each.placed.shape.noise / each.placed.zoom for each in covers])
    theirs = np.median(noises) / 2
    covers, choice = chosen(placer, covers, ripple_of(surface, covers, float(np.hypot(placer.noise, theirs))))
    deviation, normal, slack = _per_point(surface, covers, choice)
    known = choice.cover >= 0
    offset = np.add.reduceat(deviation, surface.start[:-1], dtype=np.float64) / surface.counts
    left = (deviation - surface.per_point(surface.smoothed(offset)))[surface.per_point(known)]
    noise = max(deviation_of(left[:: 1 + len(left) // 50_000]), surface.floor)
    # Wide sites, as a line scan has, take the part's curvature for noise. Their single points do not.
    exact = [
        each._replace(offset=np.where(choice.cover == n, offset, each.offset))
        for n, each in enumerate(covers)
    ]
    both = float(np.hypot(min(placer.noise, QUIET * noise), theirs))
    usual = ripple_of(surface, exact[: len(noises)], both)
    ripple = local_ripple(surface, exact[: len(noises)], normal, both, usual)
    turn = (1 - np.linalg.norm([surface.smoothed(each) for each in normal.T], axis=0)) / SQUARE
    drawn = noises[choice.cover % len(noises)] == 0
    slack = np.hypot(slack, drawn * np.clip(turn, 0, 1) * 2 * ROUNDING / CLEAR * surface.spacing)

    def estimate_with(ripple: Floats) -> Estimate:
        sigma = np.where(known, sigma_of(ripple, slack, choice.spread), np.inf)
        scatter = np.sqrt(noise**2 + ripple**2 / 2 + slack**2 + (choice.spread / 2) ** 2)
        return Estimate.of(Source.NOMINAL, offset, normal, sigma, scatter)

    # Edges that are all worn alike look just as smeared ones do.
    strict = regions_of(surface, estimate_with(np.minimum(ripple, usual)))
    excused = strict.clear[strict.number] & (ripple > SMEAR * usual)
    return Measured(estimate_with(ripple), deviation, np.abs(strict.level) * excused)


def _per_point(surface: Surface, covers: list[Cover], choice: Choice) -> tuple[Floats, Floats, Floats]:
    """Each point's deviation from its site's chosen cover, and each site's normal and slack."""
    deviation, normal = np.zeros(len(surface.points), np.float32), surface.normals.copy()
    slack = np.zeros(len(normal))
    for n, cover in enumerate(covers):
        own = np.flatnonzero(choice.cover == n)
        normal[own], slack[own] = cover.normal[own], cover.slack[own]
        for start in range(0, len(own), BLOCK):
            sites = own[start : start + BLOCK]
            rows, site = surface.points_of(sites), np.repeat(sites, np.diff(surface.start)[sites])
            landing = cover.placed.land(surface.points[rows] + cover.shift[site], cover.facing[site])
            deviation[rows] = cover.side[site] * landing.offset
            np.maximum.at(slack, site, landing.slack)
    return deviation, normal, slack


def _fit(surface: Surface, estimate: Estimate, deviation: Floats, title: str, overlay: Floats) -> Fit:
    covered = surface.per_point(estimate.known)
    typical = surface.frame.scale * deviation_of(deviation[covered][:: 1 + len(covered) // 50_000])
    return Fit(title, float(covered.mean()), typical, surface.frame.outward(overlay))
