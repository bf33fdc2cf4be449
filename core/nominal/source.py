"""The nominal source: every point against a form, a CAD model or the nearest of some good parts."""

from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from rakelight.core.errors import NoFit
from rakelight.core.estimates.estimate import Estimate
from rakelight.core.fit import Fit
from rakelight.core.nominal.carriers import moved_by
from rakelight.core.nominal.coverage import Cover
from rakelight.core.nominal.forms import Ideal
from rakelight.core.nominal.measuring import measured
from rakelight.core.nominal.missing import missing_of
from rakelight.core.nominal.model import Model, Placed
from rakelight.core.nominal.nominal import STRETCHED, Nominal
from rakelight.core.nominal.outlines import off_its_outline
from rakelight.core.nominal.placing import Placer
from rakelight.core.nominal.sides import stated_outside
from rakelight.core.nominal.variation import without_odd_ones
from rakelight.core.nominal.zones import within
from rakelight.core.progress import Progress, portion
from rakelight.core.scan import Scan
from rakelight.core.settings import FormName
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.statistics import deviation_of
from rakelight.core.surface.links import widened
from rakelight.core.surface.surface import Surface

STAGE = "Comparing with the nominal"
JOINT_LINKS = 5  # of something joined to the part, only what lies this near to the part is a suspect
LEEWAY = 1.5  # times the depth that was accepted as design
PARTIAL = "The scan shows only a part of the nominal, so material missing beyond its outline cannot be told."
INVERTED = (
    "The scan fits the back of the nominal's faces better than their front. Either the part is pushed in "
    "where it should stand out, or it was scanned from the back: then reverse the mesh, or flip the outside."
)
ODD = "The good part {} differs from the others where they agree, and was not used there. Check it."
MOVED = (
    "The part sits differently on its carrier or fixture than the good part did, so the two were aligned "
    "separately. If they are one assembly, check it. If not, exclude the fixture from both scans."
)


class Signs(NamedTuple):
    """A height per site, or 0, for each difference that makes no region."""

    moved: Floats
    missing: Floats
    extra: Floats
    imprecise: Floats


@dataclass(frozen=True, eq=False)
class Comparison:
    """All that the nominal says of a surface."""

    estimate: Estimate
    deviation: Floats
    """Per point of the surface, where its site is known: measured on its own, and not by its site's plane."""
    signs: Signs
    outward: Floats
    """Per site: 1 or −1 if a solid says that the estimate's normal points out or in; else 0."""
    seam: Bools
    """Per site: whether it is left to no source."""
    accepted: Floats
    """Per site: the deviation that is marked as design there, or 0."""
    loose: Bools
    """Per site: whether it is on something beside the part, which a solid shows to be none of it."""
    fit: Fit
    witnesses: Ints | int = 1
    """Per site: how many of the parts show it."""


def with_form(surface: Surface, name: FormName, sound: Bools | None) -> Comparison:
    """Fitted to the `sound` points of the scan, or to all."""
    placer = _placer(surface, None, np.zeros(len(surface.sites)))
    cover = placer.form(name, sound)
    ideal, none = cover.placed.shape, np.zeros(len(surface.sites))
    assert isinstance(ideal, Ideal)
    estimate, deviation, excused = measured(placer, [cover])
    feet = (surface.sites - cover.offset[:, None] * cover.normal)[cover.covered]
    fit = _fit(surface, estimate, deviation, f"the best {name}", feet)
    if name != "plane":
        fit = fit._replace(diameter=2 * surface.frame.scale * ideal.form.radius)
    return Comparison(
        estimate, deviation, Signs(none, none, none, excused), none, cover.seam, none, none > 0, fit
    )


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
    covers, odd = without_odd_ones(surface, covers, placer.noise)
    estimate, deviation, excused = measured(placer, covers)
    progress(STAGE, 0.85)

    # A gap, or a thing that is joined on, counts only if every part that shows the place disagrees with it.
    missing, notices = _missing(surface, scan, [*numbered.values()])
    extra = np.max([each.extra for each in covers], axis=0) * ~estimate.known
    extra *= widened(surface.links, estimate.known, JOINT_LINKS)
    moved = moved_by(surface, covers, placer.noise)
    displaced = np.min([off_its_outline(surface, each, placer.noise) for each in covers], axis=0)
    inverted = np.min([placer.off_the_front(nominal, n, each) for n, each in numbered.items()], axis=0)
    signs = Signs(np.maximum(moved, displaced), missing, extra, np.maximum(excused, inverted))
    notices += [notice for notice, each in ((MOVED, moved), (INVERTED, inverted)) if each.any()]

    notices += [ODD.format(nominal.name_of(n)) for n, each in zip(numbered, odd, strict=True) if each]
    if unused := [nominal.name_of(n) for n in range(len(nominal.parts)) if n not in numbered]:
        notices.append(f"The scan does not fit these good parts, which were left out: {', '.join(unused)}.")
    title = nominal.name_of(first) if len(covers) == 1 else f"{len(covers)} good parts"
    model = nominal.models()[first]
    fit = _fit(surface, estimate, deviation, title, covers[0].placed.back(model.samples.points))
    seam = reduce(np.logical_or, (each.seam for each in covers))
    outward = covers[0].side * covers[0].covered * (model.solid and len(covers) == 1)
    fit = fit._replace(pose=pose if first == 0 else None, notices=tuple(notices))
    loose = np.all([each.surroundings.loose & each.placed.shape.solid for each in covers], axis=0)
    witnesses = np.sum([each.covered for each in covers], axis=0)
    return Comparison(estimate, deviation, signs, outward, seam, accepted, loose, fit, witnesses)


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


def _missing(surface: Surface, scan: Scan, covers: list[Cover]) -> tuple[Floats, list[str]]:
    """Per site: the width of the gap that it borders, or 0. And any notice."""
    left_out = surface.place < 0
    left_out[surface.strays] = False
    excluded = surface.frame.inward(scan.points[left_out][:: 1 + int(left_out.sum()) // 100_000])
    missing, notices = np.full(len(surface.sites), np.inf), []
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
    return missing, notices


def _fit(surface: Surface, estimate: Estimate, deviation: Floats, title: str, overlay: Floats) -> Fit:
    covered = surface.per_point(estimate.known)
    typical = surface.frame.scale * deviation_of(deviation[covered][:: 1 + len(covered) // 50_000])
    return Fit(title, float(covered.mean()), typical, surface.frame.outward(overlay))
