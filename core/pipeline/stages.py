"""The stages that all frameworks share, each computed once."""

from dataclasses import replace
from functools import partial

import numpy as np

from rakelight.core.errors import NoFit, RakelightError
from rakelight.core.marks.compared import reference_with
from rakelight.core.marks.patchwise import is_patchwise, with_fit, with_patches, with_pose
from rakelight.core.marks.proposing import fit_reference
from rakelight.core.marks.reference import Reference
from rakelight.core.nominal.nominal import Nominal
from rakelight.core.nominal.sides import stated_outside
from rakelight.core.nominal.source import Comparison, excluded_by, with_form, with_parts
from rakelight.core.progress import Progress, portion
from rakelight.core.scan import Scan
from rakelight.core.settings import FormName
from rakelight.core.support.arrays import Bools
from rakelight.core.support.cache import Cache
from rakelight.core.surface.building import surface_of
from rakelight.core.surface.outside import outside
from rakelight.core.surface.surface import Surface

COMPARING = 0.6  # of the work on a reference with a nominal. The rest is for surface that the nominal lacks
LOOSE = "Something that does not touch the part, such as a clamp, was left out."


class Stages:
    """One scan, less its excluded points, as a surface with its reference."""

    def __init__(
        self,
        scan: Scan,
        excluded: Bools | None,
        progress: Progress,
        nominal: Nominal | None = None,
        sound: Bools | None = None,
    ) -> None:
        self._scan, self._excluded, self._nominal, self._sound = scan, excluded, nominal, sound
        self._whole = surface_of(scan, progress, excluded)
        self.surface = self._whole
        """Once there is a reference: without what the nominal excludes."""
        self.signs, self.known = outside(self.surface, scan)
        """Per site, 1 if its normal points out of the part and −1 if in; and whether that is known."""
        self._sided = nominal is not None and bool(stated_outside(self.surface, scan).any())
        self._comparisons: dict[bool, Comparison] = {}
        self._references: dict[tuple[bool, FormName | None], tuple[Reference, Cache]] = {}

    def reference(
        self, flip: bool, progress: Progress, form: FormName | None = None
    ) -> tuple[Reference, Cache]:
        """With the cache of what derives from it. A flip matters only where the outside was thought known."""
        comparison = None
        if self._nominal:
            if form:
                raise RakelightError("Give either a form or a nominal, not both.")
            if not is_patchwise(self._nominal, portion(progress, 0, 0)):
                comparison = self._comparison(self._nominal, flip, portion(progress, 0, COMPARING))
                progress = portion(progress, COMPARING, 1)
        key = flip and bool(self.known.any()), form
        if key not in self._references:
            comparison = with_form(self.surface, form, self._sound) if form else comparison
            self._references = {key: (self._fitted(key[0], comparison, progress), Cache())}
        return self._references[key]

    def _fitted(self, flip: bool, comparison: Comparison | None, progress: Progress) -> Reference:
        own = partial(fit_reference, self.surface, self.signs * (-1 if flip else 1), self.known, progress)
        nominal = self._nominal
        if not nominal:
            return reference_with(self.surface, comparison, own) if comparison else own()

        def patchwise() -> Reference:
            return own(nominal.others(self._scan, self.surface, portion(progress, 0, 0)))

        if comparison:
            aligned = reference_with(self.surface, comparison, own)
            return with_patches(self.surface, aligned, nominal, patchwise)
        reference = patchwise()
        if not nominal.trusted:
            reference = with_pose(self.surface, self._scan, nominal, reference)
        return with_fit(self.surface, nominal, reference)

    def _comparison(self, nominal: Nominal, flip: bool, progress: Progress) -> Comparison:
        """A flip also lets the side be aligned that the scan states as its inside, if it states one."""
        flip = flip and self._sided
        if flip not in self._comparisons:
            # Good parts come from the same scanner, and are likely to state the same wrong side.
            first = flip and any(each.wound for each in nominal.models(portion(progress, 0, 0)))
            try:
                comparison = self._compared(nominal, first, progress)
            except NoFit:
                if not flip:
                    raise
                comparison = self._compared(nominal, not first, progress)
            self._comparisons = {flip: comparison}
        return self._comparisons[flip]

    def _compared(self, nominal: Nominal, flip: bool, progress: Progress) -> Comparison:
        """Only once it is aligned can the scan be built without excluded zones and loose things."""
        nominal.models(portion(progress, 0, 0.3))
        scan, surface, left_out = self._scan, self._whole, np.zeros(len(self._scan), bool)
        if any(zone.kind == "excluded" for zone in nominal.zones):
            left_out = excluded_by(surface, scan, nominal, flip)
            surface = self._without(left_out, portion(progress, 0.3, 0.4))
        comparison = with_parts(surface, scan, nominal, flip, portion(progress, 0.4, 0.8))
        notices: tuple[str, ...] = ()
        if comparison.loose.any():
            left_out, notices = left_out | surface.from_sites(comparison.loose), (LOOSE,)
            surface = self._without(left_out, portion(progress, 0.8, 0.85))
            comparison = with_parts(surface, scan, nominal, flip, portion(progress, 0.85, 1))
        # The signs are those before the flip, which every reader applies.
        (signs, known), outward = outside(surface, scan), comparison.outward * (-1 if flip else 1)
        self.surface, self.signs, self.known = (
            surface,
            np.where(outward, outward, signs),
            known | (outward != 0),
        )
        self._references = {}
        fit = comparison.fit._replace(
            excluded=left_out if left_out.any() else None, notices=comparison.fit.notices + notices
        )
        return replace(comparison, fit=fit)

    def _without(self, left_out: Bools, progress: Progress) -> Surface:
        excluded = left_out if self._excluded is None else left_out | self._excluded
        return surface_of(self._scan, progress, excluded)
