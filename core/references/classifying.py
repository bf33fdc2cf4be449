"""Whether a region that stands out is damage, design, or for a person to decide."""

from typing import NamedTuple

import numpy as np

from rakelight.core.references.estimate import NOTABLE, SIGNIFICANT, Doubt, Source
from rakelight.core.references.lookalikes.patches import RADIUS
from rakelight.core.references.lookalikes.source import ALLOWANCE, SEED, combined_significance
from rakelight.core.references.smooth.blend import PATCH_NODES
from rakelight.core.references.traits import FACE, RIM, SHAPED, Traits
from rakelight.core.support.arrays import Bools, Floats, Ints

LARGE = 0.05  # share of the scan from which a region may be a part of its own, and no mark on one
DEEP_SCATTERS = 10.0  # so deep a region is not called sound just because its estimate is unsure
OBVIOUS = 5 * SIGNIFICANT  # significance that a span across an edge or a corner does not reach
ROW = 3  # like features side by side that are a design: two may be one blow of a forked tool


class Classes(NamedTuple):
    """A row per region. One that is none of these is damage, if it is significant."""

    form: Bools
    """It is another face of the part, or an edge, and no mark at all."""
    design: Ints
    """The number of the row of like features that it is in, or 0."""
    doubt: Ints
    """The `Doubt` that makes it a suspect, or 0."""


def classified(traits: Traits, outward: Floats, spanned: Bools) -> Classes:
    """Per site: `outward` is 1 or −1 where the outside is known, or 0; `spanned` is where a span lies."""
    regions = traits.regions
    standing, given = regions.significance > NOTABLE, traits.estimate.doubt[regions.peak]
    if not standing.any():
        return Classes(standing, *np.zeros((2, len(standing)), np.int8))
    facing = regions.side * outward[regions.peak]
    significance = _checked_significance(traits, (facing <= 0) & (traits.mean(spanned) > 0.8))
    # Look-alikes bend into shallow dents and match repeated damage, so a match does not dismiss these.
    self_evident = regions.significant & (~traits.steep | (traits.enclosed & (regions.size >= SHAPED)))
    twinned = traits.estimate.source[regions.peak] == Source.TWINS
    self_evident |= regions.significant & ~traits.mostly_matched & (twinned | ~traits.along_border)
    self_evident |= (regions.significance > 2 * SIGNIFICANT) & (regions.size > PATCH_NODES) & (facing <= 0)
    self_evident |= (
        (regions.significance > OBVIOUS) & (regions.size >= SHAPED) & traits.tapering & (facing <= 0)
    )
    # Blows sink the surface, so a raised region that matches the features around it is one of them.
    self_evident &= ~(
        traits.fully_matched & (traits.among_features | (twinned & traits.steep)) & (facing > 0)
    )
    # Where a thread or a rib ends, the motion that repeats it ceases to hold.
    self_evident &= ~(
        traits.fully_matched & traits.among_features & twinned & (traits.along_border | ~traits.enclosed)
    )
    deep = regions.depth > DEEP_SCATTERS * traits.usual_scatter
    form = standing & (
        ((significance < NOTABLE) & ~self_evident) | ((given == Doubt.OPEN) & regions.significant & ~deep)
    )
    form |= standing & traits.on_other_scans
    design = traits.row * (np.bincount(traits.row)[traits.row] >= ROW)
    unsure = standing & (significance <= SIGNIFICANT) & (given == 0) & (deep | regions.significant)
    doubt = np.where(unsure, Doubt.UNSURE, given * regions.significant).astype(np.int8)
    marks = ~form & (design == 0)
    for number in np.flatnonzero(
        marks & regions.significant & (regions.size >= SHAPED) & (given <= Doubt.UNSURE)
    ):
        doubt[number] = _by_shape(traits, int(number), facing[number]) or doubt[number]
    doubt[traits.fragment & (regions.significant | (doubt > 0)) & (regions.size < FACE)] = Doubt.FRAGMENT
    return Classes(form, design, doubt * marks)


def _checked_significance(traits: Traits, sunk: Bools) -> Floats:
    """Each region's significance, lowered where look-alikes show that its shape occurs elsewhere.

    A span or a twin is reliable only with sound surface on all sides of a region. Among edges and at rims,
    or where twins are looser than look-alikes, those must leave it unexplained too.
    """
    regions, estimate = traits.regions, traits.estimate
    source, loose = estimate.source[regions.peak], estimate.sigma[regions.peak] > traits.scatter
    # Edges and rims cause false strips and steps, but no round dents or cones, so those need no check.
    cone = traits.tapering & (traits.rim == 0) & (regions.significance > OBVIOUS)
    unique = (regions.significance > 2 * SIGNIFICANT) & ~traits.mostly_matched & (traits.rim == 0)
    blow = (~traits.steep | cone) & ~traits.among_features
    whole = (source == Source.SPAN) & (traits.rim < RIM) & (regions.size >= SHAPED)
    blow &= (whole & ~traits.slender) | unique
    needs_check = ~traits.enclosed & (traits.steep | (regions.size < FACE)) & ~blow
    # The walls of a wide, ragged hollow are like each other, which does not make it design.
    hollow = traits.enclosed & (regions.size > FACE) & (traits.mean(traits.featured) > 0.5) & sunk
    needs_check |= (source == Source.TWINS) & traits.fully_matched & (traits.steep | loose) & ~hollow
    needs_check &= (source != Source.TWINS) | traits.mostly_matched | (traits.residual < SEED)
    among_like_features = traits.fully_matched & traits.among_features
    measured = np.minimum(regions.significance, regions.depth / (ALLOWANCE * traits.scatter + 1e-30))
    agreed = np.minimum(measured, combined_significance(measured, traits.residual)) * ~(
        traits.steep & traits.fully_matched
    )
    return np.where(needs_check & traits.has_lookalikes, agreed, regions.significance) * ~among_like_features


def _by_shape(traits: Traits, number: int, facing: float) -> Doubt:
    """The doubt that a region's shape raises, if any.

    `facing` is 1 if the region stands out of the part, −1 if it is sunk, and 0 if that is not known.
    """
    size, explained = traits.regions.size[number], traits.fully_matched[number]
    if traits.row[number]:
        return Doubt.ONE_TWIN
    # A region that is taller than a patch is wide may be an added part or a pocket, rather than a mark.
    towering = traits.regions.depth[number] > 2 * RADIUS * traits.surface.site_spacing
    if traits.estimate.source[traits.regions.peak[number]] == Source.LOOKALIKES:
        return Doubt.PART if towering else Doubt.NONE
    pocket = traits.along_border[number] and not traits.tapering[number]
    if towering and traits.steep[number] and traits.mostly_matched[number] and (facing > 0 or pocket):
        return Doubt.PART if facing > 0 else Doubt.MACHINED
    large = size > LARGE * len(traits.body) or (facing > 0 and explained and size > PATCH_NODES)
    if facing >= 0 and large and traits.is_a_boss(number):
        return Doubt.PART
    boss, recess = facing > 0 and traits.level_topped[number], traits.along_border[number] and size > FACE
    if (explained and traits.steep[number] and (boss or recess)) or traits.is_a_pocket(number):
        return Doubt.MACHINED
    return Doubt.SWEPT if traits.endless[number] and traits.keeps_one_profile(number) else Doubt.NONE
