"""The surface that the part should have: every source's estimate, combined."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rakelight.core.fit import Fit
from rakelight.core.progress import Progress, portion
from rakelight.core.references.classifying import Classes, classified
from rakelight.core.references.combining import MARGIN, needs_lookalikes, with_lookalikes, with_rings
from rakelight.core.references.design import Design, design_of
from rakelight.core.references.estimate import NOTABLE, Doubt, Estimate, Source
from rakelight.core.references.hairlines import with_hairlines, with_scratches
from rakelight.core.references.lookalikes.bank import Donor, Others
from rakelight.core.references.lookalikes.laying import Bank
from rakelight.core.references.lookalikes.source import POOLED, Lookalikes, lookalike_source
from rakelight.core.references.points import Points, doubled, points_of
from rakelight.core.references.regions import Regions, regions_of
from rakelight.core.references.repeats.source import Repeats, repeats_source, search
from rakelight.core.references.scratches import scratches, unspanned
from rakelight.core.references.signs.absences import absences
from rakelight.core.references.signs.departures import departures
from rakelight.core.references.signs.holes import punctures
from rakelight.core.references.signs.specks import specks
from rakelight.core.references.smooth.scales import fit_scales, usual_relief
from rakelight.core.references.smooth.source import Smooth, smooth_source
from rakelight.core.references.traits import FACE, SHAPED, Traits
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.support.kernels import beside
from rakelight.core.surface.links import spread, widened
from rakelight.core.surface.surface import EDGE, Surface

SAMPLING = 0.08  # in pitches: the error of a site's offset at the sharpest edge
WITH_FACES = Doubt.OPEN, Doubt.MACHINED, Doubt.PART  # suspects that may have faces of their own


@dataclass(frozen=True, eq=False)
class Reference:
    """All that frameworks, measures and verdicts know of the sources. No slider changes it."""

    estimate: Estimate
    regions: Regions
    points: Points
    suspect: Ints
    """Per site: the `Doubt` for which a person must look at it, or 0."""
    height: Floats
    """Per site: how far a suspect stands out."""
    smooth: Smooth | None
    repeats: Repeats | None
    """Both are None where a nominal covers the whole scan."""
    lookalikes: Lookalikes | None
    """None on a plain part too."""
    design: Design | None = None
    fit: Fit | None = None

    def unusual(self, surface: Surface) -> Floats:
        """Per site: how many scatters the surface around it lies to one side, flagged or not."""
        estimate = self.estimate
        left = np.abs(
            surface.smoothed(np.clip(estimate.known * estimate.offset / estimate.scatter, -9, 9), POOLED)
        )
        if self.lookalikes is None:
            return left
        return np.where(
            self.lookalikes.patches.known & (estimate.source != Source.NOMINAL),
            np.abs(self.lookalikes.pooled_residual),
            left,
        )

    @cached_property
    def noise(self) -> float:
        """The typical scatter of sound points."""
        return float(np.median(self.estimate.scatter))

    @cached_property
    def widest(self) -> float:
        """The width up to which a defect would stand out: that of the widest precise patches or twins."""
        if (self.estimate.source == Source.NOMINAL).any() or not (self.smooth and self.repeats):
            return np.inf
        surface, scales = self.repeats.part.surface, self.smooth.scales
        sizes = np.array([scale.size / 8 for scale in scales])
        size = sizes[usual_relief(scales, sizes) < 2 * self.noise].max(initial=sizes[0])
        for twins in self.repeats.twins:
            if np.median(twins.estimate.sigma) < 2 * self.noise:
                size = max(size, len(surface.sites) / 6)
        return surface.site_spacing * float(np.sqrt(4 * size / np.pi))


@dataclass(frozen=True, eq=False)
class Sources:
    """What each source says of one scan."""

    surface: Surface
    outward: Floats
    """Per site: 1 or −1 where the outside is known, or 0."""
    featured: Bools
    """Per site: whether small patches miss the surface around it."""
    smooth: Smooth
    repeats: Repeats
    alike: Lookalikes | None

    def classify(self, estimate: Estimate) -> tuple[Traits, Classes]:
        traits = Traits(self.surface, estimate, regions_of(self.surface, estimate), self.featured, self.alike)
        return traits, classified(traits, self.outward, self.smooth.estimate.source == Source.SPAN)

    def further_suspects(self, estimate: Estimate, points: Points, found: Bools) -> list[tuple[Ints, Floats]]:
        """A doubt and a height per site for each sign. Those that `found` sites explain are left out."""
        surface, smooth, near_found = self.surface, self.smooth, widened(self.surface.links, found, MARGIN)
        plain = (
            estimate.known
            & ~near_found
            & ~widened(surface.links, surface.borders | (surface.turning(estimate.normal, 1) > EDGE / 3), 2)
        )
        heights = {
            Doubt.ABSENT: absences(self.repeats.part, self.repeats.motions)
            * ~widened(surface.links, found, 2 * MARGIN),
            Doubt.HOLE: punctures(surface, self.featured | found, self.outward),
            Doubt.SPECK: specks(surface, estimate, points, plain),
            Doubt.DEPARTURE: departures(surface, self.repeats.part.normals, self.featured, smooth.noise)
            * ~near_found,
        }
        return [(np.full(len(found), doubt, np.int8), each) for doubt, each in heights.items()]

    def irregular_marks(self) -> Floats:
        """Per site: the height of a mark that twins match irregularly, unless it is a rib among ribs."""
        marks, heights = self.repeats.marks, self.repeats.irregular_height
        if self.alike is None or not heights.any():
            return heights
        traits = Traits(self.surface, self.smooth.estimate, marks, self.featured, self.alike)
        ribs = traits.fully_matched & traits.among_features & (marks.side * self.outward[marks.peak] > 0)
        return heights * ~ribs[marks.number]

    def without_regions(self, traits: Traits, chosen: Bools, searched: Bools) -> Estimate:
        """The estimate without its `chosen` regions, of which the `searched` get spans of their own."""
        surface, marks = self.surface, traits.regions
        if not chosen.any():
            return traits.estimate
        number = spread(surface.links, marks.numbers_of(chosen | (marks.significance > NOTABLE)), MARGIN)
        own, within = chosen[number], (chosen & searched)[number]
        plain = self.smooth.patches
        if np.count_nonzero(within & ~self.featured) > FACE:
            plain = self.smooth.searched_within(surface, within)
        return traits.estimate.with_rows_of(with_lookalikes(surface, plain, self.alike, self.featured), own)


def fit_reference(
    surface: Surface, orientation: Floats, known: Bools, progress: Progress, others: Others | None = None
) -> Reference:
    """`orientation` is 1 or −1, to turn each site's normal outwards. It is a guess where not `known`."""
    smooth, repeats = _own_sources(surface, orientation * known, portion(progress, 0, 0.6))
    estimate = repeats.estimate
    featured, own = surface.smoothed(repeats.part.featured, 2) > 0.4, Donor.of(surface, orientation)

    def reference(bank: Bank, wanted: Bools) -> Reference:
        alike = (
            lookalike_source(bank, wanted, portion(progress, 0.6, 0.85)).turned(orientation)
            if wanted.any()
            else None
        )
        sources = Sources(surface, orientation * known, featured, smooth, repeats, alike)
        return _classified_reference(
            sources, with_lookalikes(surface, estimate, alike, featured), orientation, progress
        )

    if others is None:
        return reference(Bank(own), needs_lookalikes(surface, estimate, featured))
    compared = reference(Bank(own, others), np.ones(len(orientation), bool))
    return (
        compared
        if others.trusted
        else _with_shared(compared, reference(Bank(own), needs_lookalikes(surface, estimate, featured)))
    )


