"""The smooth source: what spans each place from its surroundings."""

from dataclasses import dataclass

import numpy as np

from rakelight.core.estimates.estimate import NOTABLE, SIGNIFICANT, Estimate, Source
from rakelight.core.estimates.spans.growth import SPAN, Spans, grow_spans
from rakelight.core.estimates.spans.patch import UNEVEN, Nodes, Patch, offset
from rakelight.core.estimates.spans.ring import MOST_RING_SITES, Sites
from rakelight.core.estimates.spans.scales import Scale, usual_relief
from rakelight.core.estimates.spans.seeds import LARGEST, seeds_at, seeds_from
from rakelight.core.progress import Progress, portion, silent
from rakelight.core.support.arrays import Array, Bools, Floats, Ints
from rakelight.core.support.kernels import kernel
from rakelight.core.support.statistics import deviation_of, quantile
from rakelight.core.surface.links import widened
from rakelight.core.surface.surface import Surface

TRUSTED = 2.5  # a ring may be this much smoother than the scan at large and still be believed
OPEN = 0.3  # share of an outline: with more of it open, the region may be a flank of the part's form
WALLED = 0.2  # share of a region: with more of it upright, it is a boss, a pocket or a bore
BROAD = 2.5  # times the usual ring, for a further try at each span
SAME = 1.5  # a region that shares its peak with a stronger one counts only if this much larger


@dataclass(frozen=True, eq=False)
class Smooth:
    """The estimate, and what it takes to span other regions."""

    estimate: Estimate
    patches: Estimate
    """Without any span."""
    scales: list[Scale]
    sites: Sites
    noise: float
    """The typical scatter of single points about the finest patches."""

    @property
    def texture(self) -> float:
        """The scatter of sites about the finest patches that noise does not account for."""
        return float(np.sqrt(max(self.scales[0].scatter ** 2 - UNEVEN * self.sites.nodes.noise**2, 0)))

    def searched_within(self, surface: Surface, within: Bools) -> Estimate:
        """The estimate from a search of some sites alone, for the faces of a boss that was spanned whole."""
        spans = _search(surface, self.scales, self.sites._replace(left_out=~within), silent)
        inside = np.array([within[sites].all() for sites in spans.sites], bool)
        return _estimate(surface, self.scales, _chosen(spans, np.flatnonzero(inside)))

    def across(self, surface: Surface, region: Ints, left_out: Bools) -> Estimate | None:
        """The estimate with a span across a given region of sites, or None if no ring holds one."""
        normal = self.sites.nodes.normals[region].sum(axis=0, keepdims=True)
        seeds = seeds_from([region], normal / (np.linalg.norm(normal) + 1e-30), np.zeros(len(left_out)), 0)
        spans = grow_spans(self.sites._replace(left_out=left_out), seeds, 1.0, silent)
        if not spans.sites or spans.records["open"][0] > OPEN:
            return None
        return _laid(surface, self.estimate, spans, _sigmas(surface, self.scales, spans.records), [0])


def smooth_source(surface: Surface, scales: list[Scale], progress: Progress) -> Smooth:
    """Span whatever the patches of any scale leave."""
    nodes = Nodes(surface.sites, scales[0].blend.normals, surface.noise, surface.floor)
    rim = widened(surface.links, surface.borders)
    sites = Sites(nodes, surface.links, surface.counts, surface.pitch, rim, np.zeros_like(rim))
    spans = _search(surface, scales, sites, progress)
    patches = _patches(surface, scales)
    return Smooth(
        _estimate(surface, scales, spans), patches, scales, sites, float(np.median(patches.scatter))
    )


