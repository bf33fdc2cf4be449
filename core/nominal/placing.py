"""Laying the nominal on the scan, or saying why it does not fit."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations

import numpy as np

from rakelight.core.errors import NoFit
from rakelight.core.estimates.estimate import AGREED, SIGNIFICANT
from rakelight.core.estimates.matching import rigid
from rakelight.core.geometry.forms import fit_form
from rakelight.core.nominal.alignment import Aligner, through_pairs
from rakelight.core.nominal.carriers import carried, table_of, with_carrier
from rakelight.core.nominal.coverage import Cover, cover_of
from rakelight.core.nominal.forms import Ideal
from rakelight.core.nominal.model import Model, Placed, Samples
from rakelight.core.nominal.nominal import Nominal
from rakelight.core.nominal.threads import Thread, threads_of
from rakelight.core.progress import Progress
from rakelight.core.scan import MILLIMETRES_PER_UNIT
from rakelight.core.settings import FormName
from rakelight.core.support.arrays import Bools, Floats, Ints, evenly
from rakelight.core.surface.links import as_matrix, widened
from rakelight.core.surface.surface import Surface

STAGE = "Aligning with the nominal"
APART = 9.0  # a size ratio that no partial scan explains, and the least but one between two units
OVERLAP = 0.4  # of the scan or of the model, which the two must share
MOST_BOW, BOW_SITES = (
    0.05,
    2000,
)  # in radii of the scan: with more it is another shape; and sites that show it
BOWED = 0.8  # share of a part that must keep one bow
MISFIT = 1 / 3  # of that: with more of it far off, this is another part
FAR, FAR_FROM_FORM = 0.005, 0.1  # in radii of the part. A form is asked for to measure how far it is off
LEAST_FORM_SITES = 30  # sites that a form is fitted to
PATCH_LEVEL, PATCH_POINTS = 4, 120  # cells of some 250 sites, each fitted with its neighbours on so many
THREADED = 0.85  # of the scan
SLIDES = 15  # steps of each ever finer search along a thread
ADVICE = "Check that it is the same part, in the same unit, or align it by three pairs of points."
FLIP = "If its file states the wrong side as the outside, flip that."


@dataclass(frozen=True, eq=False)
class Placer:
    surface: Surface
    unit: str | None
    outward: Floats
    """Per site: 1 or −1 where the scan says whether its normal leaves the part, or 0."""

    @property
    def noise(self) -> float:
        """Of the scan's single points, on its plainest surface."""
        plain = np.quantile(self.surface.thickness * np.sqrt(self.surface.counts), 0.25)
        return max(1.6 * float(plain), self.surface.floor)

    @cached_property
    def threads(self) -> list[Thread]:
        """Those that leave enough other surface to align by. A bare thread is aligned as a whole."""
        threads = threads_of(self.surface)
        return (
            threads if sum(len(each.sites) for each in threads) < THREADED * len(self.surface.sites) else []
        )

    @cached_property
    def table(self) -> Bools:
        return table_of(self.surface)

    def form(self, name: FormName, sound: Bools | None) -> Cover:
        """Fitted to the sites of the `sound` points of the scan, or to all."""
        surface = self.surface
        sites = np.arange(len(surface.sites)) if sound is None else np.unique(surface.site_of[sound])
        if len(sites := sites[sites >= 0]) < LEAST_FORM_SITES:
            raise NoFit(f"Too little surface is marked as sound to fit a {name} to it.")
        form = fit_form(name, surface.sites[sites], surface.normals[sites], surface.floor)
        cover = cover_of(surface, Placed(Ideal(form), np.eye(4)), self.noise)
        near = cover.covered & (np.abs(cover.offset) < FAR_FROM_FORM * min(form.radius or 1, 1))
        share = np.mean((near & (np.vecdot(cover.normal, surface.normals) > 0.9))[sites])
        if share < 0.5:
            raise NoFit(
                f"The scan is no {name}: only {share:.0%} of it lies near the one that fits best. "
                "Choose another form, or mark the surface to fit it to."
            )
        return cover

    def parts(self, nominal: Nominal, progress: Progress) -> dict[int, Cover]:
        """By their number, the parts that fit. Views of one part need not all overlap."""
        covers, faults = {}, []
        for n in range(len(nominal.parts)):
            progress(STAGE, n / len(nominal.parts))
            try:
                covers[n] = self.part(nominal, n)
            except NoFit as fault:
                faults.append(fault)
                if n == 0 and (nominal.zones or nominal.pairs):
                    break  # They are given on this one.
        if not covers:
            raise faults[0]
        return covers

    def patchwise(self, cover: Cover, wanted: Bools) -> Cover:
        """With each patch that holds `wanted` sites fitted on its own."""
        surface, placed = self.surface, cover.placed
        assert isinstance(placed.shape, Model)
        level, aligner = surface.level(PATCH_LEVEL), self._aligner(placed.shape, placed.zoom, whole=False)
        cells = np.unique(level.cell[wanted])
        windows = as_matrix(level.links)[cells].toarray() | (cells[:, None] == np.arange(len(level.sites)))
        rows = np.array(list(_filled(windows, level.cell)))
        aligner = replace(
            aligner, scan=replace(aligner.scan, points=placed.zoom * (surface.sites + cover.shift))
        )
        tight = 3 * aligner.noise
        scales = np.geomspace(max(4 * surface.site_spacing * placed.zoom, tight), tight, 10)
        motions = np.tile(placed.motion, (len(level.sites), 1, 1))
        motions[cells] = aligner.fitted(motions[cells], rows, scales)
        own = motions[level.cell]
        places = (own[:, :3, :3] @ aligner.scan.points[..., None])[..., 0] + own[:, :3, 3]
        return self._cover(placed, aligner.noise / placed.zoom, placed.back(places) - surface.sites)

    def _aligner(self, model: Model, zoom: float, whole: bool = True) -> Aligner:
        surface = self.surface
        scan = Samples(zoom * surface.sites, surface.normals, zoom**2 * float(surface.bounded_area.sum()))
        leeway = np.zeros(len(surface.sites))
        for thread in self.threads if whole else ():
            leeway[thread.sites] = zoom * thread.depth
        outward = surface.normals * (self.outward * model.sided)[:, None]
        return Aligner(model, scan, float(np.hypot(zoom * self.noise, model.noise / 2)), leeway, outward)

    def _cover(self, placed: Placed, noise: float, shift: Floats) -> Cover:
        """A thread fits as well a pitch further on, but its runout fits neither way, and they disagree."""
        sites, runout = self.surface.sites, np.zeros(len(shift), bool)
        for thread in self.threads:
            ends = np.setdiff1d(thread.sites, thread.inner)
            other = shift[ends] - np.outer(np.copysign(thread.pitch, shift[ends] @ thread.axis), thread.axis)
            one, two = (placed.land(sites[ends] + each) for each in (shift[ends], other))
            unsure = one.beyond | two.beyond | one.doubtful | two.doubtful
            unsure |= np.abs(one.offset - two.offset) > np.abs(one.offset) / 2
            runout[ends] = unsure & (np.abs(one.offset) > AGREED * np.hypot(noise, one.slack))
        cover, runout = cover_of(self.surface, placed, noise, shift), widened(self.surface.links, runout, 2)
        return cover._replace(covered=cover.covered & ~runout, seam=cover.seam | runout)

    def _slid(self, placed: Placed) -> Floats:
        """Per site: the shift along its thread's axis that lays that thread on the nominal's."""
        shift = np.zeros_like(self.surface.sites)
        for thread in self.threads:
            points, best = self.surface.sites[evenly(thread.inner, 300)], 0.0
            for reach in (thread.pitch / 2, thread.pitch / SLIDES, thread.pitch / SLIDES**2 * 2):
                steps = best + np.linspace(-reach, reach, SLIDES)
                landing = placed.land((points + steps[:, None, None] * thread.axis).reshape(-1, 3))
                misfit = np.where(landing.beyond, np.inf, np.abs(landing.offset)).clip(0, thread.depth / 4)
                best = steps[misfit.reshape(SLIDES, -1).mean(axis=1).argmin()]
            shift[thread.sites] = best * thread.axis
        return shift

    def off_the_front(self, nominal: Nominal, number: int, cover: Cover) -> Floats:
        """Per site: how far it is off an open mesh's front, if the scan lies on the back but fits both."""
        model, none = nominal.models()[number], np.zeros(len(cover.side))
        if model.sided or not model.wound or np.sum(cover.side * self.outward * cover.covered) >= 0:
            return none
        try:
            front = self.part(nominal, number, front=True)
        except NoFit:
            return none
        off = np.abs(front.offset) * front.covered
        return off * (off - np.abs(cover.offset) > SIGNIFICANT * np.hypot(self.noise, front.slack) / 2)  # type: ignore[no-any-return]

    def part(self, nominal: Nominal, number: int, front: bool = False) -> Cover:
        """One of the nominal's parts, laid on the scan. With `front`, its front is taken as the outside."""
        model, fault = (
            nominal.models()[number],
            f"The scan does not fit the nominal, {nominal.name_of(number)}.",
        )
        if front:
            model = copy.copy(model)
            model.sided = True
        own, other, unit = self.surface.frame, model.frame, nominal.parts[number].unit
        factor = MILLIMETRES_PER_UNIT[self.unit] / MILLIMETRES_PER_UNIT[unit] if self.unit and unit else 1.0
        zoom = factor * own.scale / other.scale
        aligner = self._aligner(model, zoom)
        # Parts that are scanned in a fixture already lie where the nominal does.
        hints = rigid(other.axes.T @ own.axes, np.zeros(3), other.inward(factor * own.origin))[None]
        paired = nominal.pairs is not None and number == 0
        if nominal.pairs and paired:
            motion = aligner.from_guess(
                through_pairs(zoom * own.inward(nominal.pairs[0]), other.inward(nominal.pairs[1]))
            )
        elif not 1 / APART < zoom < APART:
            raise NoFit(f"{fault} {_sizes(zoom)} {ADVICE}")
        else:
            motion = aligner.search(hints)
        noise = aligner.noise / zoom
        two = (
            None
            if paired or model.solid or not self.table.any()
            else carried(self.surface, self.table, aligner, motion, hints)
        )
        placed, area = Placed(model, two.part if two else motion, zoom), self.surface.bounded_area
        cover = self._cover(placed, noise, self._slid(placed))
        if two:
            carrier = cover_of(self.surface, Placed(model, two.carrier, zoom), noise)
            cover, area = with_carrier(self.surface, cover, carrier, two.on_carrier), area * ~two.on_carrier
        far = max(FAR * placed.radius, 5 * noise)
        behind = cover.side * self.outward * model.sided < 0
        near = area[cover.covered & ~behind & _near(self.surface, cover, far + 3 * cover.slack)].sum()
        # On a table that is wider than it, what touches the part may be its fixture. It is still a suspect.
        extra = area[cover.extra > 0].sum()
        shared = area[cover.covered].sum() + extra * (extra > area[cover.surroundings.table].sum())
        if near < (1 - MISFIT) * shared or near < OVERLAP * min(area.sum(), model.samples.area / zoom**2):
            hint = f"{_sizes(zoom)} " if not 0.5 < zoom < 2 else ""
            advice = f"{ADVICE} {FLIP}" if aligner.outward.any() else ADVICE
            raise NoFit(f"{fault} At best, {near / area.sum():.0%} of the scan lies on it. {hint}{advice}")
        return cover


