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


REASONS = {
    Doubt.NONE: "It stands out clearly, but these settings do not flag it.",
    Doubt.UNSURE: "It is too faint, or the surface around it too curved or too rough, to be sure of it.",
    Doubt.MACHINED: "It has the steep walls and the level top or floor that a machine makes.",
    Doubt.SWEPT: "It keeps one profile all along, as a bead, a weld or a groove does.",
    Doubt.BLOWS: "Other places are like it, but repeated damage can look the same, as a roller's marks do.",
    Doubt.LAYER: "The surface is still there beneath it, so it may be a second pass of the scanner.",
    Doubt.FRAGMENT: "It lies at a rim or beside a shadow, where scanners err.",
    Doubt.ABSENT: "Most of the pattern has another shape at this place.",
    Doubt.HOLE: "It is a hole in plain surface, or a spot with no returns. Its width is given as its depth.",
    Doubt.SPECK: "A few points stand off together, as in a fine pit or on a grain of dust.",
    Doubt.DEPARTURE: "It drifts off a form that the rest of the part keeps, as wear or a bend does.",
    Doubt.SHARED: "It stands out on this part, but other parts of the lot have it too.",
    Doubt.MOVED: "It lies elsewhere than on the nominal, as a part does that has moved on its carrier.",
    Doubt.MISSING: "The nominal has material here that the scan lacks.",
    Doubt.EXTRA: "Something that the nominal lacks is joined to the part here.",
    Doubt.IMPRECISE: "It differs from the nominal, which is too coarse or varies too much here to be sure.",
    Doubt.ELSEWHERE: "The good parts have this shape too, though not quite at this place.",
}

SLIGHT = 0.5  # a smaller discount is not worth naming


def doubts_of(marks: Table) -> Ints:
    """A region is named after its greatest discount, and a sign after its kind."""
    terms = discounts(marks)
    repeated = np.maximum(marks.repeated, marks.foretold * (marks.slenderness < 3)) > 1 / 2
    named = {
        Doubt.UNSURE: np.full(len(marks), SLIGHT),
        Doubt.MACHINED: terms["walls"],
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
    return np.select([marks.kind <= Kind.TWINS, at_a_rim], [regions, Doubt.FRAGMENT], by_kind).astype(np.int8)
