"""The repeats source: each place against its twins elsewhere on the part."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rakelight.core.progress import Progress
from rakelight.core.references.combining import overruled
from rakelight.core.references.estimate import AGREED, NOTABLE, Doubt, Estimate, Source
from rakelight.core.references.regions import Regions, divides_surroundings, regions_of
from rakelight.core.references.repeats.part import TURNING, Part
from rakelight.core.references.repeats.slides import whole_slides
from rakelight.core.references.repeats.symmetries import proposals, symmetries
from rakelight.core.references.repeats.voting import Marks, Twins, chosen, vote
from rakelight.core.references.smooth.scales import Scale
from rakelight.core.references.smooth.source import Smooth
from rakelight.core.references.traits import SHAPED
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.surface.links import spread, widened
from rakelight.core.surface.surface import Surface

FADING, FLOOR = 0.38, 0.18  # shares of a dent in its lowest third and its top fifth are 0.45 and 0.11
GENTLE = 0.15  # depth over width of a blow, at most
LARGE = 0.05  # share of the scan: a smaller mark may be a scratch
CORNER = 1 / 8  # share of a sheet that one corner takes up, at most
STAGE = "Looking for repeats"


@dataclass(frozen=True, eq=False)
class Repeats:
    part: Part
    estimate: Estimate
    """The smooth estimate, as far as twins do not overrule it."""
    twins: list[Twins]
    """The strongest last."""
    marks: Regions
    """What stands out from the smooth surface."""
    design: Bools
    """Per mark: whether it has twins at other places, which repeat regularly."""
    irregular_height: Floats
    """Per site: the height of a mark that twins match, though not as a regular feature; or 0."""
    doubt: Ints
    """Per site: the `Doubt` for such a mark."""
    motions: Floats
    """The steps, turns and mirrors of the whole part."""


class Search(NamedTuple):
    """What can be found of a part's motions before anything is known of its marks."""

    part: Part
    slides: list[tuple[Floats, Ints]]
    """Sets of motions, each with the sites' choice among them."""
    proposed: Floats


def search(surface: Surface, scales: list[Scale]) -> Search:
    """It needs nothing of the spans, and so can run beside them."""
    part = Part(surface, scales)
    return Search(part, [(each, chosen(part, each)) for each in whole_slides(part)], proposals(part))


def repeats_source(searched: Search, smooth: Smooth, outward: Floats, progress: Progress) -> Repeats:
    """First the whole part's slides, and then its symmetries, which need features to show."""
    part, surface, found = searched.part, searched.part.surface, []
    before = estimate = smooth.estimate
    for n, (motions, choice) in enumerate(searched.slides):
        progress(STAGE, 0.2 * n)
        found.append(vote(part, motions, choice, _marks(surface, estimate)))
        before, estimate = estimate, overruled(surface, estimate, found[-1].estimate)
    progress(STAGE, 0.4)
    around, before = _marks(surface, estimate), _with_new_marks(surface, before, estimate)
    marks = regions_of(surface, before)
    regular = np.zeros(surface.sites.shape[:1], bool)
    if len(steps := symmetries(part, searched.proposed, around.number)):
        found.append(twins := vote(part, steps, chosen(part, steps, around), around))
        estimate = overruled(surface, estimate, twins.estimate)
        # A twin in the same mark makes it regular only if a true step or mirror leads there, and no slide.
        elsewhere = spread(surface.links, marks.number, 2)[twins.sites] != marks.number[:, None]
        regular = ((twins.sites >= 0) & elsewhere).any(axis=1)
    level = regions_of(surface, estimate).level
    high = np.abs(marks.level) > marks.depth[marks.number] / 5
    flat = np.abs(level) < np.maximum(AGREED * estimate.sigma, np.abs(marks.level) / 4)
    matched = (estimate.source == Source.TWINS) & flat & high
    explained = marks.significant & (marks.share(matched) > marks.share(high) / 2)
    # Twins that are too unsure to have shown the mark do not show that it repeats.
    sure = NOTABLE * estimate.sigma < marks.depth[marks.number]
    design = explained & (marks.share(matched & regular & sure) > marks.share(high) / 3)
    reason = np.where(marks.share(matched & regular) > marks.share(high) / 3, Doubt.ONE_TWIN, Doubt.SWEPT)
    blows = _blows(surface, marks, before, design) & (marks.side * outward[marks.peak] <= 0)
    design, reason = design & ~blows, np.where(blows, Doubt.BLOWS, reason)
    # A slide that is only nearly true lifts off at the corners of a curved sheet, and that is no mark.
    lifted = (
        (before.source[marks.peak] == Source.TWINS)
        & (marks.size < CORNER * len(high))
        & (marks.share(surface.borders) > 0)
    )
    explained &= (
        ~lifted
        | design
        | divides_surroundings(surface, marks.numbers_of(marks.significant) * high, len(lifted))
    )
    irregular_height = (
        np.abs(marks.level) * high * (explained & ~design & ~_is_edge(before, marks))[marks.number]
    )
    # The rest of such a mark, for which there is no twin, is no defect just for standing out.
    rest = (
        widened(surface.links, explained[marks.number] & high, 2)
        & before.independent
        & (estimate.offset == before.offset)
    )
    return Repeats(
        part, estimate.without(rest), found, marks, design, irregular_height, reason[marks.number], steps
    )


