"""One number for each mark. It is on the scale of a significance.

Each term is prior knowledge of what damage, design and a failing estimate look like. None is a yes or a no,
so a mark that changes a little changes its evidence a little.
"""

import numpy as np

from rakelight.core.estimates.estimate import AGREED, NOTABLE, SIGNIFICANT
from rakelight.core.estimates.lookalikes.patches import RADIUS
from rakelight.core.marks.table import FACE, Kind, Table
from rakelight.core.support.arrays import Bools, Floats

FEW_SITES = 4.5  # half of a site with its neighbours: a smaller mark fills only a part of that mean
SCALE = 0.31  # puts the products below on the scale of a significance
PER_NOVELTY = 3.0  # the significance of a novel mark, over its novelty


def evidence_of(marks: Table) -> Floats:
    return np.minimum(significance_of(marks), _ceiling(marks))


def significance_of(marks: Table) -> Floats:
    """A region is borne out if look-alikes miss it too, or if it is a whole bowl within one plain face.

    A wide span errs in waves, and those do not have the profile of a dent all round.
    """
    borne_out = np.where(marks.kind <= Kind.TWINS, np.log2(np.maximum(_contrast(marks), 1)), 0)
    borne_out *= _ramp(marks.clarity, AGREED, NOTABLE)  # They miss noise too.
    bowl = _wide(marks) * _round(marks) * _ramp(marks.fading, 0.3, 0.4) * _ramp(marks.one_sided, 0.4, 0.2)
    bowl *= (marks.kind == Kind.SPAN) * marks.plain
    significance: Floats = (marks.significance * (1 + bowl / 2) + borne_out) * _filled(marks)
    return significance


def most_evidence_of(marks: Table) -> Floats:
    """However far a framework pools its noise away."""
    clear = marks.copy()
    clear.clarity = 1e6
    return np.concatenate([[np.inf], _ceiling(clear)[1:]])


def beyond_doubt(marks: Table) -> Bools:
    """Whether a region is a defect whatever its look-alikes are, since they could only match it by chance."""
    sure: Bools = (_not_by_chance(marks, np.ones(len(marks))) < 1 / 4) & (
        evidence_of(marks) > 2 * SIGNIFICANT
    )
    return sure


def _ceiling(marks: Table) -> Floats:
    """The most evidence that its shape and its surroundings leave a mark."""
    significance = significance_of(marks)
    region = np.prod([_unlike(marks), _filled(marks), *discounts(marks).values()], axis=0)
    region = np.maximum(region, _for_a_person(significance) * _exposed(marks))
    region *= 1 - _guessed(marks)
    pooled = _for_a_person(marks.novelty) * _ramp(marks.rim, 0.3, 0.1)
    sharp = _for_a_person(marks.sharpness) * (1 - _most(marks.explained))
    novel = np.max([_novel(marks), pooled, sharp], axis=0)
    kinds = marks.kind <= Kind.TWINS, marks.kind == Kind.NOVEL, marks.kind >= Kind.ABSENT
    ceiling = np.select(kinds, (region, novel, _for_a_person(significance)), np.inf)
    return np.where(marks.dust, 0, ceiling)


def _guessed(marks: Table) -> Floats:
    """1 for a loose estimate with a lone witness, whose errors on a free form go far beyond its sigma.

    One twin cannot say which of two places is the odd one, and a ring on one side only extrapolates.
    A very loose estimate counts for no more, where twins have the region too.
    """
    one_twin = _ramp(marks.twins, 1.25, 1) * _ramp(marks.looseness, 2, 5)
    strip = 1 + _wide(marks) * (1 - _round(marks))  # along a border, where the form itself has flanks
    one_side = _ramp(strip * marks.one_sided, 0.4, 0.55) * _ramp(strip * marks.looseness, 6, 12)
    one_side *= _ramp(marks.significance, 3 * SIGNIFICANT, 2 * SIGNIFICANT) * _ramp(_contrast(marks), 4, 2)
    twinned = marks.kind == Kind.TWINS
    outdone = _most(np.where(twinned, marks.explained, marks.repeated)) * _ramp(marks.looseness, 10, 30)
    guessed: Floats = np.maximum(np.where(twinned, one_twin, one_side) * (1 - marks.holding), outdone)
    return guessed


def _for_a_person(significance: Floats) -> Floats:
    """It makes a suspect of whatever is significant, and a defect of nothing."""
    evidence: Floats = SIGNIFICANT * significance / (significance + SIGNIFICANT**2 / NOTABLE - SIGNIFICANT)
    return evidence


