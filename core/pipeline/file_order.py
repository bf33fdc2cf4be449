"""From a result on what was inspected to one with a row for each point of the file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

import numpy as np

from rakelight.core.defects.defect import Defect, Feature, Gap, Suspect
from rakelight.core.result import Result, Sampled
from rakelight.core.stand_ins import StandIns
from rakelight.core.support.arrays import Array, Floats, read_only
from rakelight.core.surface.inspected import Inspected

Region = TypeVar("Region", Defect, Suspect, Feature)

TABLE = "The part lies on a table, which was left out."


class FileOrder:
    """For the results of one scan, whose `points` are the file's."""

    def __init__(self, points: Floats, inspected: Inspected) -> None:
        self._points, self._inspected = points, inspected
        self._table = read_only(inspected.table)
        self._spread: dict[str, tuple[Array, Array]] = {}

    def __call__(self, result: Result) -> Result:
        own = self._inspected
        plain = StandIns(own.owner, own.nearest, np.zeros(len(own.scan), bool))
        if own.areas is None:
            return self._mapped(result, plain, lambda: plain) if self._table.any() else result
        # The labels must show every defect, while suspects can wait until they are asked for.
        places = self._points, own.scan.points
        first = plain.with_regions([each.indices for each in result.defects], *places)
        final = cache(lambda: first.with_regions([each.indices for each in result.suspects], *places))
        return self._mapped(result, first, final)

    def _mapped(self, result: Result, first: StandIns, final: Callable[[], StandIns]) -> Result:
        own, fit = self._inspected, result.fit
        spread, judged = partial(_taken, rows=own.nearest), partial(_taken, rows=first.sample)

        def regions(found: Sequence[Region]) -> tuple[Region, ...]:
            rows = final().vertices_of([each.indices for each in found])
            return tuple(replace(each, indices=at) for each, at in zip(found, rows, strict=True))

        def measure(asked: Array) -> tuple[Defect, ...]:
            same = np.array_equal(asked, labels)
            return regions(result.defects if same else result.measure(final().samples_at(asked)))

        def suspects(apart: Array) -> tuple[Suspect, ...]:
            same = np.array_equal(apart, labels if manual is None else labels | manual)
            return regions(result.suspects if same else result.find_suspects(final().samples_at(apart)))

        def gaps() -> tuple[Gap, ...]:
            return tuple(replace(each, rim=np.unique(own.owner[each.rim])) for each in result.gaps)

        def corrected(other: Result) -> Result:
            return self._mapped(other, final(), final)

        labels, manual = judged(result.labels), None if result.manual is None else judged(result.manual)
        if fit and fit.excluded is not None:
            fit = fit._replace(excluded=spread(fit.excluded))
        shrinkage, waves, detectable = result.find_shrinkage, result.find_waves, result.find_detectable
        return replace(
            result,
            labels=labels,
            manual=manual,
            scores=judged(result.scores),
            assessed=judged(result.assessed),
            deviation=self._kept("deviation", result.deviation),
            unbent=self._kept("unbent", result.measured),
            normals=self._kept("normals", result.normals),
            relief=self._kept("relief", result.relief),
            fit=fit,
            notices=(*result.notices, *[TABLE] * bool(self._table.any())),
            measure=measure,
            find_suspects=suspects,
            find_features=lambda: regions(result.features),
            find_gaps=gaps,
            find_strays=lambda: spread(result.strays),
            find_table=lambda: self._table,
            find_detectable=detectable and (lambda width: judged(detectable(width))),
            find_shrinkage=shrinkage and (lambda: spread(shrinkage())),
            find_waves=waves and (lambda: spread(waves())),
            sampled=None
            if own.areas is None
            else Sampled(own.scan, own.areas, own.owner, result, final, corrected),
        )

    def _kept(self, name: str, values: Array) -> Array:
        """What no slider changes stays the same array."""
        if name not in self._spread or self._spread[name][0] is not values:
            self._spread[name] = values, _taken(values, self._inspected.nearest)
        return self._spread[name][1]


def _taken(values: Array, rows: Array) -> Array:
    """0 for a row of −1."""
    taken = values.take(rows, axis=0)
    taken[rows < 0] = 0
    return read_only(taken)