def _classified_reference(
    sources: Sources, estimate: Estimate, orientation: Floats, progress: Progress
) -> Reference:
    """Classify the regions, and search those that are form, design or bosses for damage on their own faces.

    Then add the regions that look-alikes found, scratches and signs.
    """
    surface = sources.surface
    progress("Telling damage from design", 0.85)
    marks, first_pass = sources.classify(estimate)
    with_faces = np.isin(first_pass.doubt, WITH_FACES) & (marks.regions.size > FACE)
    # Spans have searched the faces of anything that they did not cover whole.
    hidden = (first_pass.design == 0) & (marks.mean(sources.smooth.estimate.source == Source.SPAN) > 0.25)
    estimate = sources.without_regions(marks, first_pass.form | (first_pass.design > 0) | with_faces, hidden)
    traits, classes = sources.classify(with_rings(surface, estimate, sources.alike, sources.featured))
    if (unmarked := classes.form | (classes.design > 0)).any():
        traits, classes = sources.classify(
            sources.without_regions(traits, unmarked, searched=np.zeros_like(unmarked))
        )
    estimate, suspect, height = _with_suspects(traits, classes)
    wide = traits.regions.significant & ~traits.linear
    taken = wide[traits.regions.number] | (first_pass.design > 0)[marks.regions.number]
    taken |= widened(surface.links, sources.repeats.design[sources.repeats.marks.number], MARGIN)
    scratch, level = scratches(surface, sources.smooth.patches, sources.outward, taken)
    scratch = unspanned(
        scratch, spread(surface.links, traits.regions.numbers_of(traits.regions.significant), 2)
    )
    if (line := widened(surface.links, scratch > 0) & ~taken).any():
        estimate, suspect = estimate.with_rows_of(sources.smooth.patches, line), suspect * ~line
    regions, repeats = regions_of(surface, estimate), sources.repeats
    progress("Measuring points", 0.95)
    points = points_of(surface, estimate, regions, sources.smooth.texture)
    regions, points = with_scratches(surface, estimate, regions, points, scratch, level)
    regions, points = with_hairlines(surface, estimate.without(suspect > 0), regions, points)
    # A boss or a pocket is a suspect only along its outline, so that damage on its faces is listed apart.
    number = marks.regions.numbers_of(with_faces)
    outline = marks.body & (number > 0) & widened(surface.links, number == 0, MARGIN)
    further = [
        (first_pass.doubt[number], marks.regions.depth[number] * outline),
        (repeats.doubt, sources.irregular_marks()),
    ]
    for doubt, size in further + sources.further_suspects(
        estimate, points, regions.significant[regions.number] | (suspect > 0)
    ):
        free = (size > height * (suspect > 0)) & ~regions.significant[regions.number]
        suspect, height = np.where(free, doubt, suspect), np.where(free, size, height)
    if sources.alike:
        points = replace(points, agrees=points.agrees & ~surface.per_point(sources.alike.unmatched(estimate)))
    design = design_of(surface, repeats, orientation, marks.regions, first_pass.design)
    return Reference(
        estimate, regions, points, suspect, height, sources.smooth, repeats, sources.alike, design
    )