def _unlike(marks: Table) -> Floats:
    """A region is damage as far as it is clear and large, and look-alikes miss it but not its ring."""
    calm = 2 * _calm(marks) * (1 - _wide(marks) * _most(np.maximum(marks.foretold, marks.explained)))
    missed = (marks.misfit + 0.1 + calm) * (_contrast(marks) + calm)
    unlike: Floats = SCALE * np.sqrt(marks.sites) * (_saturated(marks.clarity) * missed) ** (3 / 4)
    return unlike


def discounts(marks: Table) -> dict[str, Floats]:
    """For each way in which a region looks like design, or like a fault of its estimate."""
    # One more wall is design on a part that has many, unless twins all over its pattern lack it.
    known = marks.held * _ramp(marks.twins, 2, 5)
    featured, among = marks.featured, _ramp(marks.featured, 0.05, 0.15)
    walls = 1 + 10 * marks.flatness * (marks.flatness + 3 * marks.steepness * featured)
    # Only a machine makes a level floor within sheer walls, unless it is as narrow as a crack.
    walls += 100 * _round(marks) * (marks.flatness * np.minimum(marks.steepness, 1)) ** 8
    sheer = marks.steepness ** (2 + 4 * _wide(marks))  # A wide dent has a few steep places too.
    # Among features or around a whole face, steep walls are mostly design, or a scanner's spikes at them.
    walls *= 1 + 1.5 * np.maximum(among * (1 - known), _wide(marks) ** 4) * sheer
    walls *= 1 + among * (marks.facing > 0) * marks.steepness**2  # Lettering and most spikes stand proud.
    tall = 1 + marks.height / RADIUS * (featured / 2 + (marks.facing > 0) * marks.height / RADIUS)
    proud = (marks.facing >= 0) * _ramp(marks.fading, 0.36, 0.3) * _ramp(marks.flatness, 0.5, 0.35)
    proud = np.maximum(proud, (marks.facing > 0) * _ramp(marks.flatness, 0.5, 0.8))
    boss = 1 + (24 * proud * _ramp(_wide(marks), 0.3, 0.6) * marks.height / np.sqrt(marks.sites + 1)) ** 2
    explained = np.maximum(_most(marks.repeated), _not_by_chance(marks, marks.explained))
    unsure = np.sqrt((marks.looseness + 0.5) * (1 + 4 * _wide(marks) * marks.one_sided))
    # Among features a scan ends at shadows, where scanners err. Twins meet a sheer wall at other heights.
    on_a_wall = (marks.kind == Kind.TWINS) * _ramp(marks.steepness, 0.5, 0.8)
    unsure *= 1 + 5 * np.maximum(among, on_a_wall) * marks.rim
    return {
        "repeats": (1.02 - explained**2) ** 2
        * np.sqrt(1.02 - _not_by_chance(marks, marks.foretold))
        * (1 - _most(marks.on_other_parts)),
        "profile": np.maximum(marks.slenderness, 1) ** (-(featured + _wide(marks)) / 2),
        "walls": 1 / walls / tall / boss,
        "estimate": (0.1 + _most(marks.held)) / np.where(marks.kind == Kind.TWINS, 1.5, 1) / unsure,
        "layer": 1 - _most(marks.doubled * marks.plain),
    }


def _novel(marks: Table) -> Floats:
    """A peak is damage as far as it stands over its ring, and the ring's look-alikes agree on another shape.

    Scanners err at rims, and where their points thin out. What is tall or repeated is likelier design, and
    plain surface is left to the spans.
    """
    peak = _saturated(marks.novelty / np.maximum(marks.ring_miss + 0.3, 0.8)) ** (4 / 3)
    volume = (marks.sites * _saturated(marks.misfit + 1)) ** (1 / 4) / (marks.disagreement + 0.05) ** (1 / 3)
    errs = np.sqrt(1 + 40 * marks.rim) * np.maximum(marks.sparseness, 1) ** 2
    design = (
        _ramp(np.maximum(marks.repeated, marks.explained), 0.9, 0.6)
        * _ramp(marks.featured, 0, 0.3)
        * (1 - _most(marks.doubled))
        / (1 + (marks.height / RADIUS) ** 2)
    )
    novel: Floats = SCALE * peak * volume * design / errs
    return novel


