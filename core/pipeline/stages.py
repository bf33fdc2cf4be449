"""The stages that all frameworks share, each computed once."""

from dataclasses import replace

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.progress import Progress, portion
from rakelight.core.references.nominal.nominal import Nominal
from rakelight.core.references.nominal.overruling import reference_with
from rakelight.core.references.nominal.source import Comparison, excluded_by, with_form, with_parts
from rakelight.core.references.reference import Reference, fit_reference
from rakelight.core.scan import Scan
from rakelight.core.settings import FormName
from rakelight.core.support.arrays import Bools
from rakelight.core.support.cache import Cache
from rakelight.core.surface.building import build_surface
from rakelight.core.surface.intake import height_stretch, require_scanned
from rakelight.core.surface.outside import outside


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
        require_scanned(scan)
        self.surface = build_surface(
            scan.points, portion(progress, 0, 0.3) if nominal else progress, height_stretch(scan), excluded
        )
        self._sound, self._comparison = sound, None
        if nominal:
            self._comparison = self._compared(scan, excluded, nominal, portion(progress, 0.3, 1))
        self.signs, self.known = outside(self.surface, scan)
        """Per site, 1 if its normal points out of the part and −1 if in; and whether that is known."""
        if self._comparison:
            outward = self._comparison.outward
            self.signs, self.known = np.where(outward, outward, self.signs), self.known | (outward != 0)
        self._references: dict[tuple[bool, FormName | None], tuple[Reference, Cache]] = {}

    def reference(
        self, flip: bool, progress: Progress, form: FormName | None = None
    ) -> tuple[Reference, Cache]:
        """With the cache of what derives from it. A flip matters only where the outside was thought known."""
        key = flip and bool(self.known.any()), form
        if key not in self._references:
            self._references = {key: (self._fitted(*key, progress), Cache())}
        return self._references[key]

    def _fitted(self, flip: bool, form: FormName | None, progress: Progress) -> Reference:
        def own() -> Reference:
            return fit_reference(self.surface, self.signs * self.known * (-1 if flip else 1), progress)

        if form and self._comparison:
            raise RakelightError("Give either a form or a nominal, not both.")
        comparison = with_form(self.surface, form, self._sound) if form else self._comparison
        return reference_with(self.surface, comparison, own) if comparison else own()

    def _compared(
        self, scan: Scan, excluded: Bools | None, nominal: Nominal, progress: Progress
    ) -> Comparison:
        """Only once it is aligned can the scan be built without the points that the nominal excludes."""
        nominal.models(portion(progress, 0, 0.3))
        zoned = None
        if any(zone.kind == "excluded" for zone in nominal.zones):
            zoned = excluded_by(self.surface, scan, nominal)
            left_out = zoned if excluded is None else zoned | excluded
            self.surface = build_surface(scan.points, portion(progress, 0.3, 0.4), 1.0, left_out)
        comparison = with_parts(self.surface, scan, nominal, portion(progress, 0.4, 1))
        return replace(comparison, fit=comparison.fit._replace(excluded=zoned))
