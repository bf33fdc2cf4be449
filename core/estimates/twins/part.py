"""The part, as the search for its repeats sees it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rakelight.core.estimates.estimate import AGREED
from rakelight.core.estimates.matching import Movers, Target, compare_all, refined, target_of
from rakelight.core.estimates.spans.scales import Scale
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.surface.surface import Surface

TURNING = 0.98  # the length of the mean of normals that turn through 40°
FEW, ALL_OVER = 0.1, 1 / 3  # shares of the scan
STEPS = 6  # of a fit, whose scale falls from the sites' pitch to the tolerance


@dataclass(frozen=True, eq=False)
class Part:
    surface: Surface
    scales: list[Scale]
    waves: Bools | None = None

    @cached_property
    def target(self) -> Target:
        return target_of(self.surface)

    @cached_property
    def movers(self) -> Movers:
        return Movers(self.surface.sites, self.surface.normals)

    @cached_property
    def normals(self) -> Floats:
        """Those of the finest patches, which are far steadier than the sites', wherever the two agree."""
        own, patches = self.surface.normals, self.scales[0].blend.normals
        return np.where(np.vecdot(own, patches)[:, None] > TURNING, patches, own)

    @cached_property
    def noise(self) -> float:
        """That of a site on the plainest surface, where curvature adds nothing to it."""
        return max(2 * float(np.quantile(self.surface.thickness, 0.1)), self.surface.floor)

    @cached_property
    def tolerance(self) -> Floats:
        """Per site: how far it may lie from a true twin. Sites follow a tight curve only roughly."""
        return AGREED * np.hypot(1.5 * self.noise, self.surface.thickness / 3)

    @cached_property
    def featured(self) -> Bools:
        """Per site: whether it is on an edge, or small patches miss it."""
        edges: Bools = self.surface.turning(self.surface.normals, 1) ** 2 > 1 - TURNING**2
        return edges | self._missed(self.scales[:2])

    @cached_property
    def telling(self) -> Bools:
        """Per site: whether it tells motions apart. Plain surface fits nearly any."""
        return self.featured if self.waves is None else self.featured | self.waves

    def with_waves(self) -> "Part":
        """If it has few features, but flutes or lobes all over it that only wider patches miss."""
        waves = self._missed(self.scales[2:4])
        return replace(self, waves=waves) if self.featured.mean() < FEW and waves.mean() > ALL_OVER else self

    def _missed(self, scales: list[Scale]) -> Bools:
        missed = np.zeros(len(self.surface.sites), bool)
        for scale in scales:
            offset, _, scatter = scale.blend
            missed |= ((scatter == 0) | (np.abs(offset) > 2 * AGREED * self.noise))[scale.level.cell]
        return missed

    def fitted(self, motions: Floats, rows: Ints, reach: float = 1.0) -> Floats:
        """The motions refined on their `rows`, on which they may be off by `reach` pitches."""
        finest = float(np.median(self.tolerance[rows]))
        scales = np.geomspace(max(reach * self.surface.site_spacing, finest), finest, STEPS)
        return refined(self.target, self.movers, motions, rows, scales)

    def tried(self, motions: Floats, rows: Ints) -> tuple[Bools, Bools]:
        """A row per motion: which of `rows` land on the surface, and which agree with it."""
        offset = compare_all(self.target, self.movers, motions, rows).offset
        return np.isfinite(offset), np.abs(offset) < self.tolerance[rows]