def _exposed(marks: Table) -> Floats:
    """1 for a region within a plain face, which neither a pattern nor the good parts have; falling to 0.

    It is 1 too where nothing at all is like the region, as for a chip off a corner or a torn flap, and
    where a defect is only the deepest part of it.
    Marks that fade out as blows do are no pattern. A region off its twins counts if look-alikes miss it too,
    or if it is too wide for a span; then it may run out at a border, if it is far beyond their error or
    if it is round and several twins lack it.
    No span reaches into a corner, so there exact twins suffice for a round region of any size.
    """
    blow = (marks.facing <= 0) * _fades(marks) * _ramp(marks.steepness, 0.45, 0.3)
    blow *= _round(marks) * _ramp(marks.sites, 20, 35)
    missed = _ramp(_contrast(marks), 6, 12)
    foretold = _not_by_chance(marks, marks.foretold) * (1 - missed)
    design = np.maximum(np.maximum(marks.repeated, foretold) * (1 - blow), marks.on_other_parts)
    enclosed, plain = _ramp(marks.one_sided, 0.8, 0.4), _most(marks.plain)
    exact = _ramp(marks.looseness, 2, 1)
    clear = _ramp(marks.significance / (marks.looseness + 0.1), 4 * SIGNIFICANT, 8 * SIGNIFICANT)
    clear = np.maximum(clear, _round(marks) * _ramp(marks.twins, 2, 4))
    wide = _ramp(_wide(marks), 0.2, 0.5) * np.maximum(plain * np.maximum(enclosed, clear), enclosed * exact)
    # A few points over intact surface are dust.
    design = np.maximum(design, marks.doubled * marks.plain * _ramp(marks.sites, 2 * FEW_SITES, FEW_SITES))
    corner = plain * exact * _round(marks) * _ramp(marks.significance, NOTABLE, 2 * NOTABLE)
    corner *= _ramp(marks.steepness, 0.6, 0.3)
    twinned = np.max([wide, corner, enclosed * _ramp(_contrast(marks), 2, 4)], axis=0) * _most(marks.held)
    stark = np.maximum(
        exact * _ramp(marks.twins, 2, 4), plain * _ramp(_wide(marks), 0.5, 0.7) * (marks.twins > 0)
    )
    stark *= _ramp(marks.significance, 4 * SIGNIFICANT, 6 * SIGNIFICANT) * _ramp(marks.sites, 20, 35)
    unlike = np.maximum(missed, stark) * (1 - _most(marks.explained))
    within = np.where(marks.kind == Kind.TWINS, twinned, plain * enclosed)
    exposed: Floats = np.max([within, unlike, marks.holding], axis=0) * (1 - _most(design))
    return exposed


def _calm(marks: Table) -> Floats:
    """1 within a face of a plain part. What matches a mark there is another mark, and proves nothing."""
    calm: Floats = marks.plain * _ramp(marks.one_sided, 0.8, 0.5) * (1 - marks.featured) ** 4
    calm *= _ramp(marks.looseness * marks.steepness, 6, 3)  # A span that is loose beside a step bends to it.
    # Of the regions off twins, spans have those that are narrow or no dent.
    dent = _wide(marks) * _round(marks) * _fades(marks) * marks.held
    return np.where(marks.kind == Kind.SPAN, calm, calm * dent)


def _not_by_chance(marks: Table, share: Floats) -> Floats:
    """Round marks on a plain part land on each other by chance, unless steps of a pattern lead there."""
    return share * (1 - _calm(marks) * _round(marks) * (1 - _most(marks.repeated)))


def _filled(marks: Table) -> Floats:
    return np.where(marks.kind < Kind.ABSENT, marks.sites / np.hypot(marks.sites, FEW_SITES), 1)


def unexplained(marks: Table) -> Bools:
    """Whatever its evidence, neither its twins nor its look-alikes have such a region."""
    missed: Bools = (marks.kind <= Kind.TWINS) & (marks.explained < 1 / 2) & (_contrast(marks) > 2)
    return missed


def lone_bowl(marks: Table) -> Floats:
    """1 for a wide, round region in a plain face, which its twins do not have."""
    return _ramp(_wide(marks), 0.2, 0.4) * _round(marks) * _most(marks.plain) * (1 - _most(marks.explained))


def _contrast(marks: Table) -> Floats:
    """How much more look-alikes miss a region than its ring."""
    contrast: Floats = (marks.miss + 0.3) / (marks.ring_miss + 0.3)
    return contrast


def _saturated(ratio: Floats) -> Floats:
    """Far beyond what is significant, more depth says no more about what made a mark."""
    return ratio / (1 + ratio / (2 * SIGNIFICANT))


def _fades(marks: Table) -> Floats:
    """As a dent does, where a rivet or a boss has a foot."""
    return _ramp(marks.fading, 0.38, 0.43)


def _round(marks: Table) -> Floats:
    return _ramp(marks.slenderness, 3, 2)


def _wide(marks: Table) -> Floats:
    wide: Floats = marks.sites / (marks.sites + FACE)
    return wide


def _most(share: Floats) -> Floats:
    """How far a share is a clear majority."""
    return _ramp(share, 0.25, 0.75)


def _ramp(values: Floats, none: float, full: float) -> Floats:
    return np.minimum(np.maximum((values - none) / (full - none), 0), 1)  # np.clip is slow on few rows
