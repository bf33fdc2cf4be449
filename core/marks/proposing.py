"""Every estimate of one scan, and the marks that they propose."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rakelight.core.estimates.estimate import NOTABLE, SIGNIFICANT, Source
from rakelight.core.estimates.lookalikes.bank import Donor, Others
from rakelight.core.estimates.lookalikes.laying import Bank
from rakelight.core.estimates.lookalikes.novelty import COARSE, Lookalikes
from rakelight.core.estimates.regions import Regions, regions_of
from rakelight.core.estimates.spans.blend import PATCH_NODES
from rakelight.core.estimates.spans.scales import fit_scales
from rakelight.core.estimates.spans.spanning import Smooth, smooth_source
from rakelight.core.estimates.twins.repeats import Repeats, repeats_of, search
from rakelight.core.marks.choosing import MARGIN, Chosen, chosen
from rakelight.core.marks.design import design_of
from rakelight.core.marks.evidence import beyond_doubt, evidence_of
from rakelight.core.marks.hairlines import hairlines
from rakelight.core.marks.measuring import Measures
from rakelight.core.marks.novel import novel_marks
from rakelight.core.marks.points import deviations, points_of
from rakelight.core.marks.reference import Reference
from rakelight.core.marks.scratches import scratches
from rakelight.core.marks.signs.absences import absences
from rakelight.core.marks.signs.departures import departures
from rakelight.core.marks.signs.flaps import flaps
from rakelight.core.marks.signs.holes import punctures
from rakelight.core.marks.signs.specks import specks
from rakelight.core.marks.signs.unmatched import unmatched
from rakelight.core.marks.sound import sound_estimate
from rakelight.core.marks.table import FACE, SLENDER, Kind, Proposal, Table, broad
from rakelight.core.progress import Progress, portion
from rakelight.core.support.arrays import Bools, Floats
from rakelight.core.support.kernels import beside, each_of
from rakelight.core.surface.links import NEIGHBOURS, components, spread, widened
from rakelight.core.surface.surface import EDGE, Surface

REACH = 10  # links: as far as the narrower patches of look-alikes reach


def sign(surface: Surface, kind: Kind, heights: Floats, noise: float) -> Proposal:
    """From a height per site. Linked sites that have one are a mark."""
    number = components(surface.links, widened(surface.links, heights > 0).astype(np.int32)) * (heights > 0)
    return Proposal.of_heights(kind, number, heights, SIGNIFICANT + heights / noise)


def _not_on_other_parts(surface: Surface, heights: Floats, alike: Lookalikes | None) -> Floats:
    """A break in a pattern is design if other parts match it and all around it, up to its very edges."""
    if not (alike and alike.bank.others and heights.any()):
        return heights
    number = components(surface.links, widened(surface.links, heights > 0, MARGIN).astype(np.int32))
    unlike = (alike.swept[0].on_other_scans == 0) | (alike.sharpness > NOTABLE)
    return heights * (np.bincount(number, unlike & alike.estimate.known)[number] > NEIGHBOURS)


def standing_out(regions: Regions) -> Regions:
    return regions.only(regions.significance > NOTABLE)


@dataclass(frozen=True, eq=False)
class Estimates:
    """What one scan says of itself."""

    surface: Surface
    outward: Floats
    """Per site: 1 or −1 where the outside is known, or 0."""
    smooth: Smooth
    repeats: Repeats
    standing: list[tuple[Kind, Measures]]
    """The regions that stand out from the spans, and from each set of twins."""
    featured: Bools
    """Per site: whether small patches miss the surface around it."""

    @classmethod
    def of(cls, surface: Surface, outward: Floats, progress: Progress) -> "Estimates":
        scales = fit_scales(surface, portion(progress, 0, 0.25))
        with beside(search, surface, scales) as searched:
            smooth = smooth_source(surface, scales, portion(progress, 0.25, 0.65))
        spanned = standing_out(regions_of(surface, smooth.estimate))
        repeats = repeats_of(searched.result(), spanned, portion(progress, 0.65, 1))
        standing = [(Kind.SPAN, Measures(surface, smooth.estimate, spanned))]
        standing += [
            (Kind.TWINS, Measures(surface, each.estimate, standing_out(each.regions)))
            for each in repeats.twins
        ]
        return cls(
            surface, outward, smooth, repeats, standing, surface.smoothed(repeats.part.featured, 2) > 0.4
        )

    @cached_property
    def featured_share(self) -> float:
        """Of the scan, but for its small marks: a plate that is full of pits is still a plain part."""
        regions = self.standing[0][1].regions
        small = widened(self.surface.links, regions.numbers_of(regions.size < PATCH_NODES / 2) > 0, MARGIN)
        return float(np.mean(self.featured & ~small))

    @cached_property
    def tables(self) -> list[Table]:
        """Of the `standing` regions, as far as they can be measured without look-alikes."""
        return each_of(lambda each: each[1].table(each[0], self), self.standing)

    def wanted(self) -> Bools:
        """Per site: whether look-alikes are needed, as around marks and on features without exact twins.

        They can say nothing more of a clear, round dent in a plain part.
        """
        surface, exact = self.surface, np.zeros(len(self.featured), bool)
        for twins in self.repeats.twins:
            left = np.hypot(twins.estimate.sigma, surface.smoothed(np.abs(twins.estimate.offset), 2))
            exact |= left < COARSE * surface.site_spacing + self.repeats.part.noise
        marked = np.any([each.regions.number for _, each in self.standing], axis=0)
        marked |= self.featured & (surface.smoothed(exact, 2) < 0.5)
        settled = beyond_doubt(self.tables[0])[self.standing[0][1].regions.number]
        return widened(surface.links, marked & ~widened(surface.links, settled, 2 * MARGIN), REACH)

    def proposals(self, alike: Lookalikes | None) -> list[Proposal]:
        """Of regions. The spans' come first."""
        found = [
            each.proposal(table, alike) for (_, each), table in zip(self.standing, self.tables, strict=True)
        ]
        return found + self._on_faces(found[0], alike)

    def _on_faces(self, spanned: Proposal, alike: Lookalikes | None) -> list[Proposal]:
        """A span across a boss covers whatever is on it, so spans are sought there again."""
        surface, regions = self.surface, spanned.regions
        bosses = regions.numbers_of((evidence_of(spanned.table) <= SIGNIFICANT) & (regions.size > FACE / 2))
        within = spread(surface.links, bosses, MARGIN) > 0
        if np.count_nonzero(within & ~self.featured) < FACE / 2:
            return []
        estimate = self.smooth.searched_within(surface, within)
        measures = Measures(surface, estimate, standing_out(regions_of(surface, estimate)))
        return [measures.proposal(measures.table(Kind.SPAN, self), alike)]

    def fine_marks(self, found: Chosen, standing: list[Proposal], alike: Lookalikes | None) -> list[Proposal]:
        """Scratches and signs, away from the marks that were `found` or are `standing` off the spans."""
        surface, smooth, regions, marks = self.surface, self.smooth, found.regions, found.marks
        patches, deviation = smooth.patches, deviations(surface, smooth.patches)
        edges = surface.borders | (surface.turning(patches.normal, 2) > EDGE / 3)
        plain = patches.known & ~widened(surface.links, edges, 2)
        for each in (each for each in standing if each.table.kind[0] == Kind.SPAN):
            wide = (each.table.slenderness < SLENDER) | (each.table.repeated > 1 / 2)
            features = each.regions.significant & wide & (each.regions.size > NEIGHBOURS)
            features &= each.table.dust == 0
            plain &= ~widened(surface.links, features[each.regions.number], MARGIN)
        compact = ((marks.slenderness < SLENDER) | broad(marks)) & (marks.kind != Kind.NOVEL)
        compact = found.listed & compact[regions.number]
        whole = components(
            surface.links, widened(surface.links, regions.significant[regions.number], 2).astype(np.int32)
        )
        lines = scratches(surface, patches, deviation, self.outward, plain & ~compact, whole)
        # A faint mark of a few sites may be the blurred view of a speck.
        taken = found.listed & (regions.significant | (regions.size > 2 * NEIGHBOURS))[regions.number]
        plain &= ~widened(surface.links, taken | (lines.regions.number > 0), MARGIN)
        # Patches cannot follow a feature. They raise a doubt only where its twins or look-alikes fail too.
        feature = self.featured & (found.estimate.source >= Source.TWINS)
        plain &= ~(feature & found.estimate.known)
        patches = replace(patches, scatter=np.maximum(patches.scatter, found.estimate.scatter))
        clear = (marks.significance > SIGNIFICANT)[regions.number]
        accounted = found.listed | regions.agree_with(found.estimate)
        heights = {
            Kind.ABSENT: _not_on_other_parts(surface, absences(self.repeats), alike),
            Kind.FLAP: _not_on_other_parts(surface, flaps(self.repeats, found.listed), alike),
            Kind.HOLE: punctures(surface, self.featured | (found.listed & clear), self.outward, accounted),
            Kind.SPECK: specks(surface, patches, deviation, plain),
            Kind.DEPARTURE: departures(surface, self.repeats.part.normals, self.featured, smooth.noise),
        }
        if alike:
            heights[Kind.UNMATCHED] = unmatched(alike, self.repeats, found.listed)
        signs = (sign(surface, kind, each, smooth.noise) for kind, each in heights.items() if each.any())
        return [
            lines,
            hairlines(surface, patches, deviation, plain & ~feature).measured_from(patches),
            *signs,
        ]


