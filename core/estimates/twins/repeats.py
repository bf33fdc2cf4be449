"""Each place against its twins elsewhere on the part."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rakelight.core.estimates.regions import Regions, divides_surroundings
from rakelight.core.estimates.spans.scales import Scale
from rakelight.core.estimates.twins.part import Part
from rakelight.core.estimates.twins.placed import with_placed
from rakelight.core.estimates.twins.slides import whole_slides
from rakelight.core.estimates.twins.symmetries import proposals, symmetries
from rakelight.core.estimates.twins.voting import Ballot, Marks, Twins, chosen, vote
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.support.kernels import beside, each_of
from rakelight.core.surface.links import spread, widened
from rakelight.core.surface.surface import Surface

LARGE = 0.05  # share of the scan: a smaller mark may be a scratch
STAGE = "Looking for repeats"


@dataclass(frozen=True, eq=False)
class Repeats:
    part: Part
    proposed: Floats
    """Motions that lay some featured place on its like."""
    slid: list[Twins]
    """Under each set of motions that slide the surface along itself."""
    stepped: Twins | None
    """Under the steps, turns and mirrors of the whole part."""

    @property
    def twins(self) -> list[Twins]:
        return [*self.slid, self.stepped] if self.stepped else self.slid


class Search(NamedTuple):
    """What can be found of a part's motions before anything is known of its marks."""

    part: Part
    slides: list[Ballot]
    proposed: Floats


def search(surface: Surface, scales: list[Scale]) -> Search:
    """It needs nothing of the spans, and so can run beside them."""
    part = Part(surface, scales)
    slides = each_of(lambda each: chosen(part, each), whole_slides(part))
    part = part if slides else part.with_waves()
    return Search(part, slides, proposals(part))


def repeats_of(searched: Search, standing: Regions, progress: Progress) -> Repeats:
    """The regions `standing` off the smooth surface show a part's steps, and are not their own twins."""
    part, small = searched.part, standing.size < LARGE * len(standing.number)
    marks = _marks(part.surface, standing, small)
    progress(STAGE, 0)
    # A large region, such as the flank of a lap joint, may have many features on it.
    features, slides = marks.number * small[marks.number], [each.motions for each in searched.slides]
    with beside(each_of, lambda each: vote(part, each, marks), searched.slides) as slid:
        steps = symmetries(part, searched.proposed, features)
        progress(STAGE, 0.4)
        steps = with_placed(part, steps, slides, searched.proposed, features)
        stepped = vote(part, chosen(part, steps, marks), marks) if len(steps) else None
    return Repeats(part, searched.proposed, slid.result(), stepped)


def _marks(surface: Surface, regions: Regions, small: Bools) -> Marks:
    """A scratch slides along itself and mirrors itself, so a small mark with ends is no twin of its own."""
    number = regions.number
    rim = (number > 0) & widened(surface.links, number == 0)
    # Four times the area over the outline: the diameter of a disc, and twice the width of a strip.
    width = 4 * regions.size / np.maximum(regions.size * regions.share(rim), 1)
    width[small & ~divides_surroundings(surface, number, len(width))] = np.inf
    width[0] = 0
    number = spread(surface.links, number, 3)
    return Marks(number, width[number] * surface.pitch)
