"""Steps among features that are too few to vouch for each other, such as the three beads of a tray.

Three gouges are as alike. But the mirrors of a pressing's soft walls keep its beads, and not its damage.
"""

import numpy as np

from rakelight.core.estimates.matching import compare_all
from rakelight.core.estimates.twins.part import Part
from rakelight.core.estimates.twins.symmetries import MOST_OF_A_FEATURE, WHOLE, distinct
from rakelight.core.estimates.twins.voting import PROBES
from rakelight.core.support.arrays import Floats, Ints, evenly


def with_placed(part: Part, steps: Floats, slides: list[Floats], proposed: Floats, marks: Ints) -> Floats:
    """The `steps`, the motions that keep the walls, and those that lay two marks so kept on other marks."""
    walls = evenly(np.flatnonzero(part.with_waves().telling & ~part.featured & (marks == 0)), PROBES)
    if not (len(walls) and len(proposed) and marks.any()):
        return steps
    # Walls that slide along themselves, as a ring's do, have a mirror between any two dents.
    none = steps[:0]
    landed, agreed = part.tried(distinct(part, np.concatenate([none, *slides]), none, walls), walls)
    if agreed.sum() > WHOLE * landed.sum():
        return steps
    proposed = distinct(part, proposed, none, walls)  # Staying in place keeps every mark.
    whole = part.tried(proposed, walls)[1].mean(axis=1) > WHOLE
    rows = evenly(np.flatnonzero(marks), PROBES)
    members = marks[rows, None] == np.unique(marks[rows])
    offset, twin = compare_all(part.target, part.movers, proposed, rows)
    alike = (np.abs(offset) < part.tolerance[rows]) & (marks[twin] > 0)
    kept, moved = (
        each @ (members / members.sum(axis=0)) > MOST_OF_A_FEATURE
        for each in (alike, alike & (marks[twin] != marks[rows]))
    )
    stepping = moved[:, kept[whole].any(axis=0)].sum(axis=1) > 1
    return np.concatenate([steps, distinct(part, proposed[whole | stepping], steps, rows)])
