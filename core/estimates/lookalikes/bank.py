"""The surfaces in which look-alikes are sought, and the search of them by the patches' heights."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rakelight.core.estimates.lookalikes.patches import RADIUS, SIDE, Patches, level_for, patches_at
from rakelight.core.estimates.matching import Target, rigid, target_of
from rakelight.core.support.arrays import Floats, Ints, evenly
from rakelight.core.support.kernels import in_chunks, kernel
from rakelight.core.surface.links import gap_squared
from rakelight.core.surface.surface import Surface

LISTED = 6000  # patches of each width that a scan offers to its own search
FLIPS = np.array([(1, 1, 1), (-1, -1, 1), (1, -1, 1), (-1, 1, 1)])  # which a patch's frame leaves open
DISC = np.hypot(*np.indices((SIDE, SIDE)) - SIDE // 2) < SIDE / 2
OVERLAP = 0.06  # in radii: a shared cell lowers the cost if its heights differ by less, to reward overlap
DISTINCT = 0.4  # in radii: nearer patches are one place
BLOCK = 32  # patches that are compared with a whole list at once


class Listing(NamedTuple):
    """Patches of one width, as the search reads them."""

    frames: Floats
    origins: Floats
    table: Floats


@dataclass(frozen=True, eq=False)
class Donor:
    """A surface that look-alikes are taken from. Its normals point out of the part."""

    surface: Surface
    listed: int = LISTED
    _listings: dict[int, Listing] = field(default_factory=dict)

    @classmethod
    def of(cls, surface: Surface, signs: Floats, listed: int = LISTED) -> "Donor":
        """`signs` turn each site's normal outwards."""
        return cls(surface.turned(signs), listed)

    @cached_property
    def target(self) -> Target:
        return target_of(self.surface)

    def listing(self, radius: float) -> Listing:
        """Widths are rounded to a quarter octave, so that like scans share one."""
        surface = self.surface
        rung = round(4 * np.log2(radius / surface.site_spacing / RADIUS))
        if rung not in self._listings:
            radius = RADIUS * surface.site_spacing * 2 ** (rung / 4)
            nodes = surface.level(max(level_for(surface, radius) - 1, 1)).sites
            patches = patches_at(surface, evenly(nodes, self.listed), radius)
            heights, full = patches.heights[:, DISC], patches.fullness[:, DISC]
            table = np.c_[full, full * heights, full * heights**2].astype(float)
            self._listings[rung] = Listing(patches.frames, patches.origins, table)
        return self._listings[rung]


class Others(NamedTuple):
    """Other scans of the same design."""

    donors: tuple[tuple[Donor, float], ...]
    """Each with the factor from lengths in the inspected scan's frame to those in its own."""
    trusted: bool
    """They are known to be good."""


def proposed(
    donor: Donor, patches: Patches, radius: float, count: int, apart: Floats
) -> tuple[Floats, Floats]:
    """Per patch: the motions onto the `count` most alike, and how unlike they are; inf for none.

    That is Σ f f′ ((h − h′)² − OVERLAP²) over the cells. None lies within `apart` of the patch's own origin.
    Lengths are in the donor's unit.
    """
    listing, rows = donor.listing(radius), []
    for x, y, _ in FLIPS:
        heights, full = (each[:, ::x, ::y][:, DISC] for each in (patches.heights, patches.fullness))
        rows.append(np.c_[full * (heights**2 - OVERLAP**2), -2 * full * heights, full])
    queries = np.stack(rows, axis=1, dtype=float)  # In single floats, the processor would decide close calls.
    chosen, costs = np.zeros((len(queries), count), np.int64), np.full((len(queries), count), np.inf)

    def search(first: int, last: int) -> None:
        for start in range(first, last, BLOCK):
            at = slice(start, min(start + BLOCK, last))
            unlike = queries[at].reshape(-1, queries.shape[2]) @ listing.table.T
            places = patches.origins[at], apart[at], listing.origins, DISTINCT * radius
            _pick(unlike.reshape(-1, len(FLIPS), len(listing.table)), *places, chosen[at], costs[at])

    in_chunks(search, len(queries))
    flip, twin = np.divmod(chosen, len(listing.table))
    turns = listing.frames[twin].mT @ (FLIPS[flip][..., None] * patches.frames[:, None])
    return rigid(turns, patches.origins[:, None], listing.origins[twin]), costs


@kernel
def _pick(
    unlike: Floats, own: Floats, apart: Floats, origins: Floats, distinct: float, chosen: Ints, costs: Floats
) -> None:
    """Keep the least unlike at distinct places, as flip × count + number."""
    count = len(origins)
    for p in range(len(unlike)):
        worst, bar = 0, np.inf
        for flip in range(unlike.shape[1]):
            for twin in range(count):
                cost = unlike[p, flip, twin]
                if cost < bar and gap_squared(origins, twin, own, p) >= apart[p] ** 2:
                    rival = worst
                    for n in range(chosen.shape[1]):
                        near = gap_squared(origins, twin, origins, chosen[p, n] % count) < distinct**2
                        rival = n if near and costs[p, n] < np.inf else rival
                    if cost < costs[p, rival]:
                        costs[p, rival], chosen[p, rival] = cost, flip * count + twin
                        for n in range(chosen.shape[1]):
                            worst = n if costs[p, n] > costs[p, worst] else worst
                        bar = costs[p, worst]