def _own_sources(surface: Surface, outward: Floats, progress: Progress) -> tuple[Smooth, Repeats]:
    """Spans and twins. The estimate of `Repeats` is the spans' wherever twins do not overrule it."""
    scales = fit_scales(surface, portion(progress, 0, 0.25))
    with beside(search, surface, scales) as searched:
        smooth = smooth_source(surface, scales, portion(progress, 0.25, 0.65))
    repeats = repeats_source(searched.result(), smooth, outward, portion(progress, 0.65, 1))
    # Where the estimate turns within a few sites, one may be measured from the wrong face.
    error = SAMPLING * surface.pitch * surface.turning(repeats.estimate.normal, 2)
    estimate = replace(repeats.estimate, sigma=np.maximum(repeats.estimate.sigma, error))
    return smooth, replace(repeats, estimate=estimate)


def _with_shared(compared: Reference, alone: Reference) -> Reference:
    """A defect of the scan alone that matches the rest of its lot is a suspect: all may have that damage."""
    regions, own = alone.regions, compared.regions
    matched = regions.share(own.significant[own.number] | (compared.suspect > 0)) < 0.25
    shared = (regions.significant & matched & (regions.share(alone.suspect > 0) == 0))[regions.number]
    shared &= (np.abs(regions.level) > alone.points.outline) & ~own.significant[own.number]
    suspect, height = (
        np.where(shared, np.int8(Doubt.SHARED), compared.suspect),
        np.where(shared, regions.depth[regions.number], compared.height),
    )
    return replace(compared, suspect=suspect, height=height)


def _with_suspects(traits: Traits, classes: Classes) -> tuple[Estimate, Ints, Floats]:
    """The estimate with its doubts; and each site's doubt and height."""
    surface, estimate, regions = traits.surface, traits.estimate, traits.regions
    # Scan lines lie so far apart that those beside a fine scratch seem to pass beneath it.
    layers = doubled(surface, estimate, regions) & ~(traits.slender & (regions.size >= SHAPED))
    void = classes.form | (classes.design > 0) | (layers & (regions.size < SHAPED))
    doubt = np.where(layers, np.int8(Doubt.LAYER), classes.doubt) * ~void
    around = spread(surface.links, regions.numbers_of(regions.significance > NOTABLE), 2)
    estimate = replace(estimate, doubt=doubt[around]).without(widened(surface.links, void[regions.number]))
    height = np.abs(regions.level) * (regions.number > 0)
    return estimate, doubt[regions.number] * (height > regions.depth[regions.number] / 10), height
