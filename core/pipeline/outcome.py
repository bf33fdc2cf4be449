"""A framework's judgement in the user's terms: the scan's unit and axes, with the outside positive."""

from functools import partial

import numpy as np

from rakelight.core.defects.grouping import defects_of
from rakelight.core.defects.suspects import suspects_of
from rakelight.core.frameworks.base import Judgement
from rakelight.core.pipeline.stages import Stages
from rakelight.core.references.smooth.spans import Spans, span_candidates
from rakelight.core.result import Facts, Result
from rakelight.core.settings import Settings
from rakelight.core.support.arrays import Floats, read_only

DOUBTFUL = (
    "Some surface stands out from its surroundings but may be the part's own form, so it is not assessed. "
    "Look at it, or lower λ."
)
STRETCHED = (
    "The heights are far larger than the pixel pitch allows, so depths are measured vertically. "
    "Check the height scale."
)


def result_of(stages: Stages, judgement: Judgement, used: Settings, automatic: Settings) -> Result:
    """What λ does not change is cached."""
    labels, scores, assessed, reference, depth, notices, spanned = judgement
    surface, cache = stages.surface, stages.cache
    if spanned is None:
        spanned = [n for n, each in enumerate(reference.candidates) if each.clear]
    key, signs = (reference.key, tuple(spanned)), stages.outside[0] * (-1 if used.flip else 1)
    spans = cache.get("spans", key, lambda: span_candidates(surface, reference, spanned))
    deviation, normals = cache.get("outwards", (key, used.flip), lambda: _outwards(stages, spans, signs))
    doubtful = cache.get(
        "doubtful", reference.key, lambda: np.flatnonzero(stages.from_sites(reference.doubtful))
    )
    if np.count_nonzero(~(assessed[doubtful] | labels[doubtful])) > len(doubtful) / 2:
        notices = (*notices, DOUBTFUL)
    scale, tall = surface.frame.scale, surface.frame.depth_scale
    return Result(
        labels=read_only(labels),
        scores=read_only(scores),
        deviation=deviation,
        assessed=read_only(assessed | labels),
        normals=normals,
        relief=cache.get("relief", used.flip, lambda: _directions(stages, surface.normals, signs)),
        settings=used,
        automatic=automatic,
        facts=Facts(
            spacing=scale * surface.spacing,
            noise=tall * reference.noise,
            detectable_depth=tall * float(depth),
            radius=scale * surface.spacing * float(np.sqrt(used.sliders()[1] / np.pi)),
            outside_known=bool(stages.outside[1].mean() > 0.5),
        ),
        measure=partial(defects_of, stages, spans, signs),
        notices=notices if tall == scale else (*notices, STRETCHED),
        find_suspects=partial(suspects_of, stages, reference),
    )


def _outwards(stages: Stages, spans: Spans, signs: Floats) -> tuple[Floats, Floats]:
    """The deviations, and the directions in which they are measured."""
    surface, normals = stages.surface, spans.normals
    if surface.frame.stretch != 1:
        vertical = surface.frame.axes[2]
        normals = np.where(normals @ vertical < 0, -1, 1)[:, None] * vertical
    deviation = spans.deviation * surface.per_point((surface.frame.depth_scale * signs).astype(np.float32))
    return stages.per_scan_point(deviation), _directions(stages, normals, signs)


def _directions(stages: Stages, normals: Floats, signs: Floats) -> Floats:
    return stages.from_sites((signs[:, None] * normals @ stages.surface.frame.axes.T).astype(np.float32))
