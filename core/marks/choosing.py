"""Several estimates propose one mark. The view of it that accounts for most is kept."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rakelight.core.estimates.estimate import NOTABLE, SIGNIFICANT, Estimate
from rakelight.core.estimates.regions import Regions, members_of, regions_of
from rakelight.core.estimates.spans.scales import STEP
from rakelight.core.marks.evidence import discounts, evidence_of, lone_bowl, unexplained
from rakelight.core.marks.measuring import BODY
from rakelight.core.marks.table import FACE, Kind, Proposal, Table, broad, table_of
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.surface.links import spread, widened
from rakelight.core.surface.surface import Surface

MARGIN = 3  # links around a mark that its own estimate still covers
WALLED = 1 / 8  # discount for its walls from which a wide mark is a boss or a pocket, with faces of its own
BOTH_WAYS = 0.15  # share of a volume: less of it to the other side is the error of the estimate


@dataclass(frozen=True, eq=False)
class Chosen:
    """Marks that do not overlap. The significance of their regions is their evidence."""

    estimate: Estimate
    regions: Regions
    marks: Table

    @cached_property
    def listed(self) -> Bools:
        """Per site: whether it is in a defect or a suspect."""
        return (self.regions.significance > NOTABLE)[self.regions.number]


def chosen(surface: Surface, sound: Estimate, proposals: list[Proposal]) -> Chosen:
    """The defects and suspects, each with its own estimate laid over that of `sound` surface.

    Defects come first, and then the larger and the more significant: a wide dent prevails over a piece of
    it, and a precise estimate over a loose one.
    One that is mostly covered by those before it is the same mark.
    """
    counts = [len(each.table) for each in proposals]
    evidence = evidence_of(_joined(proposals))
    alone = list(zip(proposals, np.split(evidence, np.cumsum(counts)[:-1]), strict=True))
    proposals = [_holding(_borne_out(each, own, alone), alone) for each, own in alone]
    evidence = evidence_of(marks := _joined(proposals))
    source, row = np.repeat(np.arange(len(counts)), counts), np.concatenate([np.arange(n) for n in counts])
    # A traced scratch is whole, and so is material that moved both ways, where spans find its pieces.
    rank = (evidence > SIGNIFICANT) * (1 + ((marks.kind == Kind.LINE) | (marks.both_ways > BOTH_WAYS)))
    order = np.lexsort(
        (-np.sqrt(marks.sites) * np.minimum(evidence, 2 * SIGNIFICANT) * marks.significance, -rank)
    )
    listed, loose = evidence > NOTABLE, unexplained(marks) & (marks.significance > SIGNIFICANT)
    order = order[(listed | loose)[order]]
    sites = {
        n: _sites(surface, proposals[n], evidence[source == n], (listed | loose)[source == n])
        for n in np.unique(source[order])
    }
    side, depth, peak = (
        np.concatenate([getattr(each.regions, name) for each in proposals])
        for name in ("side", "depth", "peak")
    )
    number, margin = np.zeros((2, len(surface.sites)), np.int32)
    size, kind, holding = marks.sites, marks.kind, marks.holding
    level, laid_by, kept = np.zeros(len(number)), np.full(len(number), -1), [0]
    for n in order.tolist():
        regions, (own, around) = proposals[source[n]].regions, (each[row[n]] for each in sites[source[n]])
        heights = np.abs(regions.level[own])
        weights, beside = (
            heights**2 * (heights >= BODY * heights.max(initial=0)),
            margin[around][margin[around] > 0],
        )
        owner, new = len(kept), weights @ (margin[own] == 0) > weights.sum() / 2
        first = kept[beside.min()] if len(beside) else 0
        lesser = evidence[n] <= SIGNIFICANT and size[n] < size[first]
        alike = side[first] == side[n] and depth[n] < (1 + BODY) * depth[first]
        # Twins may not reach all of a wide dent, and another account of it fills in what they lack.
        measured = proposals[source[first]].estimate
        lacking = ~measured.known[own] & (kind[first] == Kind.TWINS) if measured else np.False_
        if (loose[n] or lacking.any()) and evidence[first] > SIGNIFICANT and alike and (lesser or not new):
            # What is left of it is the rest of that defect.
            owner, deep = beside.min(), loose[n] & (heights > (not new) * depth[first] / 2)
            own = own[(deep | lacking) & (number[own] == 0)]
            around = own
        elif listed[n] and (new or (holding[n] and not number[own].all())):
            own, around = own[number[own] == 0], around[margin[around] == 0]
            kept.append(n)
        else:
            continue
        number[own], margin[around], margin[own], level[own] = owner, owner, owner, regions.level[own]
        laid_by[own] = laid_by[around] = source[n]
    for n in sites:
        if estimate := proposals[n].estimate:
            sound = sound.with_rows_of(estimate, (laid_by == n) & estimate.known)
    sound = replace(sound, group=sound.group * (margin == 0))
    regions = Regions(number, level, side[kept], np.bincount(number), depth[kept], evidence[kept], peak[kept])
    return _with_faint(surface, Chosen(sound, regions, marks[kept]))


def _joined(proposals: list[Proposal]) -> Table:
    return np.concatenate([each.table for each in proposals]).view(np.recarray)


def _borne_out(twinned: Proposal, evidence: Floats, proposals: list[tuple[Proposal, Floats]]) -> Proposal:
    """Estimates sink into a wide dent. Twins that see it deeper and more surely take over a span's row."""
    own, table = twinned.regions, twinned.table
    if table.kind[0] != Kind.TWINS:
        return twinned
    table = table.copy()
    for other, theirs in (each for each in proposals if each[0].table.kind[0] <= Kind.TWINS):
        rows = np.flatnonzero(theirs > SIGNIFICANT)
        spans, peak = other.table[rows], other.regions.peak[rows]
        at = own.number[peak]
        same = (
            (evidence[at] > NOTABLE) & (evidence[at] <= SIGNIFICANT) & (table.sites[at] < STEP * spans.sites)
        )
        ratio = own.level[peak] * other.regions.side[rows] / other.regions.depth[rows]
        taken = same & (ratio > 1 + BODY) & (table.significance[at] > spans.significance)
        taken &= spans.kind == Kind.SPAN
        spans.significance = table.significance[at]
        table[at[taken]] = spans[taken]
    return replace(twinned, table=table)