def _search(surface: Surface, scales: list[Scale], sites: Sites, progress: Progress) -> Spans:
    """From the coarsest scale to the finest, and then again with all that was found left out of the rings."""
    finest, count = scales[0], len(surface.sites)
    found, done = Spans(np.zeros(0, SPAN), []), sites.left_out.copy()
    for n, scale in enumerate(reversed(scales)):
        step = portion(progress, 0.7 * n / len(scales), 0.7 * (n + 1) / len(scales))
        least = (1.5 if scale is finest else 0.5) * surface.noise
        spans = grow_spans(sites, seeds_at(scale, least, done), 1.0, step)
        done |= _covered(count, spans, _significance(surface, scales, spans.records) > 2 * SIGNIFICANT)
        found = _joined(found, spans)
    found = _distinct(surface, scales, found)
    standing = _covered(count, found, _significance(surface, scales, found.records) > SIGNIFICANT / 2)
    sites = sites._replace(left_out=sites.left_out | widened(surface.links, standing))
    again = np.flatnonzero(np.abs(found.records["depth"]) > SIGNIFICANT / 2 * found.records["relief"])
    regions = [found.sites[n][: found.records["size"][n]] for n in again]
    normals = found.records["patch"]["axes"][again, 2]
    seeds = seeds_from(regions, normals, finest.blend.offset, int(LARGEST * count))
    for n, breadth in enumerate((1.0, BROAD)):
        step = portion(progress, 0.7 + 0.15 * n, 0.85 + 0.15 * n)
        found = _joined(found, grow_spans(sites, seeds, breadth, step))
    return _distinct(surface, scales, found)


def _estimate(surface: Surface, scales: list[Scale], spans: Spans) -> Estimate:
    """The patches, under those spans that are precise or that find something."""
    patches, sigmas = _patches(surface, scales), _sigmas(surface, scales, spans.records)
    telling = np.maximum(np.abs(spans.records["depth"]) / NOTABLE, np.median(patches.scatter)) > sigmas
    # Clear spans prevail over faint ones, and then wide over narrow, whose rings are themselves displaced.
    order = np.lexsort(
        (spans.records["size"], np.minimum(_significance(surface, scales, spans.records), SIGNIFICANT))
    )
    return _laid(surface, patches, spans, sigmas, order[telling[order]].tolist())


def _chosen(spans: Spans, numbers: Ints) -> Spans:
    return Spans(spans.records[numbers], [spans.sites[n] for n in numbers])