def _with_new_marks(surface: Surface, before: Estimate, after: Estimate) -> Estimate:
    """`before`, with the regions that only the last slide finds, lest a step clear them unasked.

    One that touches a known mark is the rest of that mark.
    """
    known, last = regions_of(surface, before), regions_of(surface, after)
    new = last.significant & (last.size >= SHAPED) & (last.share(known.significant[known.number]) == 0)
    return before.with_rows_of(after, new[spread(surface.links, last.number, 1)])


def _blows(surface: Surface, regions: Regions, estimate: Estimate, design: Bools) -> Bools:
    """Per region: whether it and most that are as deep fade out as a dent does, where a rivet has a foot."""
    heights = np.abs(estimate.offset) / (regions.depth[regions.number] + 1e-30)
    fades = regions.share((heights > 0.03) & (heights < 0.3)) > FADING * regions.share(heights > 0.03)
    fades &= (regions.share(heights > 0.8) < FLOOR) & (
        regions.depth < GENTLE * np.sqrt(np.bincount(regions.number, surface.area))
    )
    at, blows = np.flatnonzero(design), np.zeros_like(design)
    depths = (regions.depth * regions.side)[at]
    alike = np.abs(depths[:, None] - depths) < np.abs(depths) / 4
    blows[at] = (fades[at] @ (1.0 * alike) > np.maximum(alike.sum(axis=0) / 2, 1)) & fades[at]
    return blows


def _is_edge(estimate: Estimate, regions: Regions) -> Bools:
    """Per region: whether it lies where the surface turns from one face to another, and on neither."""
    mean = np.stack([regions.share(column) for column in estimate.normal.T], axis=1)
    turning = (np.linalg.norm(mean, axis=1) < TURNING) & (estimate.source[regions.peak] == Source.SPAN)
    edge: Bools = turning | (estimate.doubt[regions.peak] == Doubt.OPEN)
    return edge


def _marks(surface: Surface, estimate: Estimate) -> Marks:
    """A scratch slides along itself and mirrors itself, so a small mark with ends is no twin of its own."""
    regions = regions_of(surface, estimate)
    number = regions.numbers_of(regions.significance > NOTABLE)
    rim = (regions.number > 0) & widened(surface.links, regions.number == 0)
    # Four times the area over the outline: the diameter of a disc, and twice the width of a strip.
    width = 4 * regions.size / np.maximum(regions.size * regions.share(rim), 1)
    small = regions.size < LARGE * len(number)
    width[small & ~divides_surroundings(surface, number, len(width)) & ~_is_edge(estimate, regions)] = np.inf
    width[estimate.doubt[regions.peak] == Doubt.OPEN] = width[0] = 0
    number = spread(surface.links, number, 3)
    return Marks(number, width[number] * surface.pitch)