def _holding(proposal: Proposal, proposals: list[tuple[Proposal, Floats]]) -> Proposal:
    """With a note of the regions in which another estimate has found only the floor of a deeper dent.

    That is a defect within a region off twins, or a novel mark within a round region of a plain face.
    """
    own, table = proposal.regions, proposal.table.copy()
    if table.kind[0] > Kind.TWINS:
        return proposal
    for other, theirs in (each for each in proposals if each[0].table.kind[0] <= Kind.NOVEL):
        novel = other.table.kind[0] == Kind.NOVEL
        rows = np.flatnonzero(theirs > (NOTABLE if novel else SIGNIFICANT))
        peak = other.regions.peak[rows]
        at = own.number[peak]
        deep = (own.side * own.depth)[at] if novel else own.level[peak]
        at = at[deep * other.regions.side[rows] > 3 / 2 * other.regions.depth[rows]]
        table.holding[at] = np.maximum(
            table.holding, lone_bowl(table) if novel else table.kind == Kind.TWINS
        )[at]
    return replace(proposal, table=table)


def _sites(
    surface: Surface, proposal: Proposal, evidence: Floats, wanted: Bools
) -> tuple[list[Ints], list[Ints]]:
    """Per region: its sites, and those with its margin. A boss or a pocket keeps only its outline."""
    marks, number = proposal.table, proposal.regions.numbers_of(wanted)
    walled = (discounts(marks)["walls"] < WALLED) & broad(marks)
    faces = walled & (marks.sites > FACE) & (evidence <= SIGNIFICANT)
    if faces.any():
        top = np.abs(proposal.regions.level) > BODY * proposal.regions.depth[number]
        number = number * ~(faces[number] & ~widened(surface.links, (number == 0) | ~top, MARGIN))
    around = spread(surface.links, number, MARGIN if proposal.estimate else 0)
    return members_of(number, len(marks)), members_of(np.where(faces[around], number, around), len(marks))


def _with_faint(surface: Surface, listed: Chosen) -> Chosen:
    """With the regions that are left over, which a low λ flags."""
    own, faint = listed.regions, regions_of(surface, listed.estimate.without(listed.listed))
    faint = replace(faint, significance=np.minimum(faint.significance, NOTABLE))
    number = np.where(faint.number, faint.number + len(own.size) - 1, own.number)
    side, depth, significance, peak = (
        np.r_[getattr(own, name), getattr(faint, name)[1:]]
        for name in ("side", "depth", "significance", "peak")
    )
    level = np.where(own.number, own.level, faint.level)
    regions = Regions(number, level, side, np.bincount(number), depth, significance, peak)
    marks = np.r_[listed.marks, table_of(Kind.FAINT, faint)[1:]].view(np.recarray)
    return Chosen(listed.estimate, regions, marks)
