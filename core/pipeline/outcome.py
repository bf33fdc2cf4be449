"""A framework's judgement in the user's terms: the scan's unit and axes, with the outside positive."""

from functools import cache as remembered
from functools import partial

import numpy as np

from rakelight.core.defects.features import features_of
from rakelight.core.defects.gaps import gaps_of
from rakelight.core.defects.grouping import defects_of
from rakelight.core.defects.suspects import suspects_of
from rakelight.core.estimates.spans.scales import automatic_k
from rakelight.core.frameworks.base import Framework, Judgement
from rakelight.core.frameworks.waves import ripples
from rakelight.core.marks.detectability import sigma_at, widths_of
from rakelight.core.marks.reference import Reference
from rakelight.core.pipeline.stages import Stages
from rakelight.core.result import Facts, Result
from rakelight.core.settings import Settings
from rakelight.core.support.arrays import Bools, Floats, read_only
from rakelight.core.support.cache import Cache
from rakelight.core.surface.surface import Surface

STRETCHED = (
    "The heights are far larger than the pixel pitch allows, so depths are measured vertically. "
    "Check the height scale."
)


def result_of(
    stages: Stages, framework: Framework, judgement: Judgement, used: Settings, automatic: Settings
) -> Result:
    """What the sliders do not change is cached."""
    labels, scores, assessed, detectable, notices, shift, find_shrinkage = judgement
    surface, reference, cache = stages.surface, framework.reference, framework.cache
    notices = (*notices, *reference.fit.notices) if reference.fit else notices
    signs, scale, tall = (
        stages.signs * (-1 if used.flip else 1),
        surface.frame.scale,
        surface.frame.depth_scale,
    )
    deviation, normals, relief = cache.get(
        "outwards", used.flip, lambda: _outwards(surface, reference, signs)
    )
    moved = deviation
    if shift is not None:
        moved = read_only(deviation - surface.from_sites((tall * signs * shift).astype(np.float32)))
    sigmas = cache.get(
        "sigmas",
        None,
        lambda: {scale * each: tall * sigma_at(surface, reference, each) for each in widths_of(surface)},
    )
    return Result(
        labels=read_only(labels),
        scores=read_only(scores),
        deviation=moved,
        assessed=read_only(assessed | labels),
        normals=normals,
        relief=relief,
        settings=used,
        automatic=automatic,
        facts=Facts(
            spacing=scale * surface.spacing,
            noise=tall * reference.noise,
            detectable_depth=detectable * cache.get("typical", None, lambda: _typical(sigmas)),
            radius=scale * surface.spacing * float(np.sqrt(used.sliders()[1] / np.pi)),
            outside_known=cache.get("known", None, lambda: bool(stages.known.mean() > 0.5)),
            widest=scale * max(reference.widest, widths_of(surface)[1]),
            widths=tuple(sigmas),
        ),
        measure=partial(defects_of, surface, reference, signs),
        notices=notices if tall == scale else (*notices, STRETCHED),
        find_suspects=partial(suspects_of, surface, reference, signs),
        find_features=partial(features_of, surface, reference, signs),
        find_gaps=partial(gaps_of, surface),
        fit=reference.fit,
        unbent=deviation,
        find_shrinkage=find_shrinkage and (lambda: tall * find_shrinkage()),
        find_waves=cache.get(
            "form", used.flip, lambda: remembered(partial(_waves, surface, reference, signs))
        ),
        find_strays=partial(_strays, surface),
        find_detectable=partial(_detectable, surface, reference, detectable, sigmas),
    )


def _typical(sigmas: dict[float, Floats]) -> float:
    sigma = np.max(list(sigmas.values()), axis=0)
    finite = sigma[np.isfinite(sigma)]
    return float(np.median(finite)) if len(finite) else 0.0


def _detectable(
    surface: Surface, reference: Reference, factor: float, sigmas: dict[float, Floats], width: float | None
) -> Floats:
    """`sigmas` are those per site at the widths that a verdict covers. Without a `width`, both count."""
    if width is None:
        sigma = np.max(list(sigmas.values()), axis=0)
    elif (sigma := sigmas.get(width)) is None:
        sigma = surface.frame.depth_scale * sigma_at(surface, reference, width / surface.frame.scale)
    return surface.from_sites((factor * sigma).astype(np.float32))


def _waves(surface: Surface, reference: Reference, signs: Floats) -> Floats:
    """With a cache of its own, since any thread may ask."""
    heights = ripples(surface, reference, automatic_k(surface), Cache())
    return surface.from_sites((surface.frame.depth_scale * signs * heights).astype(np.float32))


def _strays(surface: Surface) -> Bools:
    strays = np.zeros(len(surface.place), bool)
    strays[surface.strays] = True
    return strays


def _outwards(surface: Surface, reference: Reference, signs: Floats) -> tuple[Floats, Floats, Floats]:
    """The deviations, the directions in which they are measured, and the scan's own normals."""
    normals = reference.estimate.normal
    if surface.frame.stretch != 1:
        vertical = surface.frame.axes[2]
        normals = np.where(normals @ vertical < 0, -1, 1)[:, None] * vertical
    factor = surface.per_point((surface.frame.depth_scale * signs).astype(np.float32))
    measured, own = (
        surface.from_sites((signs[:, None] * each @ surface.frame.axes.T).astype(np.float32))
        for each in (normals, surface.normals)
    )
    return surface.per_scan_point(reference.points.deviation * factor), measured, own
