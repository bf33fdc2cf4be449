"""Why a mark is a suspect and no defect, read off its row. A reason decides nothing."""

from enum import IntEnum

import numpy as np

from rakelight.core.marks.evidence import discounts
from rakelight.core.marks.table import Kind, Table
from rakelight.core.support.arrays import Ints


class Doubt(IntEnum):
    NONE = 0
    UNSURE = 1
    MACHINED = 2
    SWEPT = 3
    BLOWS = 4
    LAYER = 5
    FRAGMENT = 6
    ABSENT = 7
    HOLE = 8
    SPECK = 9
    DEPARTURE = 10
    SHARED = 11
    MOVED = 12
    MISSING = 13
    EXTRA = 14
    IMPRECISE = 15
    ELSEWHERE = 16
    UNMATCHED = 17
    FLAP = 18
    UNSEEN = 19


REASONS = {
    Doubt.NONE: "It is a clear mark, but below the present threshold.",
    Doubt.UNSURE: "It cannot be told for certain from the roughness or the curvature around it.",
    Doubt.MACHINED: "It has steep walls or a flat top or bottom, so it may be a machined feature.",
    Doubt.SWEPT: "It has a constant cross-section, so it may be a bead, a weld or a groove.",
    Doubt.BLOWS: "It repeats elsewhere, so it may be design, or repeated damage such as roller marks.",
    Doubt.LAYER: "The surface is doubled here, so it may come from overlapping scans that are misaligned.",
    Doubt.FRAGMENT: "It lies at the edge of the scan or beside a shadow, where scan data are unreliable.",
    Doubt.ABSENT: "It differs from the other repeats of this feature.",
    Doubt.HOLE: "It is a through hole, or a spot where the scanner returned no data.",
    Doubt.SPECK: "It is a small cluster of outliers, which may be a fine pit or dust.",
    Doubt.DEPARTURE: "It is a gradual deviation of form, which may be wear or bending.",
    Doubt.SHARED: "Other parts of the lot have it too, so it may be design or damage that they share.",
    Doubt.MOVED: "It is out of position, as if the part had shifted on its fixture.",
    Doubt.MISSING: "Material is missing here, or this area was not scanned.",
    Doubt.EXTRA: "It is excess material, which the nominal does not have.",
    Doubt.IMPRECISE: "It deviates from the nominal where the CAD mesh is coarse or the good parts vary.",
    Doubt.ELSEWHERE: "It differs from the good parts beside edges and shadows, which scanners blur.",
    Doubt.UNMATCHED: "Nothing else is shaped like it, so its depth cannot be measured.",
    Doubt.FLAP: "It is folded away from the edge of the part, so it may be a bent edge or a designed tab.",
    Doubt.UNSEEN: "It looks like damage, but the scans of the good parts barely show this place.",
}

SLIGHT = 0.5  # a smaller discount is not worth naming


def doubts_of(marks: Table) -> Ints:
    """A region is named after its greatest discount, and a sign after its kind."""
    terms = discounts(marks)
    repeated = np.maximum(marks.repeated, marks.foretold * (marks.slenderness < 3)) > 1 / 2
    named = {
        Doubt.UNSURE: np.full(len(marks), SLIGHT),
        Doubt.MACHINED: 2 * terms["walls"],  # any dent loses half for its floor
        Doubt.SWEPT: terms["profile"] * np.where(repeated, 1, terms["repeats"]),
        Doubt.BLOWS: np.where(repeated, terms["repeats"], 1),
        Doubt.LAYER: terms["layer"] ** 2,
    }
    regions = np.array(list(named))[np.argmin(np.nan_to_num(list(named.values()), nan=1), axis=0)]
    others = {Kind.NOMINAL: Doubt.IMPRECISE} | {
        each: Doubt[each.name] for each in Kind if each >= Kind.ABSENT
    }
    by_kind = np.array([others.get(each, Doubt.UNSURE) for each in Kind])[marks.kind]
    at_a_rim = (marks.kind == Kind.NOVEL) & (marks.rim > 0.05)
    cases = marks.kind <= Kind.TWINS, marks.doubled > 1 / 2, at_a_rim
    return np.select(cases, (regions, Doubt.LAYER, Doubt.FRAGMENT), by_kind).astype(np.int8)
