"""The stages that all frameworks share, each computed once."""

from rakelight.core.progress import Progress
from rakelight.core.references.reference import Reference, fit_reference
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Bools
from rakelight.core.support.cache import Cache
from rakelight.core.surface.building import build_surface
from rakelight.core.surface.intake import height_stretch, require_scanned
from rakelight.core.surface.outside import outside


class Stages:
    """One scan, less its excluded points, as a surface with its reference."""

    def __init__(self, scan: Scan, excluded: Bools | None, progress: Progress) -> None:
        require_scanned(scan)
        self.surface = build_surface(scan.points, progress, height_stretch(scan), excluded)
        self.signs, self.known = outside(self.surface, scan)
        """Per site, 1 if its normal points out of the part and −1 if in; and whether that is known."""
        self._references: dict[bool, tuple[Reference, Cache]] = {}

    def reference(self, flip: bool, progress: Progress) -> tuple[Reference, Cache]:
        """With the cache of what derives from it. A flip matters only where the outside was thought known."""
        flip = flip and bool(self.known.any())
        if flip not in self._references:
            outward = self.signs * self.known * (-1 if flip else 1)
            self._references = {flip: (fit_reference(self.surface, outward, progress), Cache())}
        return self._references[flip]