def _filled(windows: Bools, cell: Ints) -> Iterator[Ints]:
    for window in windows:
        sites = np.flatnonzero(window[cell])
        yield sites[np.linspace(0, len(sites) - 1, PATCH_POINTS).astype(int)]


def _sizes(zoom: float) -> str:
    """How the two compare, and the mix-up of units that would explain it."""
    ratio, (large, small) = max(zoom, 1 / zoom), ("scan", "nominal")[:: 1 if zoom > 1 else -1]
    said = f"The {large} is {float(f'{ratio:.3g}'):,g} times as large as the {small}"
    units = MILLIMETRES_PER_UNIT
    for a, b in sorted(permutations(units, 2), key=lambda pair: ("mm" not in pair, "µm" in pair)):
        if abs(np.log(units[a] / units[b] / ratio)) < 0.15:
            return f"{said}, as 1 {a} is to 1 {b}."
    return f"{said}."


def _near(surface: Surface, cover: Cover, reach: Floats) -> Bools:
    """Per site: whether it is within `reach`. A bowed part is the same part, and must fail."""
    (i, j), sites = np.triu_indices(3), surface.sites
    rows = evenly(np.flatnonzero(cover.covered), BOW_SITES)
    powers = np.c_[np.ones(len(sites)), sites, sites[:, i] * sites[:, j]]
    terms = (cover.normal[rows, :, None] * powers[rows, None]).reshape(len(rows), 30)
    field = (
        np.linalg.lstsq(terms, cover.offset[rows], rcond=1e-3)[0].reshape(3, -1)
        if len(rows)
        else np.zeros((3, 10))
    )
    bow = np.clip(np.vecdot(powers @ field.T, cover.normal), -MOST_BOW, MOST_BOW)
    near, bowed = (np.abs(each) < reach for each in (cover.offset, cover.offset - bow))
    return near | (bowed & (np.mean(bowed & cover.covered) > BOWED))
