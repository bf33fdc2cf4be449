"""Peaks of the novelty, each outlined and measured against the look-alikes of its ring."""

import numpy as np

from rakelight.core.estimates.estimate import AGREED, SIGNIFICANT, Estimate, Source
from rakelight.core.estimates.lookalikes.novelty import Lookalikes
from rakelight.core.estimates.lookalikes.rings import LARGEST, RingPrediction, predict_from_rings
from rakelight.core.estimates.regions import SUPPORTING, Regions
from rakelight.core.estimates.twins.repeats import Repeats
from rakelight.core.marks.evidence import PER_NOVELTY
from rakelight.core.marks.measuring import BODY, GAP, Measures
from rakelight.core.marks.table import Kind, Proposal, table_of
from rakelight.core.support.arrays import Bools, Floats, Ints
from rakelight.core.surface.links import NEIGHBOURS, components, widened

FOOT = 2.0  # times what is usual: where a peak of the novelty ends, and a mark
MOST_PEAKS = 60


def novel_marks(alike: Lookalikes, repeats: Repeats, featured: Bools) -> Proposal | None:
    """Their level is the size of the offsets, pooled, so that it does not fall where those change sign."""
    seeds = _peaks(alike)
    if not seeds:
        return None
    surface, rings = alike.bank.surface, predict_from_rings(alike.bank, seeds, alike.swept)
    windows, at, core = rings.windows, rings.windows.sites, rings.windows.region
    sizes, unit = rings.smoothed(rings.smoothed(np.abs(rings.level))), (alike.usual * alike.unit)[at]
    inside = _outlined(rings, sizes / unit * (~windows.ring | (alike.novelty[at] > FOOT)))
    # Windows overlap, and the rows of the highest peak are written last.
    rows = np.flatnonzero(widened(windows.links, inside, GAP) & rings.known)[::-1]
    rows = rows[np.argsort(inside[rows], kind="stable")]
    estimate, number, level = (
        alike.estimate,
        np.zeros(len(surface.sites), np.int32),
        np.zeros(len(surface.sites)),
    )
    offset, normal, sigma = estimate.offset.copy(), estimate.normal.copy(), np.full(len(level), np.inf)
    own, outward = at[rows], alike.outward[at[rows]]
    offset[own], normal[own] = (
        outward * rings.predicted.offset[rows],
        outward[:, None] * rings.predicted.normal[rows],
    )
    number[own], level[own] = (
        (windows.owner[rows] + 1) * inside[rows],
        np.copysign(sizes[rows], outward * rings.level[rows]),
    )
    depth = windows.quantile(np.abs(rings.level), core, 0.95) + 1e-30
    disagreement = windows.quantile(rings.predicted.disagreement, core & rings.known, 0.5, np.inf)
    beside = widened(windows.links, inside, 3 * GAP) & ~widened(windows.links, inside, GAP) & rings.known
    error = np.hypot(np.minimum(disagreement, depth), windows.quantile(np.abs(rings.level), beside, 0.9))
    sigma[own] = np.hypot(estimate.scatter[own], error[windows.owner[rows]])
    peak = at[windows.highest(sizes, inside)]
    signed, whole = (windows.mean(each, inside) for each in (rings.level, np.abs(rings.level)))
    novelty = windows.quantile(alike.novelty[at], core, 1.0)
    rim = windows.mean(surface.borders[at] | ~rings.known, core)
    sharpness = _sharpness(alike, rings, np.minimum(disagreement, depth)) / (1 + 2 * rim)
    columns = {
        "significance": np.maximum(PER_NOVELTY * novelty, np.minimum(sharpness, SIGNIFICANT)),
        "novelty": novelty,
        "sharpness": sharpness,
        "height": depth / surface.site_spacing,
        "featured": np.minimum(windows.mean(featured[at], np.ones(len(at), bool)), 5 * featured.mean()),
        "misfit": windows.mean(sizes / unit, core),
        "ring_miss": windows.mean(alike.novelty[at], windows.ring),
        "rim": rim,
        "sparseness": windows.mean(surface.pitch[at], core) / surface.site_spacing,
        "disagreement": np.minimum(disagreement / depth, 1),
        "both_ways": (1 - np.abs(signed) / (whole + 1e-30)) / 2,
    }
    columns = {name: np.r_[0, values] for name, values in columns.items()}
    size, peak = np.bincount(number, minlength=len(seeds) + 1), np.r_[0, peak]
    depth = np.r_[0, windows.quantile(sizes, inside, 1.0)]
    regions = Regions(number, level, np.sign(level[peak]), size, depth, columns["significance"], peak)
    kept = (number[peak] == np.arange(len(peak))) | (np.arange(len(peak)) == 0)
    if not kept[1:].any():
        return None
    regions, ringed = regions.only(kept), Estimate.of(Source.RING, offset, normal, sigma, estimate.scatter)
    columns = {name: values[kept] for name, values in columns.items()}
    measures = Measures(surface, ringed, regions)
    columns |= measures.of_twins(repeats) | {"doubled": measures.doubled(), "dust": measures.dust()}
    return Proposal(regions, table_of(Kind.NOVEL, regions, **columns), ringed)


def _sharpness(alike: Lookalikes, rings: RingPrediction, disagreement: Floats) -> Floats:
    """The significance of the miss by a ring's look-alikes, which do not bend into a dent as patches do."""
    windows = rings.windows
    ratios = np.abs(rings.level) / np.hypot(alike.sigma[windows.sites], disagreement[windows.owner] / 4)
    # A few sites may all be off by chance, and many are not.
    many = np.minimum(np.bincount(windows.owner, windows.region) / (NEIGHBOURS + 1) ** 2, 1)
    sharpness: Floats = windows.quantile(ratios, windows.region, 1.0) * many ** (1 / 4)
    return sharpness


def _peaks(alike: Lookalikes) -> list[Ints]:
    """The upper half of each peak of the novelty, and of any other significant miss. The highest first."""
    links, taken = alike.bank.surface.links, np.zeros(len(alike.novelty), bool)
    peaks: list[Ints] = []
    for field, foot, least in ((alike.novelty, FOOT, FOOT), (alike.sharpness, AGREED, SIGNIFICANT / 2)):
        number = components(links, (field > foot).astype(np.int32))
        top, inside = np.zeros(number.max() + 1), np.flatnonzero((number > 0) & ~taken)
        np.maximum.at(top, number[inside], field[inside])
        upper = inside[field[inside] > top[number[inside]] / 2]
        fewest = NEIGHBOURS if field is alike.novelty else SUPPORTING
        for n in np.argsort(-top, kind="stable")[:MOST_PEAKS]:
            if top[n] > least and fewest < len(members := upper[number[upper] == n]) < LARGEST:
                peaks.append(members)
                taken[members] = True
    return peaks


def _outlined(rings: RingPrediction, sizes: Floats) -> Bools:
    """The rows of the windows that are well off, and joined to a peak's upper half."""
    windows = rings.windows
    top = windows.quantile(sizes, windows.region, 0.9)[windows.owner]
    off = sizes > np.maximum(BODY * top, FOOT)
    piece = components(windows.links, off.astype(np.int32))
    inside: Bools = off & (np.bincount(piece, windows.region & (sizes >= top / 2)) > 0)[piece]
    return inside
