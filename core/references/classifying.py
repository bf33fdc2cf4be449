"""Whether a region that stands out is damage, design, or for a person to decide."""

from typing import NamedTuple

import numpy as np

from rakelight.core.references.estimate import CLEAR, DOUBTFUL, Doubt, Source
from rakelight.core.references.lookalikes.patches import RADIUS
from rakelight.core.references.lookalikes.source import ALLOWANCE, SEED, confirmed
from rakelight.core.references.smooth.blend import PATCH_NODES
from rakelight.core.references.traits import FACE, SHAPED, Traits
from rakelight.core.support.arrays import Bools, Floats, Ints

LARGE = 0.05  # share of the scan from which a thing may be a part of its own, and no mark on one
PLAIN = 10.0  # in scatters: so deep a region is not called sound just because its estimate is unsure
OBVIOUS = 5 * CLEAR  # significance that a span across an edge or a corner does not reach
ROW = 3  # like features side by side that are a design: two may be one blow of a forked tool


class Classes(NamedTuple):
    """A row per region. One that is none of these is damage, if it is clear."""

    form: Bools
    """It is another face of the part, or an edge, and no mark at all."""
    design: Ints
    """The number of the row of like features that it is in, or 0."""
    doubt: Ints
    """The `Doubt` that makes it a suspect, or 0."""


def classified(traits: Traits, outward: Floats, spanned: Bools) -> Classes:
    """Per site: `outward` is 1 or −1 where the outside is known, or 0; `spanned` is where a span lies."""
    regions = traits.regions
    standing, given = regions.significance > DOUBTFUL, traits.estimate.doubt[regions.peak]
    if not standing.any():
        return Classes(standing, *np.zeros((2, len(standing)), np.int8))
    facing = regions.side * outward[regions.peak]
    significance = _seconded(traits, (facing <= 0) & (traits.mean(spanned) > 0.8))
    # Look-alikes follow what is gentle, and agree with damage that is repeated. So that needs a person.
    vouched = regions.clear & (~traits.steep | (traits.enclosed & (regions.size >= SHAPED)))
    twinned = traits.estimate.source[regions.peak] == Source.TWINS
    vouched |= regions.clear & ~traits.copied & (twinned | ~traits.shadowed)
    vouched |= (regions.significance > 2 * CLEAR) & (regions.size > PATCH_NODES) & (facing <= 0)
    vouched |= (regions.significance > OBVIOUS) & (regions.size >= SHAPED) & traits.tapering & (facing <= 0)
    # Blows sink the surface. What stands out among features and has its like is one of them.
    vouched &= ~(traits.explained & (traits.crowded | (twinned & traits.steep)) & (facing > 0))
    # Where a thread or a rib ends, the motion that repeats it ceases to hold.
    vouched &= ~(traits.explained & traits.crowded & twinned & (traits.shadowed | ~traits.enclosed))
    deep = regions.depth > PLAIN * traits.usual_scatter
    form = standing & (
        ((significance < DOUBTFUL) & ~vouched) | ((given == Doubt.OPEN) & regions.clear & ~deep)
    )
    form |= standing & traits.shared
    design = traits.row * (np.bincount(traits.row)[traits.row] >= ROW)
    unsure = standing & (significance <= CLEAR) & (given == 0) & (deep | regions.clear)
    doubt = np.where(unsure, Doubt.UNSURE, given * regions.clear).astype(np.int8)
    marks = ~form & (design == 0)
    for number in np.flatnonzero(marks & regions.clear & (regions.size >= SHAPED) & (given <= Doubt.UNSURE)):
        doubt[number] = _by_shape(traits, int(number), facing[number]) or doubt[number]
    doubt[traits.fragment & (regions.clear | (doubt > 0)) & (regions.size < FACE)] = Doubt.FRAGMENT
    return Classes(form, design, doubt * marks)


def _seconded(traits: Traits, sunk: Bools) -> Floats:
    """Each region's significance, once look-alikes have had their say.

    A span or a twin vouches for a region only from sound surface on all sides of it. Among edges and at rims,
    or where twins are looser than look-alikes, those must leave it unexplained too.
    """
    regions, estimate = traits.regions, traits.estimate
    source, loose = estimate.source[regions.peak], estimate.sigma[regions.peak] > traits.scatter
    # An edge or a rim makes a strip or a step stand out. It makes no round mark, gentle or conical.
    cone = traits.tapering & (traits.rim == 0) & (regions.significance > OBVIOUS)
    blow = (~traits.steep | cone) & ~traits.slender & ~traits.crowded & (regions.size >= SHAPED)
    asked = ~traits.enclosed & (traits.steep | (regions.size < FACE)) & ~blow
    # The walls of a wide, ragged hollow are like each other, which does not make it design.
    hollow = traits.enclosed & (regions.size > FACE) & (traits.mean(traits.featured) > 0.5) & sunk
    asked |= (source == Source.TWINS) & traits.explained & (traits.steep | loose) & ~hollow
    asked &= (source != Source.TWINS) | traits.copied | (traits.unexplained < SEED)
    among = traits.explained & traits.crowded
    measured = np.minimum(regions.significance, regions.depth / (ALLOWANCE * traits.scatter + 1e-30))
    agreed = np.minimum(measured, confirmed(measured, traits.unexplained)) * ~(
        traits.steep & traits.explained
    )
    return np.where(asked & traits.compared, agreed, regions.significance) * ~among


def _by_shape(traits: Traits, number: int, facing: float) -> Doubt:
    """`facing` is 1 if the region stands out of the part, −1 if it is sunk, and 0 if that is not known."""
    size, explained = traits.regions.size[number], traits.explained[number]
    if traits.row[number]:
        return Doubt.ONE_TWIN
    # What lies farther off than a patch is wide, and has its like elsewhere, is a feature with its own faces.
    towering = traits.regions.depth[number] > 2 * RADIUS * traits.surface.site_spacing
    if traits.estimate.source[traits.regions.peak[number]] == Source.LOOKALIKES:
        return Doubt.PART if towering else Doubt.NONE
    pocket = traits.shadowed[number] and not traits.tapering[number]
    if towering and traits.steep[number] and traits.copied[number] and (facing > 0 or pocket):
        return Doubt.PART if facing > 0 else Doubt.MACHINED
    large = size > LARGE * len(traits.body) or (facing > 0 and explained and size > PATCH_NODES)
    if facing >= 0 and large and traits.is_a_thing(number):
        return Doubt.PART
    boss, recess = facing > 0 and traits.level_topped[number], traits.shadowed[number] and size > FACE
    if (explained and traits.steep[number] and (boss or recess)) or traits.is_a_pocket(number):
        return Doubt.MACHINED
    return Doubt.SWEPT if traits.endless[number] and traits.is_swept(number) else Doubt.NONE
