"""The stages that all frameworks share, each computed once."""

from functools import cached_property, partial

import numpy as np

from rakelight.core.progress import Progress
from rakelight.core.references.smooth.fitting import Reference, fit_reference
from rakelight.core.references.smooth.patches.ladder import automatic_k
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Array, Bools, Floats, Ints, read_only
from rakelight.core.support.cache import Cache
from rakelight.core.surface.intake import height_stretch, require_scanned
from rakelight.core.surface.noise import noise_of
from rakelight.core.surface.outside import outside
from rakelight.core.surface.surface import build_surface

__all__ = ["Reference", "Stages"]


class Stages:
    """One scan, less its excluded points, as a surface."""

    def __init__(self, scan: Scan, excluded: Bools | None, progress: Progress) -> None:
        require_scanned(scan)
        self.scan, self.cache = scan, Cache()
        self._included = None if excluded is None or not excluded.any() else np.flatnonzero(~excluded)
        points = scan.points if self._included is None else scan.points[self._included]
        self.surface = build_surface(points, progress, height_stretch(scan))
        self._noise = noise_of(self.surface)

    @property
    def noise(self) -> float:
        """The points' scatter, roughly, before any reference is fitted."""
        return max(self._noise.sites * self.surface.site_spacing / self.surface.spacing, self._noise.floor)

    def reference(
        self, progress: Progress, flip: bool, k: int | None = None, stiffness: float = 1.0
    ) -> Reference:
        """By default, the automatic one. A flip matters only where the outside was thought known."""
        signs, known = self.outside
        key = k or automatic_k(self.surface), stiffness, flip and bool(known.any())
        fit = partial(fit_reference, self.surface, self._noise, signs * known, key, progress)
        return self.cache.get("reference", key, fit)

    def per_scan_point(self, values: Array) -> Array:
        """From a row per point of the surface to a read-only row per point of the scan: 0 if excluded."""
        return self._with_excluded(values.take(self.surface.place, axis=0))

    def from_sites(self, values: Array) -> Array:
        """The same, from a row per site."""
        return self._with_excluded(values.take(self._sites, axis=0))

    def located(self, chosen: Bools) -> tuple[Ints, Ints, Ints]:
        """The rows of the chosen points that are not excluded, and their points and sites of the surface."""
        at = np.flatnonzero(chosen if self._included is None else chosen[self._included])
        return at if self._included is None else self._included[at], self.surface.place[at], self._sites[at]

    @cached_property
    def outside(self) -> tuple[Floats, Bools]:
        """Per site, 1 if its normal points out of the part and −1 if in; and whether that is known."""
        rows = np.empty(len(self.surface.sites), np.int64)
        rows[self._sites] = np.arange(len(self._sites)) if self._included is None else self._included
        return outside(self.surface, self.scan, rows)

    @cached_property
    def _sites(self) -> Ints:
        return self.surface.per_point(np.arange(len(self.surface.sites), dtype=np.int32)).take(
            self.surface.place
        )

    def _with_excluded(self, values: Array) -> Array:
        if self._included is None:
            return read_only(values)
        whole = np.zeros((len(self.scan), *values.shape[1:]), values.dtype)
        whole[self._included] = values
        return read_only(whole)
