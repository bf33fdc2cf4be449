"""A data set scored scan by scan, and summed up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from time import perf_counter
from typing import Self

import numpy as np

from rakelight.core.evaluation.metrics import Confusion, auroc
from rakelight.core.nominal.nominal import Nominal
from rakelight.core.pipeline.inspector import detect
from rakelight.core.progress import Progress, silent
from rakelight.core.samples import sample
from rakelight.core.scan import Scan
from rakelight.core.settings import Settings
from rakelight.core.support.arrays import Floats, Ints

WARM_UP_POINTS = 3_000


@dataclass(frozen=True)
class Score:
    """Of one scan."""

    confusion: Confusion
    auroc: float | None
    top_score: float
    assessed_share: float
    seconds: float
    points: tuple[Floats, Ints] = field(repr=False, compare=False)
    """The scores and true labels of the points, for pooling."""

    @property
    def has_defects(self) -> bool:
        return self.confusion.hits + self.confusion.misses > 0


def warm_up(settings: Settings, progress: Progress = silent) -> None:
    """Load libraries and compile kernels on a small part, so that a time measures the detection alone."""
    len(detect(sample(points=WARM_UP_POINTS), settings, k=None, form=None, progress=progress).defects)


def score(
    scan: Scan,
    truth: Ints,
    settings: Settings | None = None,
    *,
    nominal: Nominal | None = None,
    progress: Progress = silent,
) -> Score:
    start = perf_counter()
    result = detect(scan, settings, nominal=nominal, progress=progress)
    seconds = perf_counter() - start
    confusion, area = Confusion.of(result.labels, truth), auroc(result.scores, truth)
    return Score(
        confusion,
        area,
        float(result.scores.max()),
        float(result.assessed[~result.table].mean()),
        seconds,
        (result.scores.astype(np.float32), truth),
    )


@dataclass(frozen=True)
class Totals:
    """Of several scans. A figure that they leave undefined is None."""

    scans: int
    confusion: Confusion
    """All points pooled, as in the paper."""
    mean_dice: float | None
    """Over the scans that have defects, like `point_auroc`."""
    point_auroc: float | None
    scan_auroc: float | None
    """How well a scan's top score tells damaged parts from good ones."""
    assessed_share: float | None
    mean_seconds: float | None
    pooled_auroc: float | None
    """Of the points of all scans together, good ones too, as the public data sets publish it."""

    @classmethod
    def of(cls, scores: Sequence[Score]) -> Self:
        damaged = np.array([each.has_defects for each in scores], np.int8)
        return cls(
            len(scores),
            sum((each.confusion for each in scores), Confusion()),
            _mean(each.confusion.dice for each in scores if each.has_defects),
            _mean(each.auroc for each in scores),
            auroc(np.array([each.top_score for each in scores]), damaged),
            _mean(each.assessed_share for each in scores),
            _mean(each.seconds for each in scores),
            auroc(*map(np.concatenate, zip(*(each.points for each in scores), strict=True)))
            if scores
            else None,
        )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