def _patches(surface: Surface, scales: list[Scale]) -> Estimate:
    """The estimate of the finest patches. Few sites make a patch's own scatter too low by chance."""
    offsets, normals, scatter = scales[0].blend
    covered, typical = scatter > 0, max(scales[0].scatter, surface.floor)
    some = np.flatnonzero(covered)[:: 1 + len(covered) // 10_000]
    rise = np.einsum("ij,ij->i", surface.points[surface.start[some]] - surface.sites[some], normals[some])
    points = max(deviation_of((offsets[some] + rise) / scatter[some]), 1.0)
    scatter = np.maximum(scatter, typical)
    usual = max(float(usual_relief(scales, np.ones(1))[0]), surface.floor)
    sigma = np.where(covered, usual * scatter / typical, np.inf)
    return Estimate.of(Source.PATCHES, offsets, normals, sigma, points * scatter)


def _sigmas(surface: Surface, scales: list[Scale], spans: Array) -> Floats:
    """√(relief² + error² + misfit²): how far sound surface could lie from each span, in its middle.

    The misfit is what the part's form adds where a quartic is too simple for it. A span errs in proportion
    to its highest terms, and by what it leaves of the ring, which grows towards the middle if it is form.
    """
    patch, usual = spans["patch"], usual_relief(scales, spans["size"])
    finest = usual_relief(scales, np.ones(1))
    relief = np.clip(usual, spans["relief"], TRUSTED * spans["relief"])
    # A wide ring avoids whatever stands out, so the scan at large says more of its waves than it does itself.
    rough = spans["relief"] + (relief - spans["relief"]) * spans["size"] / (spans["size"] + MOST_RING_SITES)
    waves = np.sqrt(np.maximum(rough**2 - finest**2, 0))
    unsound = np.maximum(0.96 - spans["sound"], 0)
    missing = 1 - spans["ringed"] * (1 - spans["open"])
    bend, warp, depth = patch["bend"], patch["warp"], np.abs(spans["depth"])
    misfits = (
        0.2 * patch["quartic"],
        (2 + 4 * missing) * waves,
        (missing**2 + 1.3 * unsound) * bend,
        spans["divides"] * (2 * warp + bend / 3),
        spans["open"] * np.hypot(np.minimum(bend, depth), 3 * unsound * depth),
        missing * np.minimum(3 * warp, 20 * np.hypot(waves, spans["relief"] / 3)),
    )
    # A ring that is smoother than usual by chance fixes its span no better for that.
    error = patch["error"] * np.clip(finest / spans["relief"], 1, TRUSTED)
    sigmas: Floats = np.linalg.norm([relief, error, *misfits], axis=0)
    return sigmas


def _significance(surface: Surface, scales: list[Scale], spans: Array) -> Floats:
    """By which overlapping spans are ranked. One that is open or walled must not displace a whole one."""
    significance = np.abs(spans["depth"]) / _sigmas(surface, scales, spans)
    capped: Floats = np.where(_whole(spans), significance, np.minimum(significance / 2, 0.49 * SIGNIFICANT))
    return capped


def _whole(spans: Array) -> Bools:
    whole: Bools = (spans["open"] <= OPEN) & (spans["walls"] <= WALLED)
    return whole


def _joined(first: Spans, second: Spans) -> Spans:
    return Spans(np.concatenate([first.records, second.records]), first.sites + second.sites)


def _covered(count: int, spans: Spans, chosen: Bools) -> Bools:
    """Per site: whether it is in a chosen region."""
    covered = np.zeros(count, bool)
    for n in np.flatnonzero(chosen):
        covered[spans.sites[n][: spans.records["size"][n]]] = True
    return covered


def _distinct(surface: Surface, scales: list[Scale], spans: Spans) -> Spans:
    """Several scales find one region. The strongest view of it stays."""
    kept, widest = [], np.zeros((2, len(surface.sites)), np.int32)
    sides, sizes = (spans.records["depth"] > 0).tolist(), spans.records["size"].tolist()
    for n in np.argsort(-_significance(surface, scales, spans.records), kind="stable").tolist():
        if _is_new(widest[int(sides[n])], spans.sites[n][: sizes[n]]):
            kept.append(n)
    return _chosen(spans, np.array(kept, int))


@kernel
def _is_new(widest: Ints, region: Ints) -> bool:
    """Whether it is much larger than the median of the `widest` so far on its sites, which it then joins."""
    new = len(region) > SAME * quantile(widest[region].astype(np.float64), 0.5)
    for i in region:
        widest[i] = max(widest[i], new * len(region))
    return bool(new)


def _laid(surface: Surface, under: Estimate, spans: Spans, sigmas: Floats, order: list[int]) -> Estimate:
    """`under` with spans laid over it in `order`. A region prevails over the margins of its equals."""
    owner, records = np.full(len(surface.sites), -1), spans.records
    significance = np.abs(records["depth"]) / sigmas
    significant = (significance > SIGNIFICANT) & _whole(records)
    for rank in (False, True):
        for whole in (True, False):
            for n in (n for n in order if significant[n] == rank):
                owner[spans.sites[n][: None if whole else records["size"][n]]] = n
    at = np.flatnonzero(owner >= 0)
    estimate, own = under.with_rows_of(under, owner >= 0), owner[at]
    _measure(surface.sites, at, records["patch"][own], estimate.offset, estimate.normal)
    within = np.median(under.scatter) ** 2 * (1 - len(surface.sites) / len(surface.points))
    estimate.sigma[at], estimate.source[at] = np.maximum(sigmas[own], surface.resolution[at]), Source.SPAN
    estimate.scatter[at] = np.sqrt(records["patch"]["scatter"][own] ** 2 + within)
    estimate.group[at] = np.where(significant[own], 0, own + 1)
    return estimate


@kernel
def _measure(points: Floats, at: Ints, patches: Patch, offsets: Floats, normals: Floats) -> None:
    for n, i in enumerate(at):
        offsets[i], normals[i, 0], normals[i, 1], normals[i, 2] = offset(patches[n], points, i)