def fit_reference(
    surface: Surface, orientation: Floats, known: Bools, progress: Progress, others: Others | None = None
) -> Reference:
    """`orientation` is 1 or −1, to turn each site's normal outwards. It is a guess where not `known`."""
    own, donor = (
        Estimates.of(surface, orientation * known, portion(progress, 0, 0.6)),
        Donor.of(surface, orientation),
    )

    def proposed(bank: Bank, wanted: Bools) -> tuple[Lookalikes | None, list[Proposal], list[Proposal]]:
        alike = Lookalikes.of(bank, orientation, wanted) if wanted.any() else None
        with beside(own.proposals, alike) as standing:
            novel = novel_marks(alike, own.repeats, own.featured) if alike else None
        return alike, standing.result(), [novel] if novel else []

    progress("Looking for look-alikes", 0.6)
    alike, standing, novel = proposed(
        Bank(donor, others), np.ones(len(known), bool) if others else own.wanted()
    )
    progress("Weighing the marks", 0.85)
    sound = sound_estimate(surface, own.smooth.patches, standing, alike, own.featured)
    found = chosen(surface, sound, standing + novel)
    design = design_of(surface, own.repeats, orientation, standing[0], found.listed)
    further = own.fine_marks(found, standing, alike)
    if others and not others.trusted:
        # All of a lot may have the same damage, so a defect of the scan alone stays a suspect.
        _, by_itself, novel_by_itself = proposed(Bank(donor), own.wanted())
        alone = chosen(surface, sound, by_itself + novel_by_itself).regions
        further.append(
            sign(
                surface, Kind.SHARED, np.abs(alone.level) * alone.significant[alone.number], own.smooth.noise
            )
        )
    if any(len(each.table) > 1 for each in further):
        found = chosen(surface, sound, standing + novel + further)
    progress("Measuring points", 0.95)
    points = points_of(surface, found, own.smooth.texture)
    return Reference(
        found.estimate, found.regions, found.marks, points, own.smooth, own.repeats, alike, design
    )
